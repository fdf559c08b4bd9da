replicaCount: 2
# The server's -v: 4 logs each request.
logLevel: 2
# Must outlast crisp.shutdownDelayDuration and the requests in progress.
terminationGracePeriodSeconds: 60

image:
  # Where you pushed the image that the project's Dockerfile builds.
  repository: crisp
  # Empty is the chart's appVersion.
  tag: ""
  # Such as sha256:1a2b..., which outranks the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

nameOverride: ""
fullnameOverride: ""

crd:
  # Install and upgrade the CustomResourceProjection CRD. It is never deleted.
  install: true

serviceAccount:
  create: true
  name: ""
  annotations: {}

rbac:
  # More cluster-wide rules for the server, such as reading an admission policy's parameters.
  extraRules: []

service:
  port: 443
  annotations: {}
# A private GKE cluster lets its control plane reach this port.
containerPort: 10250

# One certificate for all replicas. Without it each signs its own, and the aggregator does not verify it.
tls:
  # A Secret with tls.crt, tls.key and, unless crisp.caBundle is set, ca.crt.
  secretName: ""
  # Have Helm make that Secret, and keep it across upgrades. The projection webhook implies this.
  generate: false

crisp:
  watchProjections: true
  manageAPIServices: true
  requireDataSourceOptIn: true
  leaderElection: true
  requireAllProjections: false
  admission: false
  priorityAndFairness: false
  profiling: false
  # Where Secrets may be. Empty is the release's namespace, and ["*"] is everywhere.
  dataSourceNamespaces: []
  maxOpenConnsPerDataSource: 10
  shutdownDelayDuration: 15s
  # The CA of the serving certificate, in PEM or base64 of it.
  caBundle: ""
  extraArgs: []
  projectionWebhook:
    enabled: false
    # The API server sends a webhook no credentials unless it was configured to.
    allowAnonymous: false
    # RBAC subjects that may call it.
    callers: []
  audit:
    enabled: false
    # Standard output, or a file on one of extraVolumeMounts.
    logPath: "-"
    # An audit.k8s.io/v1 Policy, as a map or as text. Empty records everything at Metadata.
    policy:
    # A map such as {audit-log-format: json}, or a list of whole flags.
    extraFlags:
  tracing:
    enabled: false
    # host:port of an OTLP collector that speaks gRPC.
    endpoint: ""
    samplingRatePerMillion: 10000

resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 512Mi

# Left out with one replica, where it would block every drain.
podDisruptionBudget:
  enabled: true
  minAvailable: 1

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  # Lets Prometheus read /metrics.
  rbac:
    create: true
    serviceAccountName: prometheus-k8s
    serviceAccountNamespace: monitoring

prometheusRule:
  enabled: false
  labels: {}
  slowQuerySeconds: 5

# A ConfigMap for Grafana's dashboard sidecar.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

networkPolicy:
  enabled: false
  # Egress rules for databases.
  databaseEgress: []
  # Egress rules for admission webhooks, audit and trace collectors, and credential services.
  # They name the port of the pod that answers, not that of its Service.
  extraEgress: []
  # The ports of the cluster's API, which like DNS is always allowed.
  apiServerPorts: [443, 6443]

extraVolumes: []
extraVolumeMounts: []
extraEnv: []
# These are told to stop at the same time as crisp, which then still serves for its shutdown delay.
extraContainers: []
# With restartPolicy: Always, one starts before crisp and stops after it, as a database proxy must.
extraInitContainers: []

# A preference only. topologySpreadConstraints replaces it.
spreadReplicasAcrossNodes: true
topologySpreadConstraints: []

podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
