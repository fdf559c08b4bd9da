{{- if and .Values.podDisruptionBudget.enabled (gt (int .Values.replicaCount) 1) }}
{{- include "crisp.checkDisruptionBudget" . }}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "crisp.metadata" (list . "" .Release.Namespace) }}
spec:
  minAvailable: {{ .Values.podDisruptionBudget.minAvailable }}
  {{- /* By default, pods that are all unready would block every drain. */}}
  {{- if semverCompare ">=1.27-0" .Capabilities.KubeVersion.Version }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  {{- end }}
  selector:
    matchLabels:
      {{- include "crisp.selectorLabels" . | nindent 6 }}
{{- end }}
