# Every verb, and both subresources.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: fleets}
spec:
  dataSource: {driver: sqlite, secretRef: {name: shop, namespace: kube-crisp}}
  resource:
    group: shop.example.com
    version: v1
    kind: Fleet
    plural: fleets
    scope: Namespaced
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.vans, statusReplicasPath: .status.vans}
  queries:
    list: {sql: "select * from fleets"}
    create: {sql: "insert into fleets values (:namespace, :name, :tier, :vans, :running)"}
    update:
      sql: >-
        update fleets set tier = :tier, vans = :vans, running = :running
        where namespace = :namespace and name = :name
    delete: {sql: "delete from fleets where namespace = :namespace and name = :name"}
  mapping:
    namespace: namespace
    name: name
    labels: {tier: tier}
    fields:
    - {column: vans, path: spec.vans, type: integer}
    - {column: running, path: status.vans, type: integer}
---
# Read-only, with no watch.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: regions}
spec:
  dataSource: {driver: sqlite, secretRef: {name: shop, namespace: kube-crisp}}
  resource:
    group: shop.example.com
    version: v1
    kind: Region
    plural: regions
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: "select regions.name from regions left join Fleets on tier = regions.name"}
  mapping: {name: name}
  watch: {disabled: true}
---
# Created once, and then changed only through its status.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: visits}
spec:
  dataSource: {driver: sqlite, secretRef: {name: shop, namespace: kube-crisp}}
  resource:
    group: shop.example.com
    version: v1
    kind: Visit
    plural: visits
    scope: Namespaced
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
    subresources: {status: {}}
  queries:
    list: {sql: "select * from visits"}
    create: {sql: "insert into visits values (:namespace, :name, :phase)"}
    updateStatus: {sql: "update visits set phase = :phase where namespace = :namespace and name = :name"}
  mapping:
    namespace: namespace
    name: name
    fields: [{column: phase, path: status.phase}]
---
# A group with nothing to write.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: totals}
spec:
  dataSource: {driver: sqlite, secretRef: {name: shop, namespace: kube-crisp}}
  resource:
    group: books.example.com
    version: v1
    kind: Total
    plural: totals
    scope: Cluster
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: "select name from totals"}
  mapping: {name: name}
