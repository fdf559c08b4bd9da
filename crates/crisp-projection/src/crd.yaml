# crd.rs adds the enum of drivers, and the rules on which driver has which feature.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: customresourceprojections.crisp.kubecrisp.io
spec:
  group: crisp.kubecrisp.io
  scope: Cluster
  names:
    kind: CustomResourceProjection
    listKind: CustomResourceProjectionList
    plural: customresourceprojections
    singular: customresourceprojection
    shortNames: [crp, crps]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Resource, type: string, jsonPath: .spec.resource.plural}
    - {name: Group, type: string, jsonPath: .spec.resource.group}
    - {name: Driver, type: string, jsonPath: .spec.dataSource.driver}
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: Serves the rows of a SQL database as one Kubernetes kind.
        type: object
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: The database, the kind, and the table or the SQL and mapping that join them.
            type: object
            required: [dataSource, resource]
            x-kubernetes-validations:
            - rule: has(self.table) != has(self.queries) && has(self.table) != has(self.mapping)
              message: set either table, or both queries and mapping
            - rule: has(self.table) || has(self.resource.schema) || has(self.resource.schemaFrom)
              message: set exactly one of schema and schemaFrom
              fieldPath: .resource
            - rule: >-
                !has(self.mapping) || (self.resource.scope == 'Namespaced') ==
                (has(self.mapping.__namespace__) && self.mapping.__namespace__ != '')
              message: is required when the scope is Namespaced, and not allowed when it is Cluster
              fieldPath: .mapping.namespace
            - rule: >-
                !has(self.table) || (self.resource.scope == 'Namespaced') ==
                (has(self.table.namespaceColumn) && self.table.namespaceColumn != '')
              message: is required when the scope is Namespaced, and not allowed when it is Cluster
              fieldPath: .table.namespaceColumn
            - rule: >-
                !has(self.mapping) || !has(self.queries) || !has(self.mapping.finalizers) || self.mapping.finalizers == '' ||
                has(self.mapping.deletionTimestamp) && has(self.queries.markDeleted) && has(self.queries.update)
              message: finalizers also need mapping.deletionTimestamp, queries.markDeleted and queries.update
              fieldPath: .mapping.finalizers
            - rule: '!has(self.watch) || !has(self.watch.query) || has(self.mapping) && has(self.mapping.resourceVersion)'
              message: needs mapping.resourceVersion
              fieldPath: .watch.query
            properties:
              dataSource:
                description: Which database to use, and how to connect to it.
                type: object
                required: [driver, secretRef]
                properties:
                  driver:
                    description: The kind of database.
                    type: string
                  secretRef: &secretRef
                    description: The Secret that holds the connection string (DSN).
                    type: object
                    required: [name, namespace]
                    properties:
                      name: {description: The Secret's name., type: string, minLength: 1}
                      namespace: {description: The Secret's namespace., type: string, minLength: 1}
                  dsnKey:
                    description: The key of the DSN in that Secret.
                    type: string
                    default: dsn
                  readSecretRef:
                    <<: *secretRef
                    description: The Secret that holds the DSN of a read replica.
                  readDsnKey:
                    description: The key of the DSN in the replica's Secret. Defaults to dsnKey.
                    type: string
                  auth:
                    description: Obtains a password for each new connection. Needs verified TLS.
                    type: object
                    required: [provider]
                    properties:
                      provider: {description: The name of a credential provider., type: string, minLength: 1}
                      options:
                        description: The provider's settings.
                        type: object
                        additionalProperties: {type: string}
                  maxOpenConns:
                    description: The pool's size. The server's --max-open-conns-per-datasource is its default and its cap.
                    type: integer
                    format: int32
                  maxIdleConns:
                    description: How many idle connections are kept. Defaults to the pool's size.
                    type: integer
                    format: int32
                  connMaxLifetime: &duration
                    description: The age at which a connection is replaced. Defaults to 30m.
                    type: string
                    pattern: '^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$'
                  connMaxIdleTime:
                    <<: *duration
                    description: How long a connection may be idle before it is closed. No limit by default.
                  keepAliveInterval:
                    <<: *duration
                    description: How often idle connections are pinged. 0s turns that off.
                    default: 30s
                  preparedStatements:
                    description: Keeps statements prepared on each connection. Turn it off behind a pooler in transaction mode.
                    type: boolean
                    default: true
                  statementTimeout:
                    description: Has the database itself enforce each query's timeout as well.
                    type: boolean
                    default: false
                  maxConcurrentQueries:
                    description: The most queries that this projection runs at once. Defaults to the pool's size; 0 is no limit.
                    type: integer
                    format: int32
                  sessionVariables:
                    description: Settings made before every query, as row-level security needs them.
                    type: array
                    items:
                      type: object
                      required: [name, from]
                      properties:
                        name:
                          description: Identifiers joined by dots, such as app.tenant.
                          type: string
                          pattern: '^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$'
                        from:
                          description: Where the value comes from.
                          type: string
                          enum: [Value, RequestNamespace, RequestName, RequestUser, RequestUserUID,
                                 RequestUserGroups, RequestUserExtra]
                        value: {description: 'The constant, if from is Value.', type: string}
              table:
                description: A table or view to serve. The schema, the mapping and the queries are derived from it.
                type: object
                required: [name]
                properties:
                  name: {description: 'The table or view, as name or schema.name.', type: string, minLength: 1}
                  keyColumns:
                    description: The columns that name a row. Defaults to the primary key, less the namespace column.
                    type: array
                    items: {type: string, minLength: 1}
                  namespaceColumn: {description: The column of metadata.namespace., type: string}
                  namespacePrefix: {description: What a namespace has before the column's value., type: string}
                  columns:
                    description: The columns to expose. Defaults to all. Others are never read or written.
                    type: array
                    items:
                      description: A column's name, or {column, field} to choose the field's name.
                      x-kubernetes-preserve-unknown-fields: true
                  statusColumns:
                    description: The columns that are served under status. Defaults to the generated ones.
                    type: array
                    items: {type: string, minLength: 1}
                  labels:
                    description: For each label key, the column of its value.
                    type: object
                    additionalProperties: {type: string, minLength: 1}
                  references:
                    description: For each column that holds the key of another object, that object's kind.
                    type: object
                    additionalProperties:
                      type: object
                      required: [kind]
                      properties:
                        kind: {description: The kind that the column refers to., type: string, minLength: 1}
                  createdColumn: {description: 'Set on create, and served as metadata.creationTimestamp.', type: string}
                  updatedColumn: {description: Set to the present on every write., type: string}
                  lockColumn: {description: A counter that every update raises by one., type: string}
                  writable:
                    description: true, or a list from create, update, status, metadata and delete. Read-only by default.
                    x-kubernetes-preserve-unknown-fields: true
                  stableUid: {description: Derives the uid from the key alone., type: boolean, default: false}
                  journal:
                    description: Keeps changes and metadata in tables beside this one.
                    type: boolean
                    default: false
              mapping: &mapping
                description: Which column fills which part of an object.
                type: object
                x-kubernetes-validations:
                - rule: (has(self.name) && self.name != '') != (has(self.nameColumns) && size(self.nameColumns) > 0)
                  message: set exactly one of name and nameColumns
                properties:
                  name: {description: The column of metadata.name., type: string}
                  nameColumns:
                    description: The columns that, joined, make metadata.name.
                    type: array
                    items: {type: string, minLength: 1}
                  nameSeparator: {description: What joins nameColumns., type: string, default: '-'}
                  nameEncoding:
                    description: Reversible gives a name to a key that is no valid one, and joins nameColumns by dots.
                    type: string
                    enum: [Plain, Reversible]
                    default: Plain
                  namespace: {description: The column of metadata.namespace., type: string}
                  namespacePrefix: {description: What a namespace has before the column's value., type: string}
                  columnTypes:
                    description: The types of the columns behind the name, the namespace and labels. The default is string.
                    type: object
                    additionalProperties:
                      type: string
                      enum: &valueTypes [string, integer, number, boolean, timestamp, date, bytes, json]
                  stableUid: {description: Leaves the time of creation out of a derived uid., type: boolean, default: false}
                  uid: {description: The column of metadata.uid. Without one the uid is derived., type: string}
                  resourceVersion: {description: A column that changes with every change to the row., type: string}
                  creationTimestamp: {description: The column of metadata.creationTimestamp., type: string}
                  deletionTimestamp: {description: The column of metadata.deletionTimestamp., type: string}
                  generation: {description: The column of metadata.generation., type: string}
                  finalizers: {description: A column with metadata.finalizers as a JSON array., type: string}
                  ownerReferences: {description: A column with metadata.ownerReferences as a JSON array., type: string}
                  managedFields: {description: A column with metadata.managedFields as a JSON array., type: string}
                  labels:
                    description: For each label key, the column of its value.
                    type: object
                    additionalProperties: {type: string, minLength: 1}
                  annotations:
                    description: For each annotation key, the column of its value.
                    type: object
                    additionalProperties: {type: string, minLength: 1}
                  labelsFrom: {description: A column with the other labels as a JSON object., type: string}
                  annotationsFrom: {description: A column with the other annotations as a JSON object., type: string}
                  fields:
                    description: The columns that become the object's own fields.
                    type: array
                    items:
                      type: object
                      required: [column, path]
                      properties:
                        column: {description: The name of the column in the result., type: string, minLength: 1}
                        path: {description: 'Field names joined by dots, such as spec.title.', type: string, minLength: 1}
                        type: &valueType
                          description: The type that the value is converted to.
                          type: string
                          enum: *valueTypes
                          default: string
                        omitEmpty:
                          description: Leaves the field out, rather than null, when the column is NULL.
                          type: boolean
                          default: false
                        array:
                          description: The column is an SQL array, and type is that of its items.
                          type: boolean
                          default: false
                        reference:
                          description: The field is the reversible name of the object whose key the column holds.
                          type: boolean
                          default: false
                  lenient:
                    description: Shows a value that is not of its field's type as text, rather than losing its row.
                    type: boolean
                    default: false
                  onUnmappableRow:
                    description: Whether a list skips a row that cannot become an object, with a warning, or fails.
                    type: string
                    enum: [Skip, Fail]
                    default: Skip
              resource:
                description: The kind that clients see.
                type: object
                required: [group, version, kind, plural, scope]
                x-kubernetes-validations:
                - rule: '!has(self.schema) || !has(self.schemaFrom)'
                  message: set exactly one of schema and schemaFrom
                - rule: '!has(self.versions) || !self.versions.exists(v, v.name == self.version)'
                  message: may not declare the main version again
                  fieldPath: .versions
                properties:
                  group:
                    description: The API group, under a domain of your own.
                    type: string
                    maxLength: 253
                    pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                    x-kubernetes-validations:
                    - rule: >-
                        !(self in ['apps', 'batch', 'autoscaling', 'policy', 'extensions', 'crisp.kubecrisp.io',
                        'k8s.io', 'kubernetes.io']) && !self.endsWith('.k8s.io') && !self.endsWith('.kubernetes.io')
                      message: this group is reserved
                  version: &version
                    description: An API version, such as v1 or v2beta1.
                    type: string
                    maxLength: 63
                    pattern: '^v[0-9]+((alpha|beta)[0-9]+)?$'
                  kind: &kind
                    description: The kind, such as OrderLine.
                    type: string
                    maxLength: 63
                    pattern: '^[A-Z][A-Za-z0-9]*$'
                  listKind:
                    <<: *kind
                    description: The kind of a list. Defaults to the kind followed by List.
                  plural: &resourceName
                    description: The resource's name in URLs and RBAC rules.
                    type: string
                    maxLength: 63
                    pattern: '^[a-z][a-z0-9]*$'
                  singular:
                    <<: *resourceName
                    description: Defaults to the kind in lower case.
                  shortNames:
                    description: Abbreviations for kubectl.
                    type: array
                    items:
                      <<: *resourceName
                      description: One abbreviation.
                  categories:
                    description: The kubectl categories, such as all, that the kind belongs to.
                    type: array
                    items: {type: string}
                  scope:
                    description: Whether objects live in namespaces.
                    type: string
                    enum: [Namespaced, Cluster]
                  schema: &schema
                    description: The objects' OpenAPI v3 schema, as in a CRD.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  schemaFrom: &schemaFrom
                    description: A CRD whose schema is used instead.
                    type: object
                    required: [name]
                    properties:
                      name: {description: The CRD's name., type: string, minLength: 1}
                      version: {description: Defaults to the CRD's storage version., type: string}
                  additionalPrinterColumns: &printerColumns
                    description: The columns that kubectl get prints after the name.
                    type: array
                    items:
                      type: object
                      required: [name, type, jsonPath]
                      properties:
                        name: {description: The heading., type: string, minLength: 1}
                        type:
                          description: The type of the cells.
                          type: string
                          enum: [integer, number, string, boolean, date]
                        jsonPath: {description: 'Where the value is, such as .spec.title.', type: string, pattern: '^\.'}
                        format: {description: An OpenAPI format for the type., type: string}
                        description: {description: What the column shows., type: string}
                        priority: {description: 'Above 0, the column is shown only by -o wide.', type: integer, format: int32}
                  selectableFields:
                    description: The fields that a field selector may test, besides name and namespace.
                    type: array
                    items:
                      type: object
                      required: [jsonPath]
                      properties:
                        jsonPath: {description: 'The field, such as .spec.topic.', type: string, minLength: 1}
                        column: {description: The name under which reads can bind the selected value., type: string}
                  subresources:
                    description: The subresources to serve.
                    type: object
                    properties:
                      status:
                        description: Serves /status, if present.
                        type: object
                      scale:
                        description: Serves /scale, if present.
                        type: object
                        required: [specReplicasPath, statusReplicasPath]
                        properties:
                          specReplicasPath: {description: The field of the wanted count., type: string, pattern: '^\.'}
                          statusReplicasPath: {description: The field of the actual count., type: string, pattern: '^\.'}
                          labelSelectorPath: {description: The field of the label selector., type: string, pattern: '^(\.|$)'}
                  conversion:
                    description: RoundTrip makes every served version map the same columns in the same way; None does not.
                    type: string
                    enum: [RoundTrip, None]
                    default: RoundTrip
                  versions:
                    description: Further versions over the same rows.
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    items:
                      type: object
                      required: [name]
                      x-kubernetes-validations:
                      - rule: has(self.schema) != has(self.schemaFrom)
                        message: set exactly one of schema and schemaFrom
                      properties:
                        name: *version
                        served: {description: Whether the version is served., type: boolean, default: true}
                        schema: *schema
                        schemaFrom: *schemaFrom
                        mapping:
                          <<: *mapping
                          description: Replaces the main mapping, as a whole, for this version.
                        additionalPrinterColumns: *printerColumns
              queries:
                description: The SQL behind each verb. A verb that has no query is not served.
                type: object
                required: [list]
                properties:
                  create: &write
                    description: Inserts an object.
                    type: object
                    x-kubernetes-validations:
                    - rule: (has(self.sql) && self.sql != '') != (has(self.statements) && size(self.statements) > 0)
                      message: set exactly one of sql and statements
                    properties:
                      sql: {description: 'One statement, with parameters written as :name.', type: string}
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        type: array
                        items: {type: string, minLength: 1}
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        type: array
                        items:
                          type: object
                          required: [name, from]
                          properties:
                            name:
                              description: The name, without the colon.
                              type: string
                              pattern: '^[A-Za-z_][A-Za-z0-9_]*$'
                            from:
                              description: Where the value comes from.
                              type: string
                              enum: [Value, RequestNamespace, RequestName, RequestUser, RequestUserUID,
                                     RequestUserGroups, RequestUserExtra, LabelSelector, Field]
                            value: {description: 'The constant, if from is Value.', type: string}
                            path: {description: 'The field of the written object, if from is Field.', type: string}
                            type: *valueType
                      timeout:
                        <<: *duration
                        description: How long the query may take.
                        default: 10s
                      maxRows:
                        description: A read with more rows fails; it is never cut short.
                        type: integer
                        format: int32
                        default: 5000
                      maxBytes:
                        description: A read with more data fails. Defaults to 64Mi.
                        x-kubernetes-int-or-string: true
                        anyOf: [{type: integer}, {type: string}]
                        pattern: '^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$'
                      keysetColumn:
                        description: For list, the column whose last value is bound to :after. Defaults to mapping.name.
                        type: string
                      resultFormat:
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        type: string
                        enum: [Rows, JSONArray]
                        default: Rows
                  update:
                    <<: *write
                    description: Stores a changed object, for update and patch.
                  updateStatus:
                    <<: *write
                    description: Stores a changed status. Defaults to update.
                  delete:
                    <<: *write
                    description: Removes one object.
                  markDeleted:
                    <<: *write
                    description: Sets the deletion timestamp of an object that finalizers hold.
                  deleteCollection:
                    <<: *write
                    description: Removes many objects with one statement.
                  list: &read
                    <<: *write
                    description: Reads a collection.
                    x-kubernetes-validations:
                    - rule: has(self.sql) && self.sql != '' && (!has(self.statements) || size(self.statements) == 0)
                      message: a read takes sql, and no statements
                  get:
                    <<: *read
                    description: Reads one object. Without it, the list is searched.
                  count:
                    <<: *read
                    description: Counts the collection, for the remainingItemCount of a page.
              watch:
                description: How changes are found. Watch is served unless it is disabled here.
                type: object
                x-kubernetes-validations:
                - rule: '!has(self.deletedQuery) || has(self.query)'
                  message: needs watch.query
                  fieldPath: .deletedQuery
                - rule: '!has(self.query) || has(self.deletedQuery) || duration(self.fullResyncInterval) > duration("0s")'
                  message: with no full resync, deletions are seen only through watch.deletedQuery
                  fieldPath: .fullResyncInterval
                - rule: '!has(self.notify) || !self.disabled'
                  message: has no effect while watch.disabled is true
                  fieldPath: .notify
                properties:
                  disabled: {description: Turns the watch verb off., type: boolean, default: false}
                  pollInterval:
                    <<: *duration
                    description: The time between polls while someone watches.
                    default: 5s
                  followerPollInterval:
                    <<: *duration
                    description: The same for a replica that is not the leader, if it is longer.
                    default: 1m
                  query:
                    <<: *read
                    description: Reads the rows that changed after :since.
                  deletedQuery:
                    <<: *read
                    description: Reads the names of the rows that were deleted after :since.
                  fullResyncInterval:
                    <<: *duration
                    description: The time between full reads, when polls use query. 0s is never.
                    default: 1m
                  bookmarkInterval:
                    <<: *duration
                    description: The time between bookmarks. 0s is never.
                    default: 1m
                  historySize:
                    description: How many events are kept for watches that resume.
                    type: integer
                    format: int32
                    default: 1000
                  maxObjects:
                    description: A table with more rows than this offers no watch. Defaults to 100000.
                    type: integer
                    format: int32
                  retention:
                    <<: *duration
                    description: How long the journal keeps a change. Defaults to 1h.
                  notify:
                    description: Polls as soon as the database sends a notification.
                    type: object
                    required: [channel]
                    properties:
                      channel:
                        description: The channel to listen on.
                        type: string
                        maxLength: 63
                        pattern: '^[A-Za-z_][A-Za-z0-9_]*$'
              cacheTTL:
                <<: *duration
                description: How long the answers to gets and lists are cached. Off by default.
              paused:
                description: Answers 503 and sends no events, as during a restore of the database.
                type: boolean
                default: false
              onNamespaceDelete:
                description: Whether deleting a namespace deletes its rows or keeps them. Defaults to Keep with a table, else Delete.
                type: string
                enum: [Delete, Keep]
          status:
            description: What the server made of the projection.
            type: object
            properties:
              observedGeneration: {description: The generation that this status is about., type: integer, format: int64}
              servedPaths:
                description: The URL path of each served version.
                type: array
                items: {type: string}
              requiredSchema:
                description: What the projection expects of the database.
                type: object
                properties:
                  tables:
                    description: The tables that its statements name.
                    type: array
                    items: {type: string}
                  columns:
                    description: The result columns that it maps.
                    type: array
                    items:
                      type: object
                      required: [name]
                      properties:
                        name: {description: The column., type: string}
                        type: {description: The type that it is read as., type: string}
                        usedFor:
                          description: The part of the object that it fills.
                          type: string
                          enum: [identity, metadata, label, annotation, field]
              conditions:
                description: Ready, SchemaResolved, DataSourceConnected and Registered.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type: {description: The condition's name., type: string, maxLength: 316}
                    status: {description: Whether it holds., type: string, enum: ['True', 'False', Unknown]}
                    reason: {description: 'Why, in one word.', type: string, maxLength: 1024}
                    message: {description: 'Why, for people.', type: string, maxLength: 32768}
                    lastTransitionTime: {description: When the status last changed., type: string, format: date-time}
                    observedGeneration: {description: The generation that it is about., type: integer, format: int64}
