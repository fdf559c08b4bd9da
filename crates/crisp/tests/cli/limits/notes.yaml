# The driver, the group and the secret are filled in. No query times out within a test.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: $DRIVER}
spec:
  dataSource:
    driver: $DRIVER
    secretRef: {name: $DRIVER, namespace: default}
    maxOpenConns: 2
  resource:
    group: $DRIVER.example.com
    version: v1
    kind: Note
    plural: notes
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {timeout: 1h, sql: "select ref, body from notes order by ref"}
    get: {timeout: 1h, sql: "select ref, body from notes where ref = :name"}
    create: {timeout: 1h, sql: "insert into notes values (:ref, :body)"}
    update: {timeout: 1h, sql: "update notes set body = :body where ref = :name"}
  mapping:
    name: ref
    fields: [{column: body, path: spec, type: json}]
  watch: {pollInterval: 1h}
