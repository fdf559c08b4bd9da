# What the admission cases count on in the cluster.
apiVersion: v1
kind: Namespace
metadata: {name: terminating}
---
apiVersion: v1
kind: Namespace
metadata: {name: ready}
---
apiVersion: v1
kind: Namespace
metadata: {name: params, labels: {tier: gold}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: small, namespace: params, labels: {limits: size}}
data: {max: "3"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: local, namespace: params}
data: {max: "5"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: large, namespace: params, labels: {limits: size}}
data: {max: "30"}
---
apiVersion: v1
kind: Service
metadata: {name: crisp, namespace: default}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: v1
kind: Service
metadata: {name: misnamed, namespace: default}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: widget-writer}
rules:
- {apiGroups: ["*"], resources: [widgets], verbs: [get, create, update]}
- {apiGroups: [""], resources: [pods/log], resourceNames: [web], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: widget-writer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widget-writer}
subjects: [{kind: User, name: carol}, {kind: ServiceAccount, name: robot, namespace: params}]
