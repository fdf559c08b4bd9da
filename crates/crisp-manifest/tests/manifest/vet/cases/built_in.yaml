# run plain:
apiVersion: v1
kind: Pod
metadata: {name: nulls-and-numbers, creationTimestamp: null, annotations: null}
spec:
  volumes: null
  restartPolicy: ""
  securityContext: {sysctls: [{name: kernel.shm_rmid_forced}]}
  containers:
  - name: web
    image: web
    resources: {limits: {cpu: 0.5, memory: 1e9}, requests: {cpu: 100m}}
    ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]
    readinessProbe: {httpGet: {port: http, httpHeaders: [{name: X-Empty}]}}
    lifecycle: {preStop: {sleep: {}}}
status: {phase: Anything, containerStatuses: [{}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: defaulted-status}
spec:
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  template: {spec: {restartPolicy: Never, containers: [{name: job, image: job}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: repeats}
spec:
  containers:
  - name: web
    image: web
    ports:
    - {containerPort: 80, protocol: TCP}
    - {containerPort: 80} #> warning[list-unique] Duplicate value: {"containerPort":80,"protocol":"TCP"}
    env:
    - {name: A, value: one}
    - {name: A, value: two} #> warning[list-unique] spec.containers[0].env[1]: Duplicate value
---
apiVersion: v1
kind: Pod
metadata: {name: unknown}
spec:
  containers:
  - name: web
    image: web
    imagePullPolicies: Always #> error[unknown-field] did you mean "imagePullPolicy"?
---
apiVersion: v1
kind: Pod
metadata: {name: choice}
spec: {restartPolicy: always, containers: [{name: a, image: a}]} #> error[schema] Unsupported value: "always"
---
apiVersion: v1
kind: Pod
metadata: {name: required}
spec: {containers: [{image: a}]} #> error[schema] spec.containers[0].name: Required value
---
apiVersion: v1
kind: ConfigMap
metadata: {name: boolean}
data: {debug: yes} #> error[schema] YAML reads y, n, yes
---
apiVersion: v1
kind: ConfigMap
metadata: {name: base64}
binaryData: {a: not base64} #> error[schema] must be base64
---
apiVersion: v1
kind: ConfigMap
metadata: {name: base64-in-lines}
binaryData: {a: "aGVs\nbG8=\n", b: "", c: +/+/}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: base64-for-urls}
binaryData: {a: -_-_} #> error[schema] must be base64
---
apiVersion: v1
kind: Service
metadata: {name: quoted}
spec: {ports: [{port: "80"}]} #> error[schema] write it without quotes
---
apiVersion: v1
kind: Service
metadata: {name: large}
spec: {ports: [{port: 4294967296}]} #> error[schema] of 32 bits
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quantity}
spec: {hard: {memory: 1GB}} #> error[schema] must be a quantity
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: time}
spec: {renewTime: yesterday} #> error[schema] must be a time
---
# OpenAPI calls a field of each of these required, and the server does not.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: no-api-group}
roleRef: {kind: ClusterRole, name: view}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: no-value}}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: no-endpoints}, addressType: IPv4}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: no-spec}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: no-limits}, spec: {}}
---
{apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: no-revision}, data: {any: thing}}
