# The weight is at another path in each version.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: parcels}
spec:
  dataSource:
    driver: sqlite
    secretRef: {name: post, namespace: kube-crisp}
  resource:
    group: post.example.com
    version: v1
    kind: Parcel
    plural: parcels
    scope: Namespaced
    schema: &schema {type: object, x-kubernetes-preserve-unknown-fields: true}
    versions:
      - name: v2
        schema: *schema
        mapping:
          name: ref
          namespace: depot
          fields:
            - {column: grams, path: spec.weight.grams, type: integer}
            - {column: stamp, path: spec.postage.stamp}
            - {column: sender, path: spec.sender}
  queries:
    list: {sql: "select * from parcels where :namespace is null or depot = :namespace"}
    create: {sql: "insert into parcels values (:depot, :ref, :grams, :stamp, :sender)"}
    update:
      sql: >-
        update parcels set (grams, stamp, sender) = (:grams, :stamp, :sender)
        where depot = :namespace and ref = :name
    delete: {sql: "delete from parcels where depot = :namespace and ref = :name"}
    deleteCollection: {sql: "delete from parcels where depot = :namespace"}
  mapping:
    name: ref
    namespace: depot
    fields:
      - {column: grams, path: spec.grams, type: integer}
      - {column: stamp, path: spec.stamp}
      - {column: sender, path: spec.sender}
