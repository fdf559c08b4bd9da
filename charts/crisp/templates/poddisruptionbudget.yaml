{{- if and .Values.podDisruptionBudget.enabled (gt (int .Values.replicaCount) 1) }}
{{- include "crisp.checkDisruptionBudget" . }}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "crisp.metadata" (list . "" .Release.Namespace) }}
spec:
  minAvailable: {{ .Values.podDisruptionBudget.minAvailable }}
  selector:
    matchLabels:
      {{- include "crisp.selectorLabels" . | nindent 6 }}
{{- end }}
