apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: tickets
spec:
  dataSource:
    driver: sqlite
    secretRef: {name: desk, namespace: kube-crisp}
  resource:
    group: desk.example.com
    version: v1
    kind: Ticket
    plural: tickets
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: "select ref, topic from tickets order by ref"}
  mapping:
    name: ref
    fields: [{column: topic, path: spec.topic}]
  watch:
    pollInterval: 100ms
