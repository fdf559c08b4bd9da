apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: tickets
spec:
  dataSource:
    driver: postgres
    secretRef: {name: desk, namespace: kube-crisp}
  resource:
    group: desk.example.com
    version: v1
    kind: Ticket
    plural: tickets
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: "select 'quick' as ref"}
    get: {sql: "select ticket(:name) as ref", timeout: 1m}
  mapping:
    name: ref
---
# The same rows, with nothing between a request and the pool that both projections share.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: notes
spec:
  dataSource:
    driver: postgres
    secretRef: {name: desk, namespace: kube-crisp}
    maxConcurrentQueries: 0
  resource:
    group: desk.example.com
    version: v1
    kind: Note
    plural: notes
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: "select 'quick' as ref"}
    get: {sql: "select ticket(:name) as ref", timeout: 3s}
  mapping:
    name: ref
