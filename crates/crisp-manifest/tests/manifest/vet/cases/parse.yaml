# run plain:
apiVersion: v1
kind: ConfigMap
metadata: {name: repeated}
data:
  image: a
  other: b
  "image": c #> error[parse] key "image" repeats line 6
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: merged
  labels: &labels {app: web, tier: front}
data:
  <<: *labels
  tier: back
  script: |
    ---
    not a document
---
apiVersion: v1
kind: ConfigMap
metadata: {name: broken}
data:
  a: b: c #> error[parse] mapping
---
kind: ConfigMap #> error[parse] has no apiVersion
metadata: {name: untyped}
---
apiVersion: v1 #> error[parse] is "Kind" a slip for it?
Kind: ConfigMap
---
just words #> error[parse] expected an object
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: after-the-breakage}, dta: {}} #> error[unknown-field] "dta"
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: one}
  metadata: {name: two} #> error[parse] key "metadata" repeats line 42
---
apiVersion: v1
kind: Secret
metadata: {name: tagged, annotations: {build.kubecrisp.io/classification: configuration}}
stringData:
  whole: !!str 1
  lost: !hunter2 #> warning[parse] dropped as a YAML tag
  cut: !open sesame #> warning[parse] dropped as a YAML tag
---
apiVersion: v1
kind: ConfigMap
metadata: {name: unseparated}
apiVersion: v1 #> error[parse] is a --- missing
