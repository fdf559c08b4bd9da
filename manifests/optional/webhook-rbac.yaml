# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "kube-crisp-apiserver:projection-webhook"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    verbs: [create]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [kube-crisp-projections]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-crisp:projection-webhook-caller
  labels:
    app.kubernetes.io/name: "crisp"
    app.kubernetes.io/instance: "crisp"
    app.kubernetes.io/component: "apiserver"
    app.kubernetes.io/version: "0.1.0"
rules:
  - nonResourceURLs: [/admission/customresourceprojections]
    verbs: [post]
  # A check opens databases, so only those who may write projections get one.
  - apiGroups: [crisp.kubecrisp.io]
    resources: [customresourceprojections]
    verbs: [create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "kube-crisp-apiserver:projection-webhook"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "kube-crisp-apiserver:projection-webhook"
subjects:
  - kind: ServiceAccount
    name: "kube-crisp-apiserver"
    namespace: "kube-crisp"
