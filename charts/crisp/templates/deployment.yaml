{{- include "crisp.checkShutdownDelay" . }}
{{- include "crisp.checkAuditLog" . }}
{{- $config := include "crisp.config" . }}
{{- $tlsSecret := include "crisp.tlsSecret" . }}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- if $config }}
{{- $_ := set $annotations "checksum/config" (sha256sum $config) }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "crisp.metadata" (list . "" .Release.Namespace) }}
spec:
  replicas: {{ int .Values.replicaCount }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "crisp.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "crisp.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "crisp.serviceAccountName" . | quote }}
      terminationGracePeriodSeconds: {{ int .Values.terminationGracePeriodSeconds }}
      {{- include "crisp.podSettings" . | nindent 6 }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- toYaml .Values.topologySpreadConstraints | nindent 8 }}
      {{- else if .Values.spreadReplicasAcrossNodes }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "crisp.selectorLabels" . | nindent 14 }}
      {{- end }}
      {{- with .Values.extraInitContainers }}
      initContainers:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: crisp
          {{- include "crisp.containerSettings" . | nindent 10 }}
          args:
            {{- include "crisp.args" . | nindent 12 }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: https
              containerPort: {{ int .Values.containerPort }}
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /livez}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          volumeMounts:
            - {name: crisp-tmp, mountPath: /tmp}
            {{- if $config }}
            - {name: crisp-config, mountPath: /etc/crisp/config, readOnly: true}
            {{- end }}
            {{- if $tlsSecret }}
            - {name: crisp-tls, mountPath: /etc/crisp/tls, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- with .Values.extraContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
        - name: crisp-tmp
          emptyDir: {}
        {{- if $config }}
        - name: crisp-config
          configMap:
            name: {{ include "crisp.fullname" . | quote }}
        {{- end }}
        {{- if $tlsSecret }}
        - name: crisp-tls
          secret:
            secretName: {{ $tlsSecret | quote }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
