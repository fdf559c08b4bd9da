{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "crisp.metadata" (list . "" .Release.Namespace (.Values.serviceMonitor.labels | default dict)) }}
spec:
  selector:
    matchLabels:
      {{- include "crisp.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval | quote }}
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        {{- if include "crisp.caFile" . }}
        serverName: {{ include "crisp.fullname" . }}.{{ .Release.Namespace }}.svc
        ca:
          {{- if .Values.crisp.caBundle }}
          configMap: {name: {{ include "crisp.fullname" . | quote }}, key: ca.crt}
          {{- else }}
          secret: {name: {{ include "crisp.tlsSecret" . | quote }}, key: ca.crt}
          {{- end }}
        {{- else }}
        insecureSkipVerify: true
        {{- end }}
{{- if .Values.serviceMonitor.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "crisp.metadata" (list . ":metrics-reader" "") }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "crisp.metadata" (list . ":metrics-reader" "") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "crisp.fullname" . }}:metrics-reader
subjects:
  - kind: ServiceAccount
    name: {{ .Values.serviceMonitor.rbac.serviceAccountName | quote }}
    namespace: {{ .Values.serviceMonitor.rbac.serviceAccountNamespace | quote }}
{{- end }}
{{- end }}
