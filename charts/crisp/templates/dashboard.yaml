{{- if .Values.grafanaDashboard.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "crisp.metadata" (list . "-dashboard" .Release.Namespace (.Values.grafanaDashboard.labels | default dict)) }}
data:
  crisp.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
