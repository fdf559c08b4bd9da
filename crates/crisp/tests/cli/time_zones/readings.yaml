apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: readings}
spec:
  dataSource: {driver: DRIVER, secretRef: {name: lab, namespace: kube-crisp}}
  resource:
    group: lab.example.com
    version: v1
    kind: Reading
    plural: readings
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: "select * from readings"}
    update:
      sql: |
        update readings set note = :note, serial = :serial, amount = :amount, taken = :taken
        where ref = :name
  mapping:
    name: ref
    fields:
      - {column: note, path: spec.note}
      - {column: serial, path: spec.serial, type: integer}
      - {column: amount, path: spec.amount, type: number}
      - {column: taken, path: spec.taken, type: timestamp}
