apiVersion: v1
kind: Service
{{ include "crisp.metadata" (list . "" .Release.Namespace) }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    {{- include "crisp.selectorLabels" . | nindent 4 }}
  ports:
    - name: https
      port: {{ int .Values.service.port }}
      targetPort: https
