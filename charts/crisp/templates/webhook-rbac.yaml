{{- if .Values.crisp.projectionWebhook.enabled }}
{{ include "crisp.grant" (list . ":projection-webhook" "" (include "crisp.rules.webhook" .)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-crisp:projection-webhook-caller
  labels:
    {{- include "crisp.labels" . | nindent 4 }}
rules:
  - nonResourceURLs: [/admission/customresourceprojections]
    verbs: [post]
  # A check opens databases, so only those who may write projections get one.
  - apiGroups: [crisp.kubecrisp.io]
    resources: [customresourceprojections]
    verbs: [create, update]
{{- with .Values.crisp.projectionWebhook.callers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "crisp.metadata" (list $ ":projection-webhook-caller" "") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kube-crisp:projection-webhook-caller
subjects:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
