# Three pods, with 300m and 192Mi requested and 1.5 CPUs as their limit.
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers: [{name: init, image: a, resources: {requests: {cpu: 9}}}]
      containers: [{name: a, image: a, resources: {requests: {cpu: 0.1}, limits: {cpu: 500m, memory: 64Mi}}}]
---
kind: CRD
metadata: {name: cache}
spec:
  group: kv.example.org
  kind: Cache
  usesAtLeast: usage.times(self.spec.shards, usage.pod([self.spec]))
  schema:
    type: object
    x-kubernetes-preserve-unknown-fields: true
    properties: {shards: {type: integer, default: 2}}

# case: exactly enough
kind: ResourceQuota
metadata: {name: small}
spec: {hard: {pods: 3, cpu: 300m, requests.memory: 192Mi, limits.cpu: 1.5, count/deployments.apps: 1}}

# case: a little too little
kind: ResourceQuota
metadata: {name: small}
spec:
  hard:
    count/pods: 2 #! error[quota] default needs at least 3 count/pods; ResourceQuota small allows 2
    cpu: 299m #! error[quota] at least 300m cpu
    requests.memory: 191Mi #! error[quota] at least 192Mi requests.memory; ResourceQuota small allows 191Mi
    limits.cpu: 1 #! error[quota] at least 1500m limits.cpu
    count/deployments.apps: 0 #! error[quota] counted: Deployment/web 1

# case: scoped, or in another namespace
kind: ResourceQuota
metadata: {name: scoped}
spec: {hard: {pods: 0}, scopes: [BestEffort]}
---
kind: ResourceQuota
metadata: {name: other, namespace: other}
spec: {hard: {pods: 0}}

# case: what is counted and what is not
kind: ResourceQuota
metadata: {name: small}
spec:
  hard:
    pods: 4 #! error[quota] counted: Deployment/web 3, Cache/main 2
    cpu: 2 #! error[quota] real use can be higher: DaemonSet/logs (per node), CronJob/sweep (scheduled), 1 Alert (no usesAtLeast)
---
kind: Cache
metadata: {name: main}
spec: {resources: {limits: {cpu: 1}}}
---
kind: DaemonSet
metadata: {name: logs}
spec:
  selector: {matchLabels: {app: logs}}
  template: {metadata: {labels: {app: logs}}, spec: {containers: [{name: a, image: a}]}}
---
kind: CronJob
metadata: {name: sweep}
spec:
  schedule: 0 0 * * *
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
kind: CRDRef
metadata: {name: alert}
spec: {group: kv.example.org, kind: Alert, plural: alerts, version: v1}
---
kind: Alert
metadata: {name: a}

# case: an autoscaler's floor
kind: ResourceQuota
metadata: {name: small}
spec: {hard: {pods: 1}} #! error[quota] counted: Deployment/web 2
---
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 9}

# case: an autoscaler raises nothing from zero
kind: ResourceQuota
metadata: {name: small}
spec: {hard: {pods: 3}}
---
kind: Deployment
metadata: {name: idle}
spec:
  replicas: 0
  selector: {matchLabels: {app: idle}}
  template: {metadata: {labels: {app: idle}}, spec: {containers: [{name: a, image: a}]}}
---
kind: HorizontalPodAutoscaler
metadata: {name: idle}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: idle}, minReplicas: 2, maxReplicas: 9}

# case: only Jobs and hooks tip it
kind: ResourceQuota
metadata: {name: small}
spec: {hard: {pods: 3}} #! warning[quota] counted: Deployment/web 3, Job/a 2, Pod/test 1
---
kind: Job
metadata: {name: a}
spec: {parallelism: 5, completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
---
kind: Job
metadata: {name: b}
spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
---
kind: Pod
metadata: {name: test, annotations: {helm.sh/hook: test}}
spec: {containers: [{name: a, image: a}]}

# case: claims, templates and Services
kind: ResourceQuota
metadata: {name: small}
spec:
  hard:
    persistentvolumeclaims: 2 #! error[quota] at least 3 persistentvolumeclaims
    requests.storage: 1Gi #! error[quota] counted: StatefulSet/db 4Gi, PersistentVolumeClaim/data-db-0 1Gi
    fast.storageclass.storage.k8s.io/requests.storage: 3Gi #! error[quota] at least 4Gi
    services.loadbalancers: 0 #! error[quota] at least 1
    services.nodeports: 1 #! error[quota] at least 2
    services: 1
---
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: a, image: a}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: fast, resources: {requests: {storage: 2Gi}}}}]
---
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec: {resources: {requests: {storage: 1Gi}}}
---
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer, ports: [{name: a, port: 80}, {name: b, port: 443}]}

# case: copies count once, at the smallest --level=duplicate=off
kind: ResourceQuota
metadata: {name: small}
spec: {hard: {pods: 3}} #! error[quota] at least 4 pods
---
kind: Cache
metadata: {name: main}
spec: {shards: 5}
---
kind: Cache
metadata: {name: main}
spec: {shards: 1}

# case: a ref's expression wins, and mixes counts with quantities
kind: CRDRef
metadata: {name: cache}
spec:
  group: kv.example.org
  kind: Cache
  plural: caches
  version: v1
  usesAtLeast: >
    usage.add([usage.pod(self.spec.pod), {"secrets": 2, "memory": self.spec.size, "cpu": quantity("1.5").add(1)}])
---
kind: Cache
metadata: {name: main}
spec: {size: 64Mi, pod: {containers: []}}
---
kind: ResourceQuota
metadata: {name: small}
spec:
  hard:
    pods: 4
    secrets: 1 #! error[quota] counted: Cache/main 2
    memory: 200Mi #! error[quota] at least 256Mi
    cpu: 2 #! error[quota] at least 2800m

# case: an expression that fails leaves its object out
kind: ResourceQuota
metadata: {name: small}
spec: {hard: {pods: 3}}
---
apiVersion: kv.example.org/v1 #! warning[usage] no such key: spec
kind: Cache
metadata: {name: bare}
---
apiVersion: kv.example.org/v1 #! warning[usage] not negative
kind: Cache
metadata: {name: negative}
spec: {shards: -1}

# case: an export counts each pod once, and none that has ended
kind: ResourceQuota
metadata: {name: small}
spec: {hard: {pods: 3}} #! error[quota] counted: Deployment/web 3, Pod/adopted 1
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web-1, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: a, controller: true}]}
spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}
---
kind: Pod
metadata: {name: web-2-a, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-2, uid: a, controller: true}]}
---
kind: Pod
metadata: {name: done}
status: {phase: Succeeded}
---
kind: Pod
metadata: {name: adopted, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: other-1, uid: a, controller: true}]}

# case: an ephemeral claim
kind: ResourceQuota
metadata: {name: small}
spec: {hard: {requests.storage: 1Gi, persistentvolumeclaims: 1}} #! error[quota] counted: Pod/a 2Gi
---
kind: Pod
metadata: {name: a}
spec:
  containers: [{name: a, image: a}]
  volumes: [{name: a, ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 2Gi}}}}}}]
