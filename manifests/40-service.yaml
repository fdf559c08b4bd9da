# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: v1
kind: Service
metadata:
  name: "kube-crisp-apiserver"
  namespace: "kube-crisp"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: "crisp"
    app.kubernetes.io/instance: "crisp"
  ports:
    - name: https
      port: 443
      targetPort: https
