# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "kube-crisp-apiserver:metrics-reader"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "kube-crisp-apiserver:metrics-reader"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kube-crisp-apiserver:metrics-reader
subjects:
  - kind: ServiceAccount
    name: "prometheus-k8s"
    namespace: "monitoring"
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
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
    matchLabels:
      app.kubernetes.io/name: "crisp"
      app.kubernetes.io/instance: "crisp"
  endpoints:
    - port: https
      scheme: https
      path: /metrics
      interval: "30s"
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        insecureSkipVerify: true
