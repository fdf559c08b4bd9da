# SQL that all three databases take. No statement is guarded by :resourceVersion.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: incremental}
spec:
  dataSource: {secretRef: {name: ledger, namespace: default}}
  resource:
    group: incremental.example.com
    version: v1
    kind: Entry
    plural: entries
    scope: Namespaced
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list:
      sql: |
        select * from entries
        where team = coalesce(:namespace, team) and ref > coalesce(:after, '')
        order by ref limit :limit
    get:
      sql: select * from entries where team = :namespace and ref = :name
    create:
      sql: |
        insert into entries (team, ref, uid, tier, writer, trace)
        values (:team, :ref, :uid, :tier, :writer, :trace)
    update:
      sql: |
        update entries set tier = :tier, writer = :writer, trace = :trace
        where team = :namespace and ref = :name
    delete:
      sql: delete from entries where team = :namespace and ref = :name
  mapping:
    namespace: team
    name: ref
    uid: uid
    resourceVersion: version
    labels: {tier: tier}
    fields:
      - {column: writer, path: spec.writer}
      - {column: trace, path: spec.trace, type: json}
  watch:
    pollInterval: 100ms
    # A full poll would mend what the incremental ones miss, and so hide it.
    fullResyncInterval: 0s
    query:
      sql: select * from entries where version > coalesce(:since, 0 * version) order by version
    deletedQuery:
      sql: select * from revisions where verb = 'delete' and version > :since order by version
