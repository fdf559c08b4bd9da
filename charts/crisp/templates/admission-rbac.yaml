{{- if .Values.crisp.admission }}
{{ include "crisp.grant" (list . ":admission" "" (include "crisp.rules.admission" .)) }}
{{- end }}
