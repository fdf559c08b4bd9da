kind: Pod
metadata: {name: web}
spec:
  containers:
    - {name: app, image: app, env: [{name: TAKEN, value: a}], volumeMounts: [{name: tmp, mountPath: /tmp}]}
  volumes: [{name: tmp, emptyDir: {}}]
---
kind: SecretRef
metadata: {name: auth, annotations: {@/ignore: secret-source}}
spec: {keys: [token]}

# case: plain, public and listed keys
kind: ManagedSecret
metadata: {name: db}
spec:
  type: kubernetes.io/basic-auth
  stringData: {username: shop, host: db, ca.crt: pem}
  keys: [username, host, ca.crt]
  plainKeys: [host]
  rotation: manual
---
kind: ManagedSecret
metadata: {name: settings}
spec: {data: {size: Mw==}, classification: configuration}

# case: inline keys point at their lines
kind: ManagedSecret
metadata: {name: db}
spec:
  stringData:
    token: abc #! warning[secret-source] key "token" is inline
  data:
    pin: MQ== #! warning[secret-source] key "pin" is inline

# case: values and lists --level=secret-source=off,schema=off
kind: ManagedSecret
metadata: {name: db}
spec:
  stringData:
    port: 5432 #! error[authoring] put it in quotes
  data:
    pin: "not base64!" #! error[authoring] not base64
  keys: [port, host] #! error[authoring] "pin" is inline but not listed #! error[authoring] "host" has no value
  plainKeys: [user] #! error[authoring] plainKeys: "user" has no value
  rotation: manaul #! error[authoring] did you mean "manual"
  classification: public #! error[authoring] unsupported value "public"

# case: a token lists its keys
kind: ManagedSecret
metadata: {name: good}
spec: {type: kubernetes.io/service-account-token, keys: [token]}
---
kind: ManagedSecret
metadata: {name: bad}
spec: {type: kubernetes.io/service-account-token} #! error[authoring] spec.keys: list the keys

# case: fields, kinds and files that are not there
kind: ManagedSecret
metadata: {name: a}
spec:
  plainkeys: [] #! error[authoring] did you mean "plainKeys"
---
kind: ManagedSecret
metadata: {name: b}
spec:
  sops: {file: gone.yaml} #! error[authoring] gone.yaml cannot be read
---
kind: SecretRef
metadata: {name: c}
spec: {type: Opaque} #! error[authoring] spec.keys: required field is missing
---
apiVersion: build.kubecrisp.io/v1alpha1
kind: SecretUses #! error[authoring] did you mean "SecretUse"
metadata: {name: d}
---
apiVersion: build.kubecrisp.io/v1 #! error[authoring] use build.kubecrisp.io/v1alpha1
kind: SecretRef
metadata: {name: e}
spec: {keys: []}

# case: a plain Secret keeps the same rules
kind: Secret
metadata:
  name: db
  annotations:
    @/plain-keys: user, host #! error[authoring] "host" has no value
    @/rotation: never #! error[authoring] unsupported value "never"
    @/requirs: Pod/web #! warning[authoring] did you mean "requires"
stringData: {user: shop}

# case: a ref is a contract on the input's Secret
kind: ManagedSecret
metadata: {name: db}
spec: {stringData: {user: shop}, plainKeys: [user]}
---
kind: SecretRef
metadata: {name: db}
spec:
  type: kubernetes.io/tls #! error[authoring] has the type Opaque
  keys:
    - user
    - password #! error[ref-key] has no key "password"

# case: a ref twice
apiVersion: build.kubecrisp.io/v1alpha1 #! warning[duplicate] also defined at
kind: SecretRef
metadata: {name: auth}
spec: {keys: []}

# case: a good use
kind: SecretUse
metadata: {name: use}
spec: {secret: auth, workload: Pod/web, env: {TOKEN: token}, envFrom: true, volume: {name: auth, mountPath: /auth}}

# case: a use checks keys and clashes
kind: SecretUse
metadata: {name: use}
spec:
  secret: auth
  workload: Pod/web
  env:
    TOKEN: tokn #! error[ref-key] has no key "tokn" (has: token)
    TAKEN: token #! error[authoring] already has a variable "TAKEN"
  volume:
    name: tmp #! error[authoring] already has a volume "tmp"
    mountPath: /tmp #! error[authoring] already has a mount at "/tmp"
---
kind: SecretUse
metadata: {name: again}
spec:
  secret: auth
  workload: Pod/web
  env: {TOKEN: token} #! error[authoring] already has a variable "TOKEN"

# case: a use that would reach all, or that the server would refuse
kind: SecretUse
metadata: {name: a}
spec:
  secret: auth
  workload: Pod/web
  containers: #! error[authoring] at least one name
  volume:
    name: db.creds #! error[authoring] cannot name a volume
    mountPath: "" #! error[authoring] give a path

# case: a use names things of the input
kind: SecretUse
metadata: {name: a}
spec:
  secret: elsewhere #! error[authoring] no Secret default/elsewhere in the input
  workload: Pod/web
  containers: [ap] #! error[authoring] did you mean "app"
  envFrom: true
---
kind: SecretUse
metadata: {name: b}
spec: #! error[authoring] it wires nothing
  secret: auth
  workload: Deployment/web #! error[authoring] no workload Deployment/default/web

# case: a ref's keys are external --accept-secrets=sops
kind: SecretRef
metadata: {name: tls}
spec:
  keys:
    - tls.crt
    - tls.key #! error[secret-source] key "tls.key" is external

# case: a ref's keys are valid
kind: SecretRef
metadata: {name: tls}
spec: {keys: [a b]} #! error[authoring] "a b" cannot be a Secret's key

# case: a use and its workload are one step, so neither waits for the other
kind: SecretUse
metadata: {name: use}
spec: {secret: auth, workload: Pod/web, envFrom: true, requires: [Pod/web]}

# case: a ref tells the keys of a controller's Secret --level=kind-unknown=off
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: auth}
---
kind: SecretUse
metadata: {name: use}
spec:
  secret: auth
  workload: Pod/web
  env:
    A: token
    B: tokn #! error[ref-key] has no key "tokn"

# case: a ref's default type --level=kind-unknown=off
kind: Secret
metadata: {name: own}
type: kubernetes.io/tls
stringData: {tls.crt: a}
---
kind: SecretRef
metadata: {name: own}
spec: {keys: [tls.crt]} #! warning[authoring] has the type kubernetes.io/tls, and apply would look for Opaque
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: a}
spec: {secretName: issued}
---
kind: SecretRef
metadata: {name: issued}
spec: {keys: [tls.crt]} #! warning[authoring] has the type kubernetes.io/tls
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: b}
spec: {secretName: typed}
---
kind: SecretRef
metadata: {name: typed}
spec: {keys: [tls.crt], type: kubernetes.io/tls}

# case: kinds that print no object have metadata too
kind: SecretRef
metadata:
  name: My_Secret #! error[metadata] "My_Secret"
  namepsace: shop #! error[unknown-field] did you mean "namespace"
spec: {keys: []}
---
kind: SecretUse
metadata:
  name: Any_Name
  annotations: {@/stateful: true} #! error[metadata] must be a string
spec: {secret: auth, workload: Pod/web, envFrom: true}

# case: a use ignores checks for what it wires, and for nothing else
kind: SecretUse
metadata: {name: a, annotations: {@/ignore: ref-key}}
spec: {secret: auth, workload: Pod/web, env: {A: tokn}}
---
kind: SecretUse
metadata: {name: b}
spec: {secret: auth, workload: Pod/web, env: {B: tokn}} #! error[ref-key] "tokn"

# case: an authoring kind is skipped with all that it becomes --skip=ManagedSecret,RoleSet,CRD,SecretUse
kind: ManagedSecret
metadata: {name: db}
spec: {stringData: {token: abc}}
---
kind: RoleSet
metadata: {name: web}
spec: {subjects: [default], roles: {a: [{watch: deployment.apps}]}}
---
kind: CRD
metadata: {name: gift}
spec: {group: shop.example.org, kind: Gift, schema: {type: huge}}
---
kind: SecretUse
metadata: {name: a}
spec: {secret: auth, workload: Pod/web, env: {A: tokn}}
---
kind: Secret
metadata: {name: plain}
stringData: {token: abc} #! warning[secret-source] is inline

# case: a use of a missing Secret is one finding --closed
kind: SecretUse
metadata: {name: a}
spec: {secret: aut, workload: Pod/web, env: {A: a, B: b}} #! error[authoring] no Secret default/aut

# case: a Secret's annotations elsewhere
kind: ConfigMap
metadata: {name: a, annotations: {@/plain-keys: a}} #! warning[authoring] only on a Secret
