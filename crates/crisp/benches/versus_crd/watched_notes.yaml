apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: notes}
spec:
  dataSource: {driver: postgres, secretRef: {name: notes, namespace: default}}
  resource:
    group: bench.example.com
    version: v1
    kind: Note
    plural: notes
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    # The sequence counts the runs of this statement.
    list: {sql: "select ref, body from notes where (select nextval('polls')) > 0"}
    get: {sql: "select ref, body from notes where ref = :name"}
    create: {sql: "insert into notes values (:ref, :body) returning ref, body"}
  mapping:
    name: ref
    fields: [{column: body, path: spec.body}]
  watch: {pollInterval: 1s}
