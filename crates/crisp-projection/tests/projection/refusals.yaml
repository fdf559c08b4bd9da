# Each case patches the spec of tickets.yaml. `refused` gives every refusal: its field under spec,
# and a part of its message. The CRD refuses the cases marked `crd` too, and accepts all that pass.

# Shapes
- patch: {}
- patch: {dataSource: {driver: postgresql}}
  refused: {dataSource.driver: did you mean "postgres"}
  crd: true
- patch: {dataSource: {secretRef: {name: ''}}}
  refused: {dataSource.secretRef.name: empty}
  crd: true
- patch: {resource: {group: Desk, version: v1gamma1, kind: ticket, plural: Tickets, shortNames: [t, t-k]}}
  refused:
    resource.group: RFC 1123
    resource.version: v2beta1
    resource.kind: capital
    resource.plural: lower-case
    resource.shortNames[1]: lower-case
  crd: true
- patch: {resource: {version: v2alpha3, plural: ticket}}
- patch: {resource: {listKind: Ticket}}
  refused: {resource.listKind: differ}
- patch: {resource: {schema: null}}
  refused: {resource.schema: exactly one}
  crd: true
- patch: {resource: {schemaFrom: {name: a.example.com}}}
  refused: {resource.schemaFrom: not both}
  crd: true
- patch: {resource: {schema: null, schemaFrom: {name: a.example.com}}}
- patch: {queries: {get: {timeout: 1s}}}
  refused: {queries.get.sql: exactly one}
  crd: true
- patch: {queries: {list: {sql: " \n"}, create: {statements: [x, ' ']}}}
  refused: {queries.list.sql: empty, 'queries.create.statements[1]': empty}
- patch: {queries: {create: {sql: x, statements: [x]}}}
  refused: {queries.create.statements: not both}
  crd: true
- patch: {mapping: {nameColumns: [a, b]}}
  refused: {mapping.nameColumns: not both}
  crd: true
- patch: {mapping: {name: '', nameColumns: [a, b], uid: ''}}
- patch: {resource: {versions: [{name: v1, schemaFrom: {name: a}}]}}
  refused: {'resource.versions[0].name': twice}
  crd: true
- patch: {resource: {versions: [{name: v2}]}}
  refused: {'resource.versions[0].schema': exactly one}
  crd: true

# Groups
- {patch: {resource: {group: apps}}, refused: {resource.group: reserved}, crd: true}
- {patch: {resource: {group: crisp.kubecrisp.io}}, refused: {resource.group: reserved}, crd: true}
- {patch: {resource: {group: k8s.io}}, refused: {resource.group: reserved}, crd: true}
- {patch: {resource: {group: a.kubernetes.io}}, refused: {resource.group: reserved}, crd: true}
- patch: {resource: {group: cluster.x-k8s.io}}

# Paths in the resource
- patch: {resource: {additionalPrinterColumns: [{name: '', type: strng, format: x, jsonPath: spec.a}]}}
  refused:
    resource.additionalPrinterColumns[0].name: empty
    resource.additionalPrinterColumns[0].type: did you mean "string"
    resource.additionalPrinterColumns[0].format: date-time
    resource.additionalPrinterColumns[0].jsonPath: dot
  crd: true
- patch: {resource: {additionalPrinterColumns: [{name: A, type: date, jsonPath: '.a[0'}]}}
  refused: {'resource.additionalPrinterColumns[0].jsonPath': invalid value}
- patch: {resource: {selectableFields: [{jsonPath: ''}], subresources: {scale: {specReplicasPath: '', statusReplicasPath: a}}}}
  refused:
    resource.selectableFields[0].jsonPath: dot
    resource.subresources.scale.specReplicasPath: dot
    resource.subresources.scale.statusReplicasPath: dot
  crd: true
- patch: {resource: {subresources: {scale: {specReplicasPath: .status.a, statusReplicasPath: .status, labelSelectorPath: .a.b}}}}
  refused:
    resource.subresources.scale.specReplicasPath: under .spec
    resource.subresources.scale.statusReplicasPath: under .status
    resource.subresources.scale.labelSelectorPath: either
- patch:
    resource:
      schema: {properties: {status: {type: object, properties: {load: {type: number}, phase: {type: string}}}}}
      selectableFields:
      - {jsonPath: .status.phase}
      - {jsonPath: status.phase}
      - {jsonPath: .status.load}
      - {jsonPath: .status.none}
      - {jsonPath: .metadata.name}
      - {jsonPath: '.spec.tags[0]'}
      - {jsonPath: .spec.undeclared}
  refused:
    resource.selectableFields[1].jsonPath: twice
    resource.selectableFields[2].jsonPath: string, boolean or integer
    resource.selectableFields[3].jsonPath: valid field
    resource.selectableFields[4].jsonPath: metadata
    resource.selectableFields[5].jsonPath: array notation
- patch: {resource: {schema: {properties: {a: {type: string, maxLenght: 1}, b: {type: array}}}}}
  refused:
    resource.schema.properties.a.maxLenght: did you mean "maxLength"
    resource.schema.properties.b.items: must be specified
- patch: {resource: {schema: {x-kubernetes-validations: [{rule: self.kind == 1}]}}}
  refused: {'resource.schema.x-kubernetes-validations[0].rule': '<input>:1:11'}
- patch: {resource: {versions: [{name: v2, schema: {type: object, nullable: true, x-kubernetes-preserve-unknown-fields: true}}]}}
  refused: {'resource.versions[0].schema.nullable': at the root}
- patch: {resource: {schema: {minProperties: 1}}}
- patch: {resource: {schema: {minProperties: 1}, subresources: {status: {}}}}
  refused: {resource.schema.minProperties: status subresource}

# The mapping
- {patch: {resource: {scope: Namespaced}}, refused: {mapping.namespace: required}, crd: true}
- {patch: {mapping: {namespace: team}}, refused: {mapping.namespace: not allowed}, crd: true}
- patch: {resource: {scope: Namespaced}, mapping: {namespace: namespace, name: name}}
- patch: {mapping: {name: null, nameColumns: [a, ''], nameSeparator: _}}
  refused: {'mapping.nameColumns[1]': empty, mapping.nameSeparator: cannot be part}
- patch: {mapping: {labels: {a b: c, Example.com/a: c}, annotations: {/a: c, Example.com/a: c}}}
  refused: {mapping.labels.a b: name part, mapping.labels.Example.com/a: prefix part, mapping.annotations./a: prefix part}
- patch: {mapping: {uid: user, labels: {a: label_a}}, resource: {selectableFields: [{jsonPath: .a, column: name}]}}
  refused: {mapping.uid: reserved, mapping.labels.a: reserved, 'resource.selectableFields[0].column': reserved}
- patch: {mapping: {finalizers: f}, queries: {update: {sql: x}}}
  refused: {mapping.finalizers: mapping.deletionTimestamp and queries.markDeleted}
  crd: true
- patch: {mapping: {finalizers: f, deletionTimestamp: d}, queries: {update: {sql: x}, markDeleted: {sql: x}}}

# Field paths
- patch: {mapping: {fields: [{column: a, path: .spec.a}, {column: a, path: metadata.x}, {column: a, path: 'spec.a[0]'}, {column: a, path: spec.kind}]}}
  refused: {'mapping.fields[0].path': empty segment, 'mapping.fields[1].path': under metadata, 'mapping.fields[2].path': index}
- patch:
    resource:
      schema:
        x-kubernetes-preserve-unknown-fields: null
        properties:
          spec:
            type: object
            properties:
              topic: {type: string}
              map: {type: object, additionalProperties: {type: string}}
              open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {closed: {type: object}}}
    mapping:
      fields:
      - {column: a, path: spec.topic}
      - {column: a, path: spec.topics}
      - {column: a, path: spec.topic.deeper}
      - {column: a, path: spec.map.any}
      - {column: a, path: spec.map, type: json}
      - {column: a, path: spec.open.any.depth}
      - {column: a, path: spec.open.closed.key}
      - {column: a, path: spec.open.closed, type: json}
  refused:
    mapping.fields[1].path: did you mean "topic"
    mapping.fields[2].path: no property "deeper"
    mapping.fields[6].path: no property "key"
    mapping.fields[7].path: prune every key
- patch: {resource: {versions: [{name: v2, schema: {type: object}}, {name: v3, served: false, schema: {type: object}}]}}
  refused: {'mapping.fields[0].path': schema of v2}

# Binds
- patch: {queries: {list: {sql: 'select :namspace, :namspace, '':quoted'', 1::int -- :comment'}}}
  refused: {queries.list.sql: 'did you mean :namespace?'}
- patch: {watch: {query: {sql: 'select :snice'}}, mapping: {resourceVersion: rv}}
  refused: {watch.query.sql: 'did you mean :since?'}
- patch:
    resource: {selectableFields: [{jsonPath: .spec.topic, column: topic}]}
    mapping: {labels: {tier: tier}}
    queries:
      list:
        sql: select :ref, :topic, :topic_not, :label_tier, :label_tier_not, :label_tier_in, :user, :extra
        parameters: [{name: extra, from: Value, value: '7', type: integer}]
      create: {sql: 'insert :ref, :topic, :tier, :name, :namespace, :resourceVersion'}
- patch: {queries: {get: {sql: 'select :topic'}}}
  refused: {queries.get.sql: selectableFields}
- patch: {mapping: {labels: {tier: tier}}, queries: {delete: {sql: 'delete :label_tier'}}}
  refused: {queries.delete.sql: only in reads}
- patch: {queries: {deleteCollection: {sql: 'delete :topic, :labelSelector'}}}
  refused: {queries.deleteCollection.sql: no object}
- patch: {queries: {create: {statements: [x, 'insert :topci']}}}
  refused: {'queries.create.statements[1]': 'did you mean :topic?'}
- patch:
    resource: {conversion: None, versions: [{name: v2, schemaFrom: {name: a}, mapping: {name: ref}}]}
    queries: {create: {sql: 'insert :ref, :topic'}}
  refused: {queries.create.sql: every served version}
- patch: {queries: {create: {sql: x, parameters: [{name: ':a', from: Field}, {name: b, from: Value, value: x, type: integer}]}}}
  refused:
    queries.create.parameters[0].name: no colon
    queries.create.parameters[0].path: empty segment
    queries.create.parameters[1].value: not of type integer

# Statements
- patch: {queries: {count: {statements: [x]}}}
  refused: {queries.count.statements: only a write}
  crd: true
- patch: {queries: {create: {statements: [x returning a, x 'returning', x returning a]}}}
  refused: {'queries.create.statements[0]': RETURNING}
- patch: {mapping: {name: null, nameColumns: [a, b]}, queries: {list: {sql: 'select :after'}}}
  refused: {queries.list.keysetColumn: nameColumns}
- patch: {mapping: {name: null, nameColumns: [a, b]}, queries: {list: {sql: 'select :after', keysetColumn: id}}}

# Watch
- {patch: {watch: {query: {sql: x}}}, refused: {watch.query: mapping.resourceVersion}, crd: true}
- {patch: {watch: {deletedQuery: {sql: x}}}, refused: {watch.deletedQuery: watch.query}, crd: true}
- patch: {watch: {query: {sql: x}}, mapping: {resourceVersion: rv}, queries: {update: {sql: 'set rv = :rv'}, delete: {sql: 'x :rv'}}}
  refused: {queries.update.sql: would miss}
- patch: {mapping: {resourceVersion: rv}, queries: {update: {sql: 'set rv = :rv'}}}
- patch: {watch: {query: {sql: x}, fullResyncInterval: 0s}, mapping: {resourceVersion: rv}}
  refused: {watch.fullResyncInterval: deletions}
  crd: true
- patch: {watch: {query: {sql: x}, deletedQuery: {sql: x}, fullResyncInterval: '0', notify: {channel: c}}, mapping: {resourceVersion: rv}}
- {patch: {watch: {disabled: true, notify: {channel: c}}}, refused: {watch.notify: disabled}, crd: true}
- {patch: {watch: {notify: {channel: a-b}}}, refused: {watch.notify.channel: underscores}, crd: true}
- {patch: {dataSource: {driver: cockroach}, watch: {notify: {channel: c}}}, refused: {watch.notify: or use postgres}, crd: true}

# What a driver supports
- patch: {dataSource: {statementTimeout: true, auth: {provider: token-file}, sessionVariables: [{name: app.user, from: RequestUser}]}}
- {patch: {dataSource: {driver: mysql, statementTimeout: true}}, refused: {dataSource.statementTimeout: mysql}, crd: true}
- {patch: {dataSource: {driver: sqlite, auth: {provider: token-file}}}, refused: {dataSource.auth: sqlite}, crd: true}
- patch: {dataSource: {driver: sqlite, sessionVariables: [{name: a, from: Value}]}}
  refused: {dataSource.sessionVariables: sqlite}
  crd: true
- patch: {dataSource: {auth: {provider: tokenfile}}}
  refused: {dataSource.auth.provider: did you mean "token-file"}
  crd: true
- patch: {dataSource: {sessionVariables: [{name: 'a;b', from: Field}]}}
  refused: {'dataSource.sessionVariables[0].name': identifiers, 'dataSource.sessionVariables[0].from': Field}
  crd: true

# Versions
- patch: {resource: {versions: [{name: v2, schemaFrom: {name: a}, mapping: {name: ref, fields: [{column: topic, path: spec.title}]}}]}}
- patch: {resource: {versions: [{name: v2, schemaFrom: {name: a}, mapping: {name: ref, fields: [{column: topic, path: a, type: json}]}}]}}
  refused: {'resource.versions[0].mapping': adds "topic" as a field of type json}
- patch: {resource: {conversion: None, versions: [{name: v2, schemaFrom: {name: a}, mapping: {name: limit}}]}}
  refused: {'resource.versions[0].mapping.name': reserved}

# Additions to a mapping
- patch: {resource: {scope: Namespaced}, mapping: {namespace: t, namespacePrefix: t-, nameEncoding: Reversible, columnTypes: {ref: bytes}}}
- {patch: {mapping: {namespacePrefix: t-}}, refused: {mapping.namespacePrefix: needs a column}}
- {patch: {mapping: {columnTypes: {topic: date}}}, refused: {mapping.columnTypes.topic: type of its own}}

# Tables
- patch: {queries: null, mapping: null, resource: {schema: null}, table: {name: t}, watch: {maxObjects: 5}}
- patch:
    queries: null
    mapping: null
    resource: {scope: Namespaced}
    table: {name: s.t, namespaceColumn: n1, columns: [a, {column: b, field: c}], writable: [status], references: {a: {kind: A}}}
- patch: {queries: null, mapping: null}
  refused: {queries.list.sql: spec.table, mapping.name: spec.table}
  crd: true
- {patch: {table: {name: t}}, refused: {queries: --expand, mapping: --expand}, crd: true}
- patch: {queries: null, mapping: null, resource: {scope: Namespaced}, table: {name: t, writable: true}}
  refused: {table.namespaceColumn: required}
  crd: true
- patch: {queries: null, mapping: null, resource: {scope: Namespaced}, table: {name: t, namespaceColumn: a, namespacePrefix: T_}}
  refused: {table.namespacePrefix: no namespace can start}
- patch: {queries: null, mapping: null, table: {name: t, columns: [a, {column: a, field: x.y}], labels: {a b: a}, references: {a: {kind: a}}}}
  refused: {'table.columns[1]': twice, 'table.columns[1].field': one field, table.references.a.kind: capital, table.labels.a b: alphanumeric}
- {patch: {dataSource: {driver: cockroach}, queries: null, mapping: null, table: {name: t, journal: true}, watch: {retention: 2h}}, refused: {table.journal: postgres}}
- {patch: {watch: {retention: 2h, maxObjects: 5}}, refused: {watch.retention: table.journal, watch.maxObjects: spec.table}}
