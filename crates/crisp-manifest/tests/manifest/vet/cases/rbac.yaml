# run open: -n shop
# run closed: -n shop --closed
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: worker}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules:
- {apiGroups: ["", apps], resources: [pods, pods/log, deployments, deployments/finalizers, "*/scale"], verbs: [get]}
- {apiGroups: [""], resources: [users, nodes/metrics], verbs: [impersonate, "*"]}
- {apiGroups: [shop.example.org, apps], resources: [anything], verbs: [use]}
- {apiGroups: [apps], resources: [deployment], verbs: [get]} #> warning[rbac-rule] apps has no "deployment"; did you mean "deployments"?
- {apiGroups: [""], resources: [deployments], verbs: [get]} #> warning[rbac-rule] it is in the group "apps"
- {apiGroups: [core], resources: [pods], verbs: [get]} #> warning[rbac-rule] no group "core"; did you mean ""?
- {apiGroups: [apps/v1], resources: [deployments], verbs: [get]} #> warning[rbac-rule] did you mean "apps"?
- {apiGroups: [""], resources: [pods/logs], verbs: [get]} #> warning[rbac-rule] did you mean "pods/log"?
- {apiGroups: [""], resources: [pods], verbs: [wacth]} #> warning[rbac-rule] unknown verb "wacth"; did you mean "watch"?
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: prober}
rules:
- {nonResourceURLs: [/healthz], verbs: [get, post, list, watch]}
- {nonResourceURLs: [/healthz], verbs: [pots]} #> warning[rbac-rule] unknown verb "pots"
- {apiGroups: [""], resources: [pods], verbs: [post]} #> warning[rbac-rule] unknown verb "post"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: slip}
roleRef: {kind: Role, name: raeder} #open> warning[rbac-role] no Role shop/raeder; did you mean reader? #closed> error[rbac-role] no Role shop/raeder
subjects:
- {kind: ServiceAccount, name: web}
- {kind: ServiceAccount, name: default, namespace: other}
- {kind: ServiceAccount, name: wroker} #open> warning[rbac-subject] did you mean worker? #closed> error[rbac-subject] no ServiceAccount shop/wroker
- {kind: User, name: alice}
- {kind: Group, name: staff}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: outside}
roleRef: {kind: ClusterRole, name: auditor} #closed> error[rbac-role] no ClusterRole auditor
subjects: [{kind: ServiceAccount, name: web, namespace: shop}]
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: {kind: ClusterRole, name: prober}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: view}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: c}, roleRef: {kind: ClusterRole, name: "system:auth-delegator"}}
---
apiVersion: v1
kind: Pod
metadata: {name: pod}
spec:
  serviceAccountName: nobody #closed> error[rbac-subject] no ServiceAccount shop/nobody
  containers: [{name: a}]
