# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "kube-crisp-apiserver"
  namespace: "kube-crisp"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: "crisp"
      app.kubernetes.io/instance: "crisp"
  policyTypes: [Ingress, Egress]
  # No selector can name the control plane, so its traffic is allowed by port.
  ingress:
    - ports:
        - {protocol: TCP, port: 10250}
  egress:
    - ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
        - {protocol: TCP, port: 443}
        - {protocol: TCP, port: 6443}
