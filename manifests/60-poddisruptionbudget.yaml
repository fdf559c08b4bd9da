# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "kube-crisp-apiserver"
  namespace: "kube-crisp"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
spec:
  minAvailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "crisp"
      app.kubernetes.io/instance: "crisp"
