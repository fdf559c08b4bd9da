apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: jobs}
spec:
  dataSource: {driver: sqlite, secretRef: {name: desk, namespace: kube-crisp}}
  resource:
    group: batch.example.com
    version: v1
    kind: Job
    plural: jobs
    scope: Cluster
    subresources: {status: {}}
    schema:
      type: object
      properties:
        spec:
          type: object
          required: [size]
          anyOf: [{required: [owner]}, {required: [team]}]
          properties:
            size: {type: integer, minimum: 1}
            mode: {type: string, default: safe}
            owner: {type: string}
            team: {type: string}
            settings: {type: object, properties: {colour: {type: string}}}
            steps:
              type: array
              items: {type: integer}
              x-kubernetes-validations:
                - rule: self.all(a, self.all(b, self.all(c, a + b + c > 0)))
            free: {type: object, x-kubernetes-preserve-unknown-fields: true}
          x-kubernetes-validations:
            - rule: self.mode != 'forbidden'
        status: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: select * from jobs}
    create:
      sql: |
        insert into jobs
        values (:name, :size, :mode, :owner, :team, :settings, :steps, :free, :status,
                :labels, :annotations, :finalizers, :managers, null)
    update:
      sql: |
        update jobs
        set size = :size, mode = :mode, settings = :settings, steps = :steps, free = :free,
            owner = :owner, team = :team, status = :status, labels = :labels, annotations = :annotations,
            finalizers = :finalizers, managers = :managers
        where name = :name
    markDeleted: {sql: "update jobs set deleted = datetime() where name = :name"}
    delete: {sql: "delete from jobs where name = :name"}
  mapping:
    name: name
    labelsFrom: labels
    annotationsFrom: annotations
    finalizers: finalizers
    managedFields: managers
    deletionTimestamp: deleted
    fields:
      - {column: size, path: spec.size, type: integer}
      - {column: mode, path: spec.mode}
      - {column: owner, path: spec.owner}
      - {column: team, path: spec.team}
      - {column: settings, path: spec.settings, type: json, omitEmpty: true}
      - {column: steps, path: spec.steps, type: json, omitEmpty: true}
      - {column: free, path: spec.free, type: json, omitEmpty: true}
      - {column: status, path: status, type: json, omitEmpty: true}
