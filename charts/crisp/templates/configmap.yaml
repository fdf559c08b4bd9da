{{- with include "crisp.config" . }}
apiVersion: v1
kind: ConfigMap
{{ include "crisp.metadata" (list $ "" $.Release.Namespace) }}
data:
  {{- . | nindent 2 }}
{{- end }}
