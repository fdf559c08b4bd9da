{{- /*
The server makes its APIServices and webhook configuration itself, so Helm does not know them.
This runs after the release is gone, when the server has lost the right to make them again.
*/}}
{{- $name := printf "%s-unregister" (include "crisp.fullname" .) }}
{{- /* Another name keeps its pod out of the server's selector. */}}
{{- $labels := merge (dict "app.kubernetes.io/name" $name "app.kubernetes.io/component" "unregister") (include "crisp.labels" . | fromYaml) }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $clusterWide := dict "name" $name "labels" $labels "annotations" $hook }}
{{- $namespaced := merge (dict "namespace" .Release.Namespace) $clusterWide }}
{{- $selector := list }}
{{- range $key, $value := include "crisp.selectorLabels" . | fromYaml }}
{{- $selector = append $selector (printf "%s=%s" $key $value) }}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- toYaml $namespaced | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- toYaml $clusterWide | nindent 2 }}
rules:
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, delete]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    verbs: [list, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- toYaml $namespaced | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
{{- range $kind, $metadata := dict "ClusterRole" $clusterWide "Role" $namespaced }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ $name | quote }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- merge (dict "annotations" (dict "helm.sh/hook-weight" "1")) $namespaced | toYaml | nindent 2 }}
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- merge (deepCopy $labels) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name | quote }}
      restartPolicy: Never
      {{- include "crisp.podSettings" . | nindent 6 }}
      {{- with (.Values.affinity | default dict).nodeAffinity }}
      affinity:
        {{- dict "nodeAffinity" . | toYaml | nindent 8 }}
      {{- end }}
      containers:
        - name: unregister
          {{- include "crisp.containerSettings" . | nindent 10 }}
          args:
            - unregister
            - --service-name={{ include "crisp.fullname" . }}
            - --service-namespace={{ .Release.Namespace }}
            - --pod-selector={{ join "," $selector }}
            - --pod-timeout={{ min 180 (add .Values.terminationGracePeriodSeconds 10) }}s
