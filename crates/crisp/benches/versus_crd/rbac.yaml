apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: benchmark}
rules:
  - {apiGroups: [crd.example.com, store.example.com], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: benchmark}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: benchmark}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: User, name: writer}
