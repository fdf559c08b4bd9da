{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "crisp.metadata" (list . "" .Release.Namespace) }}
spec:
  podSelector:
    matchLabels:
      {{- include "crisp.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # No selector can name the control plane, so its traffic is allowed by port.
  ingress:
    - ports:
        - {protocol: TCP, port: {{ int .Values.containerPort }}}
  egress:
    - ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
        {{- range .Values.networkPolicy.apiServerPorts }}
        - {protocol: TCP, port: {{ int . }}}
        {{- end }}
    {{- with .Values.networkPolicy.databaseEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- with .Values.networkPolicy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
