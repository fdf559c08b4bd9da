kind: CRDRef
metadata: {name: cache}
spec: {group: kv.example.org, kind: Cache, plural: caches, version: v1}

# case: the short form's schema checks objects, and its faults point at it
kind: CRD
metadata: {name: coupon}
spec:
  group: shop.example.org
  kind: Coupon
  schema: {type: object, properties: {percent: {type: integer}}}
---
apiVersion: shop.example.org
kind: Coupon
metadata: {name: a}
spec: {percent: many} #! error[schema] spec.percent
---
kind: CRD
metadata: {name: gift}
spec:
  group: shop.example.org
  kind: Gift
  schema:
    type: object
    properties:
      size: {type: huge} #! error[definition] huge

# case: a definition is whole --level=definition=off
kind: CRD
metadata: {name: a}
spec: {kind: A} #! error[authoring] spec.group: Required value
---
kind: CRD
metadata: {name: b}
spec: {definition: {}, file: b.yaml} #! error[authoring] not both
---
kind: CRD
metadata: {name: c}
spec:
  group: shop.example.org
  kind: C
  definition:
    versions: [{name: v1, served: false, storage: true}] #! error[authoring] no storage version is served

# case: a ref's identity and versions
kind: CRDRef
metadata: {name: a}
spec:
  group: KV #! error[authoring] is not a group
  kind: Alert
  plural: Alerts #! error[authoring] is not a plural
  version: v1
  servedVersions: [v2] #! error[authoring] the default version, v1, is missing
---
apiVersion: kv.example.org/v2 #! error[kind-version] v2 is not served; use v1
kind: Cache
metadata: {name: main}

# case: a group alone needs a default version --level=kind-unknown=off
apiVersion: other.example.org #! error[authoring] default version
kind: Thing
metadata: {name: a}

# case: traits
kind: CRDRef
metadata: {name: alert}
spec:
  group: kv.example.org
  kind: Alert
  plural: alerts
  version: v1
  usesAtLeast: pods(1) #! error[authoring] undeclared reference
  readiness: #! error[authoring] give one of condition, path with equals, or path with notEquals
    path: status.phase
    failed:
      - {path: status.phase} #! error[authoring] give either condition, or path with equals
      - {condition: {type: Ready, status: "False"}, rejected: true} #! error[authoring] only a state with a path
      - {path: "status[", equals: a} #! error[authoring] is not a path
  network:
    endpoint: terminate
    podSelector: {} #! error[authoring] would select every pod
    selfScrapes: [metrics, 0] #! error[authoring] selfScrapes[1]
---
kind: CRD
metadata: {name: gift}
spec:
  group: shop.example.org
  kind: Gift
  usesAtLeast: 1 + 1 #! error[authoring] must give a map
  network: {endpoint: terminate} #! error[authoring] needs the labels

# case: traits as annotations
kind: Cache
metadata:
  name: bad
  annotations:
    @/readiness: '{"path": "status.up", "equal": true}' #! error[authoring] did you mean "equals"
    @/holds-data: "yes" #! error[authoring] neither "true" nor "false"
    @/secret-refs: '[{"name": "a", "spec": {}}]' #! error[authoring] required field is missing
---
kind: Cache
metadata:
  name: good
  annotations:
    @/readiness: '{"path": "status.up", "equals": true}'
    @/network: '{"endpoint": "conduct"}'
    @/cede: spec.shards

# case: a stateful object, or one in a stateful namespace
kind: Namespace
metadata: {name: shop, annotations: {@/stateful: "true"}}
---
apiVersion: kv.example.org/v1 #! error[holds-data] Cache does not say if it holds data
kind: Cache
metadata: {name: a, namespace: shop}
---
apiVersion: kv.example.org/v1 #! error[holds-data] Cache does not say if it holds data
kind: Cache
metadata: {name: b, annotations: {@/stateful: "true"}}

# case: not stateful, built in, or declared either way
kind: Namespace
metadata: {name: shop, annotations: {@/stateful: "true"}}
---
kind: Cache
metadata: {name: elsewhere}
---
kind: ConfigMap
metadata: {name: a, namespace: shop}
---
kind: CRD
metadata: {name: alert}
spec: {group: kv.example.org, kind: Alert, holdsData: false}
---
kind: Alert
metadata: {name: a, namespace: shop}

# case: an object with no schema has metadata
kind: Cache
metadata: {name: Web_1} #! error[metadata] "Web_1"
---
kind: Cache
metadata: {name: a, labels: {v: 1}} #! error[metadata] must be a string
---
apiVersion: kv.example.org/v1 #! error[metadata] name or generateName is required
kind: Cache

# case: a definition's versions replace the short form's
kind: CRD
metadata: {name: a}
spec:
  group: shop.example.org
  kind: A
  version: v2 #! warning[authoring] it has no effect
  definition: {versions: [{name: v1, served: true, storage: true}]}
---
kind: CRD
metadata: {name: b}
spec: {group: shop.example.org, kind: B, version: v2, definition: {scope: Cluster}}
---
kind: CRD
metadata: {name: c}
spec:
  group: shop.example.org
  kind: C
  schema: {type: object} #! warning[authoring] it has no effect
  definition:
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
