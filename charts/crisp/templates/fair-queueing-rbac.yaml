{{- if .Values.crisp.priorityAndFairness }}
{{ include "crisp.grant" (list . ":fair-queueing" "" (include "crisp.rules.fairQueueing" .)) }}
{{- end }}
