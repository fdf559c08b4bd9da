apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: cards}
spec:
  onNamespaceDelete: Delete
  dataSource: {driver: sqlite, secretRef: {name: board, namespace: kube-crisp}}
  resource:
    group: board.example.com
    version: v1
    kind: Card
    plural: cards
    scope: Namespaced
    schema:
      type: object
      properties:
        spec: {type: object, properties: {text: {type: string}}}
  queries:
    list:
      sql: select * from cards where namespace = coalesce(:namespace, namespace) order by namespace, name
    get:
      sql: select * from cards where namespace = :namespace and name = :name
    create:
      sql: |
        insert into cards
        values (:namespace, :name, :text, :uid, :labels, :annotations, :finalizers, :owners, :managers, null)
    update:
      sql: |
        update cards
        set text = :text, labels = :labels, annotations = :annotations, finalizers = :finalizers,
            owners = :owners, managers = :managers
        where namespace = :namespace and name = :name
    markDeleted:
      sql: update cards set deleted = current_timestamp where namespace = :namespace and name = :name
    delete:
      sql: delete from cards where namespace = :namespace and name = :name
  mapping:
    namespace: namespace
    name: name
    uid: uid
    labelsFrom: labels
    annotationsFrom: annotations
    finalizers: finalizers
    ownerReferences: owners
    managedFields: managers
    deletionTimestamp: deleted
    fields: [{column: text, path: spec.text}]
  watch: {pollInterval: 100ms, followerPollInterval: 500ms}
