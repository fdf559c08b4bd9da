# Projections with every kind of schema that the API server publishes in a way of its own.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: gadgets}
spec:
  dataSource:
    driver: sqlite
    secretRef: {name: desk, namespace: kube-crisp}
  resource:
    group: tool-shed.example.com
    version: v1beta1
    kind: Gadget
    listKind: GadgetCollection
    plural: gadgets
    singular: gizmo
    shortNames: [gd, gz]
    categories: [all, tools]
    scope: Namespaced
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    selectableFields: [{jsonPath: .spec.topic}]
    schema:
      type: object
      description: A gadget.
      required: [spec]
      properties:
        metadata:
          type: object
          properties:
            name: {type: string, maxLength: 20}
        spec:
          type: object
          required: [topic, maybe, counts]
          x-kubernetes-validations: [{rule: "self.topic != 'x'", message: not x}]
          properties:
            topic: {type: string, title: Topic, pattern: "^[a-z]+$", minLength: 1, example: lamp}
            replicas: {type: integer, format: int32, minimum: 0, maximum: 9, exclusiveMaximum: true, default: 1}
            ratio: {type: number, multipleOf: 0.5, exclusiveMinimum: false}
            colour: {type: string, enum: [red, green], format: colour}
            since: {type: string, format: date-time, externalDocs: {url: "https://example.com"}}
            maybe: {type: string, nullable: true}
            maybeObject: {type: object, nullable: true, properties: {a: {type: string}}}
            maybeList: {type: array, nullable: true, items: {type: string}}
            port: {x-kubernetes-int-or-string: true}
            spelledPort:
              x-kubernetes-int-or-string: true
              anyOf: [{type: integer}, {type: string}]
            narrowPort:
              x-kubernetes-int-or-string: true
              anyOf: [{pattern: "^a"}, {minimum: 3}]
            anything: {x-kubernetes-preserve-unknown-fields: true}
            open:
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties: {known: {type: string}}
            openList: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: string}}
            counts:
              type: object
              x-kubernetes-map-type: atomic
              additionalProperties: {type: integer, nullable: true}
            loose: {type: object, additionalProperties: true}
            either:
              type: object
              properties: {a: {type: string}, b: {type: string}, nullable: {type: boolean}}
              oneOf: [{required: [a]}, {required: [b]}]
              allOf: [{minProperties: 1}]
              not: {required: [nullable]}
            parts:
              type: array
              maxItems: 5
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys: [id]
              items:
                type: object
                required: [id]
                properties: {id: {type: string}, size: {x-kubernetes-int-or-string: true}}
            template:
              type: object
              x-kubernetes-embedded-resource: true
              properties: {spec: {type: object}}
            anyObject:
              type: object
              x-kubernetes-embedded-resource: true
              x-kubernetes-preserve-unknown-fields: true
        status:
          type: object
          properties: {replicas: {type: integer}}
    versions:
      - name: v2alpha1
        schema: &open
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {topic: {type: string}}}}
      - {name: v1, schema: *open}
      - {name: v3, served: false, schema: *open}
  queries:
    list: {sql: "select ref, topic, 'default' as ns, 1 as replicas from tickets order by ref"}
    create: {sql: "insert into tickets values (:name, :topic)"}
    update: {sql: "update tickets set topic = :topic where ref = :name"}
    delete: {sql: "delete from tickets where ref = :name"}
  mapping:
    name: ref
    namespace: ns
    fields:
      - {column: topic, path: spec.topic}
      - {column: replicas, path: spec.replicas, type: integer}
---
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: benches}
spec:
  dataSource:
    driver: sqlite
    secretRef: {name: desk, namespace: kube-crisp}
  resource:
    group: tool-shed.example.com
    version: v1
    kind: WorkBench
    plural: benches
    scope: Cluster
    schema:
      type: object
      properties:
        kind: {type: string}
        spec: {type: object, properties: {topic: {type: string}}}
  queries:
    list: {sql: "select ref, topic from tickets order by ref"}
    create: {sql: "insert into tickets values (:name, :topic)"}
    update: {sql: "update tickets set topic = :topic where ref = :name"}
    delete: {sql: "delete from tickets where ref = :name"}
  mapping:
    name: ref
    fields: [{column: topic, path: spec.topic}]
