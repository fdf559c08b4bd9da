apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: planets
spec:
  dataSource:
    driver: tsv
    secretRef: {name: sky, namespace: kube-crisp}
  resource:
    group: sky.example.com
    version: v1
    kind: Planet
    plural: planets
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: select * from planets}
  mapping:
    name: name
    fields:
      - {column: moons, path: spec.moons, type: integer}
