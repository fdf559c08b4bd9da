apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: notes}
spec:
  dataSource:
    driver: postgres
    secretRef: {name: notes, namespace: kube-crisp}
    maxConcurrentQueries: 5
  cacheTTL: 1h
  resource:
    group: notes.example.com
    version: v1
    kind: Note
    plural: notes
    scope: Namespaced
    schema:
      type: object
      properties:
        spec:
          type: object
          properties:
            topic: {type: string, pattern: "^[a-z]+$"}
  queries:
    # It ignores :namespace, so a list has rows to withhold.
    list: {sql: "select * from notes order by ref"}
    get: {sql: "select * from notes where team = :namespace and ref = :name"}
    create:
      timeout: 1m
      sql: |
        insert into notes (team, ref, topic)
        values (:team, :ref, :topic)
    update: {sql: "update notes set topic = :topic where team = :namespace and ref = :name"}
    delete: {sql: "delete from notes where team = :namespace and ref = :name"}
  mapping:
    namespace: team
    name: ref
    resourceVersion: version
    fields: [{column: topic, path: spec.topic}]
  watch:
    pollInterval: 100ms
    fullResyncInterval: 300ms
    notify: {channel: notes}
    query: {sql: "select * from notes where version > coalesce(:since, 0 * version) order by version"}
    deletedQuery: {sql: "select * from gone where version > :since order by version"}
