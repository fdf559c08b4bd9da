{{ include "crisp.grant" (list . "" "" (include "crisp.rules.server" .)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "crisp.metadata" (list . ":auth-delegator" "") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
{{ include "crisp.subjects" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "crisp.metadata" (list . ":authentication-reader" "kube-system") }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: extension-apiserver-authentication-reader
{{ include "crisp.subjects" . }}
{{- range include "crisp.dataSourceNamespaces" . | splitList "," }}
---
{{ include "crisp.grant" (list $ ":secrets" . (include "crisp.rules.secrets" $)) }}
{{- end }}
{{- if .Values.crisp.leaderElection }}
---
{{ include "crisp.grant" (list . ":leader-election" .Release.Namespace (include "crisp.rules.leaderElection" .)) }}
{{- end }}
