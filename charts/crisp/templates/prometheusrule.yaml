{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "crisp.metadata" (list . "" .Release.Namespace (.Values.prometheusRule.labels | default dict)) }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace "SLOW_QUERY_SECONDS" (toString .Values.prometheusRule.slowQuerySeconds) | trim | nindent 2 }}
{{- end }}
