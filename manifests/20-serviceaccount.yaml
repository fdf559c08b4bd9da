# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "kube-crisp-apiserver"
  namespace: "kube-crisp"
  labels:
    app.kubernetes.io/name: "crisp"
    app.kubernetes.io/instance: "crisp"
    app.kubernetes.io/component: "apiserver"
    app.kubernetes.io/version: "0.1.0"
