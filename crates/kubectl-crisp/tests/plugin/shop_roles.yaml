apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-crisp:books.example.com:view
  labels: {crisp.kubecrisp.io/projected-group: books.example.com}
rules:
- {apiGroups: [books.example.com], resources: [totals], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-crisp:shop.example.com:view
  labels: {crisp.kubecrisp.io/projected-group: shop.example.com}
rules:
- {apiGroups: [shop.example.com], resources: [fleets, visits], verbs: [get, list, watch]}
- {apiGroups: [shop.example.com], resources: [fleets/status, fleets/scale, visits/status], verbs: [get]}
- {apiGroups: [shop.example.com], resources: [regions], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-crisp:shop.example.com:edit
  labels: {crisp.kubecrisp.io/projected-group: shop.example.com}
rules:
- {apiGroups: [shop.example.com], resources: [fleets], verbs: [create, update, patch, delete, deletecollection]}
- {apiGroups: [shop.example.com], resources: [fleets/status, fleets/scale, visits/status], verbs: [update, patch]}
- {apiGroups: [shop.example.com], resources: [visits], verbs: [create]}
