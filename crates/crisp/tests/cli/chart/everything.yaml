# Every option of the chart, switched on.
replicaCount: 3
image: {repository: example/crisp, tag: "1.2", pullPolicy: Always}
imagePullSecrets: [{name: pull}]
nameOverride: rows
serviceAccount: {name: rows, annotations: {example.com/role: reader}}
rbac:
  extraRules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}]
service: {port: 8443, annotations: {example.com/note: "1"}}
containerPort: 6443
tls: {generate: true}
crisp:
  requireAllProjections: true
  admission: true
  priorityAndFairness: true
  profiling: true
  dataSourceNamespaces: [default, kube-public]
  extraArgs: ["--projection-group-suffixes=example.com"]
  projectionWebhook:
    enabled: true
    callers: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: kube-apiserver}]
  audit: {enabled: true, extraFlags: ["--audit-log-format=json"]}
  tracing: {enabled: true, endpoint: "127.0.0.1:4317", samplingRatePerMillion: 1000000}
podDisruptionBudget: {minAvailable: 50%}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}, slowQuerySeconds: 0.5}
grafanaDashboard: {enabled: true}
networkPolicy:
  enabled: true
  databaseEgress: [{to: [{podSelector: {matchLabels: {app: postgres}}}], ports: [{port: 5432}]}]
  extraEgress: [{to: [{namespaceSelector: {}}], ports: [{port: 9443}]}]
extraVolumes: [{name: tokens, emptyDir: {}}]
extraVolumeMounts: [{name: tokens, mountPath: /var/run/kube-crisp/credentials}]
extraEnv: [{name: TZ, value: UTC}]
extraContainers:
  - name: refresher
    image: example/refresher
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
extraInitContainers:
  - name: proxy
    image: example/proxy
    restartPolicy: Always
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {team: data}}}
podAnnotations: {example.com/note: "true"}
podLabels: {team: data}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
priorityClassName: system-cluster-critical
