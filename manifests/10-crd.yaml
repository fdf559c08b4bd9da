# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: customresourceprojections.crisp.kubecrisp.io
spec:
  group: crisp.kubecrisp.io
  names:
    kind: CustomResourceProjection
    listKind: CustomResourceProjectionList
    plural: customresourceprojections
    shortNames:
    - crp
    - crps
    singular: customresourceprojection
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.resource.plural
      name: Resource
      type: string
    - jsonPath: .spec.resource.group
      name: Group
      type: string
    - jsonPath: .spec.dataSource.driver
      name: Driver
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Serves the rows of a SQL database as one Kubernetes kind.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The database, the kind, and the table or the SQL and mapping that join them.
            properties:
              cacheTTL:
                description: How long the answers to gets and lists are cached. Off by default.
                pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                type: string
              dataSource:
                description: Which database to use, and how to connect to it.
                properties:
                  auth:
                    description: Obtains a password for each new connection. Needs verified TLS.
                    properties:
                      options:
                        additionalProperties:
                          type: string
                        description: The provider's settings.
                        type: object
                      provider:
                        description: The name of a credential provider.
                        enum:
                        - aws-rds-iam
                        - token-file
                        minLength: 1
                        type: string
                    required:
                    - provider
                    type: object
                  connMaxIdleTime:
                    description: How long a connection may be idle before it is closed. No limit by default.
                    pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                  connMaxLifetime:
                    description: The age at which a connection is replaced. Defaults to 30m.
                    pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                  driver:
                    description: The kind of database.
                    enum:
                    - postgres
                    - cockroach
                    - mysql
                    - sqlite
                    type: string
                  dsnKey:
                    default: dsn
                    description: The key of the DSN in that Secret.
                    type: string
                  keepAliveInterval:
                    default: 30s
                    description: How often idle connections are pinged. 0s turns that off.
                    pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                  maxConcurrentQueries:
                    description: >-
                      The most queries that this projection runs at once. Defaults to the pool's
                      size; 0 is no limit.
                    format: int32
                    type: integer
                  maxIdleConns:
                    description: How many idle connections are kept. Defaults to the pool's size.
                    format: int32
                    type: integer
                  maxOpenConns:
                    description: >-
                      The pool's size. The server's --max-open-conns-per-datasource is its default
                      and its cap.
                    format: int32
                    type: integer
                  preparedStatements:
                    default: true
                    description: >-
                      Keeps statements prepared on each connection. Turn it off behind a pooler in
                      transaction mode.
                    type: boolean
                  readDsnKey:
                    description: The key of the DSN in the replica's Secret. Defaults to dsnKey.
                    type: string
                  readSecretRef:
                    description: The Secret that holds the DSN of a read replica.
                    properties:
                      name:
                        description: The Secret's name.
                        minLength: 1
                        type: string
                      namespace:
                        description: The Secret's namespace.
                        minLength: 1
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  secretRef:
                    description: The Secret that holds the connection string (DSN).
                    properties:
                      name:
                        description: The Secret's name.
                        minLength: 1
                        type: string
                      namespace:
                        description: The Secret's namespace.
                        minLength: 1
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  sessionVariables:
                    description: Settings made before every query, as row-level security needs them.
                    items:
                      properties:
                        from:
                          description: Where the value comes from.
                          enum:
                          - Value
                          - RequestNamespace
                          - RequestName
                          - RequestUser
                          - RequestUserUID
                          - RequestUserGroups
                          - RequestUserExtra
                          type: string
                        name:
                          description: Identifiers joined by dots, such as app.tenant.
                          pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*$
                          type: string
                        value:
                          description: The constant, if from is Value.
                          type: string
                      required:
                      - name
                      - from
                      type: object
                    type: array
                  statementTimeout:
                    default: false
                    description: Has the database itself enforce each query's timeout as well.
                    type: boolean
                required:
                - driver
                - secretRef
                type: object
              mapping:
                description: Which column fills which part of an object.
                properties:
                  annotations:
                    additionalProperties:
                      minLength: 1
                      type: string
                    description: For each annotation key, the column of its value.
                    type: object
                  annotationsFrom:
                    description: A column with the other annotations as a JSON object.
                    type: string
                  columnTypes:
                    additionalProperties:
                      enum:
                      - string
                      - integer
                      - number
                      - boolean
                      - timestamp
                      - date
                      - bytes
                      - json
                      type: string
                    description: >-
                      The types of the columns behind the name, the namespace and labels. The default
                      is string.
                    type: object
                  creationTimestamp:
                    description: The column of metadata.creationTimestamp.
                    type: string
                  deletionTimestamp:
                    description: The column of metadata.deletionTimestamp.
                    type: string
                  fields:
                    description: The columns that become the object's own fields.
                    items:
                      properties:
                        array:
                          default: false
                          description: The column is an SQL array, and type is that of its items.
                          type: boolean
                        column:
                          description: The name of the column in the result.
                          minLength: 1
                          type: string
                        omitEmpty:
                          default: false
                          description: Leaves the field out, rather than null, when the column is NULL.
                          type: boolean
                        path:
                          description: Field names joined by dots, such as spec.title.
                          minLength: 1
                          type: string
                        reference:
                          default: false
                          description: The field is the reversible name of the object whose key the column holds.
                          type: boolean
                        type:
                          default: string
                          description: The type that the value is converted to.
                          enum:
                          - string
                          - integer
                          - number
                          - boolean
                          - timestamp
                          - date
                          - bytes
                          - json
                          type: string
                      required:
                      - column
                      - path
                      type: object
                    type: array
                  finalizers:
                    description: A column with metadata.finalizers as a JSON array.
                    type: string
                  generation:
                    description: The column of metadata.generation.
                    type: string
                  labels:
                    additionalProperties:
                      minLength: 1
                      type: string
                    description: For each label key, the column of its value.
                    type: object
                  labelsFrom:
                    description: A column with the other labels as a JSON object.
                    type: string
                  lenient:
                    default: false
                    description: >-
                      Shows a value that is not of its field's type as text, rather than losing its
                      row.
                    type: boolean
                  managedFields:
                    description: A column with metadata.managedFields as a JSON array.
                    type: string
                  name:
                    description: The column of metadata.name.
                    type: string
                  nameColumns:
                    description: The columns that, joined, make metadata.name.
                    items:
                      minLength: 1
                      type: string
                    type: array
                  nameEncoding:
                    default: Plain
                    description: >-
                      Reversible gives a name to a key that is no valid one, and joins nameColumns by
                      dots.
                    enum:
                    - Plain
                    - Reversible
                    type: string
                  nameSeparator:
                    default: '-'
                    description: What joins nameColumns.
                    type: string
                  namespace:
                    description: The column of metadata.namespace.
                    type: string
                  namespacePrefix:
                    description: What a namespace has before the column's value.
                    type: string
                  onUnmappableRow:
                    default: Skip
                    description: >-
                      Whether a list skips a row that cannot become an object, with a warning, or
                      fails.
                    enum:
                    - Skip
                    - Fail
                    type: string
                  ownerReferences:
                    description: A column with metadata.ownerReferences as a JSON array.
                    type: string
                  resourceVersion:
                    description: A column that changes with every change to the row.
                    type: string
                  stableUid:
                    default: false
                    description: Leaves the time of creation out of a derived uid.
                    type: boolean
                  uid:
                    description: The column of metadata.uid. Without one the uid is derived.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set exactly one of name and nameColumns
                  rule: >-
                    (has(self.name) && self.name != '') != (has(self.nameColumns) &&
                    size(self.nameColumns) > 0)
              onNamespaceDelete:
                description: >-
                  Whether deleting a namespace deletes its rows or keeps them. Defaults to Keep
                  with a table, else Delete.
                enum:
                - Delete
                - Keep
                type: string
              paused:
                default: false
                description: Answers 503 and sends no events, as during a restore of the database.
                type: boolean
              queries:
                description: The SQL behind each verb. A verb that has no query is not served.
                properties:
                  count:
                    description: Counts the collection, for the remainingItemCount of a page.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: a read takes sql, and no statements
                      rule: >-
                        has(self.sql) && self.sql != '' && (!has(self.statements) ||
                        size(self.statements) == 0)
                  create:
                    description: Inserts an object.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of sql and statements
                      rule: >-
                        (has(self.sql) && self.sql != '') != (has(self.statements) &&
                        size(self.statements) > 0)
                  delete:
                    description: Removes one object.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of sql and statements
                      rule: >-
                        (has(self.sql) && self.sql != '') != (has(self.statements) &&
                        size(self.statements) > 0)
                  deleteCollection:
                    description: Removes many objects with one statement.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of sql and statements
                      rule: >-
                        (has(self.sql) && self.sql != '') != (has(self.statements) &&
                        size(self.statements) > 0)
                  get:
                    description: Reads one object. Without it, the list is searched.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: a read takes sql, and no statements
                      rule: >-
                        has(self.sql) && self.sql != '' && (!has(self.statements) ||
                        size(self.statements) == 0)
                  list:
                    description: Reads a collection.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: a read takes sql, and no statements
                      rule: >-
                        has(self.sql) && self.sql != '' && (!has(self.statements) ||
                        size(self.statements) == 0)
                  markDeleted:
                    description: Sets the deletion timestamp of an object that finalizers hold.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of sql and statements
                      rule: >-
                        (has(self.sql) && self.sql != '') != (has(self.statements) &&
                        size(self.statements) > 0)
                  update:
                    description: Stores a changed object, for update and patch.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of sql and statements
                      rule: >-
                        (has(self.sql) && self.sql != '') != (has(self.statements) &&
                        size(self.statements) > 0)
                  updateStatus:
                    description: Stores a changed status. Defaults to update.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of sql and statements
                      rule: >-
                        (has(self.sql) && self.sql != '') != (has(self.statements) &&
                        size(self.statements) > 0)
                required:
                - list
                type: object
              resource:
                description: The kind that clients see.
                properties:
                  additionalPrinterColumns:
                    description: The columns that kubectl get prints after the name.
                    items:
                      properties:
                        description:
                          description: What the column shows.
                          type: string
                        format:
                          description: An OpenAPI format for the type.
                          type: string
                        jsonPath:
                          description: Where the value is, such as .spec.title.
                          pattern: ^\.
                          type: string
                        name:
                          description: The heading.
                          minLength: 1
                          type: string
                        priority:
                          description: Above 0, the column is shown only by -o wide.
                          format: int32
                          type: integer
                        type:
                          description: The type of the cells.
                          enum:
                          - integer
                          - number
                          - string
                          - boolean
                          - date
                          type: string
                      required:
                      - name
                      - type
                      - jsonPath
                      type: object
                    type: array
                  categories:
                    description: The kubectl categories, such as all, that the kind belongs to.
                    items:
                      type: string
                    type: array
                  conversion:
                    default: RoundTrip
                    description: >-
                      RoundTrip makes every served version map the same columns in the same way; None
                      does not.
                    enum:
                    - RoundTrip
                    - None
                    type: string
                  group:
                    description: The API group, under a domain of your own.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    x-kubernetes-validations:
                    - message: this group is reserved
                      rule: "!(self in ['apps', 'batch', 'autoscaling', 'policy', 'extensions', 'crisp.kubecrisp.io', 'k8s.io', 'kubernetes.io']) && !self.endsWith('.k8s.io') && !self.endsWith('.kubernetes.io')"
                  kind:
                    description: The kind, such as OrderLine.
                    maxLength: 63
                    pattern: ^[A-Z][A-Za-z0-9]*$
                    type: string
                  listKind:
                    description: The kind of a list. Defaults to the kind followed by List.
                    maxLength: 63
                    pattern: ^[A-Z][A-Za-z0-9]*$
                    type: string
                  plural:
                    description: The resource's name in URLs and RBAC rules.
                    maxLength: 63
                    pattern: ^[a-z][a-z0-9]*$
                    type: string
                  schema:
                    description: The objects' OpenAPI v3 schema, as in a CRD.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  schemaFrom:
                    description: A CRD whose schema is used instead.
                    properties:
                      name:
                        description: The CRD's name.
                        minLength: 1
                        type: string
                      version:
                        description: Defaults to the CRD's storage version.
                        type: string
                    required:
                    - name
                    type: object
                  scope:
                    description: Whether objects live in namespaces.
                    enum:
                    - Namespaced
                    - Cluster
                    type: string
                  selectableFields:
                    description: The fields that a field selector may test, besides name and namespace.
                    items:
                      properties:
                        column:
                          description: The name under which reads can bind the selected value.
                          type: string
                        jsonPath:
                          description: The field, such as .spec.topic.
                          minLength: 1
                          type: string
                      required:
                      - jsonPath
                      type: object
                    type: array
                  shortNames:
                    description: Abbreviations for kubectl.
                    items:
                      description: One abbreviation.
                      maxLength: 63
                      pattern: ^[a-z][a-z0-9]*$
                      type: string
                    type: array
                  singular:
                    description: Defaults to the kind in lower case.
                    maxLength: 63
                    pattern: ^[a-z][a-z0-9]*$
                    type: string
                  subresources:
                    description: The subresources to serve.
                    properties:
                      scale:
                        description: Serves /scale, if present.
                        properties:
                          labelSelectorPath:
                            description: The field of the label selector.
                            pattern: ^(\.|$)
                            type: string
                          specReplicasPath:
                            description: The field of the wanted count.
                            pattern: ^\.
                            type: string
                          statusReplicasPath:
                            description: The field of the actual count.
                            pattern: ^\.
                            type: string
                        required:
                        - specReplicasPath
                        - statusReplicasPath
                        type: object
                      status:
                        description: Serves /status, if present.
                        type: object
                    type: object
                  version:
                    description: An API version, such as v1 or v2beta1.
                    maxLength: 63
                    pattern: ^v[0-9]+((alpha|beta)[0-9]+)?$
                    type: string
                  versions:
                    description: Further versions over the same rows.
                    items:
                      properties:
                        additionalPrinterColumns:
                          description: The columns that kubectl get prints after the name.
                          items:
                            properties:
                              description:
                                description: What the column shows.
                                type: string
                              format:
                                description: An OpenAPI format for the type.
                                type: string
                              jsonPath:
                                description: Where the value is, such as .spec.title.
                                pattern: ^\.
                                type: string
                              name:
                                description: The heading.
                                minLength: 1
                                type: string
                              priority:
                                description: Above 0, the column is shown only by -o wide.
                                format: int32
                                type: integer
                              type:
                                description: The type of the cells.
                                enum:
                                - integer
                                - number
                                - string
                                - boolean
                                - date
                                type: string
                            required:
                            - name
                            - type
                            - jsonPath
                            type: object
                          type: array
                        mapping:
                          description: Replaces the main mapping, as a whole, for this version.
                          properties:
                            annotations:
                              additionalProperties:
                                minLength: 1
                                type: string
                              description: For each annotation key, the column of its value.
                              type: object
                            annotationsFrom:
                              description: A column with the other annotations as a JSON object.
                              type: string
                            columnTypes:
                              additionalProperties:
                                enum:
                                - string
                                - integer
                                - number
                                - boolean
                                - timestamp
                                - date
                                - bytes
                                - json
                                type: string
                              description: >-
                                The types of the columns behind the name, the namespace and labels. The default
                                is string.
                              type: object
                            creationTimestamp:
                              description: The column of metadata.creationTimestamp.
                              type: string
                            deletionTimestamp:
                              description: The column of metadata.deletionTimestamp.
                              type: string
                            fields:
                              description: The columns that become the object's own fields.
                              items:
                                properties:
                                  array:
                                    default: false
                                    description: The column is an SQL array, and type is that of its items.
                                    type: boolean
                                  column:
                                    description: The name of the column in the result.
                                    minLength: 1
                                    type: string
                                  omitEmpty:
                                    default: false
                                    description: Leaves the field out, rather than null, when the column is NULL.
                                    type: boolean
                                  path:
                                    description: Field names joined by dots, such as spec.title.
                                    minLength: 1
                                    type: string
                                  reference:
                                    default: false
                                    description: The field is the reversible name of the object whose key the column holds.
                                    type: boolean
                                  type:
                                    default: string
                                    description: The type that the value is converted to.
                                    enum:
                                    - string
                                    - integer
                                    - number
                                    - boolean
                                    - timestamp
                                    - date
                                    - bytes
                                    - json
                                    type: string
                                required:
                                - column
                                - path
                                type: object
                              type: array
                            finalizers:
                              description: A column with metadata.finalizers as a JSON array.
                              type: string
                            generation:
                              description: The column of metadata.generation.
                              type: string
                            labels:
                              additionalProperties:
                                minLength: 1
                                type: string
                              description: For each label key, the column of its value.
                              type: object
                            labelsFrom:
                              description: A column with the other labels as a JSON object.
                              type: string
                            lenient:
                              default: false
                              description: >-
                                Shows a value that is not of its field's type as text, rather than losing its
                                row.
                              type: boolean
                            managedFields:
                              description: A column with metadata.managedFields as a JSON array.
                              type: string
                            name:
                              description: The column of metadata.name.
                              type: string
                            nameColumns:
                              description: The columns that, joined, make metadata.name.
                              items:
                                minLength: 1
                                type: string
                              type: array
                            nameEncoding:
                              default: Plain
                              description: >-
                                Reversible gives a name to a key that is no valid one, and joins nameColumns by
                                dots.
                              enum:
                              - Plain
                              - Reversible
                              type: string
                            nameSeparator:
                              default: '-'
                              description: What joins nameColumns.
                              type: string
                            namespace:
                              description: The column of metadata.namespace.
                              type: string
                            namespacePrefix:
                              description: What a namespace has before the column's value.
                              type: string
                            onUnmappableRow:
                              default: Skip
                              description: >-
                                Whether a list skips a row that cannot become an object, with a warning, or
                                fails.
                              enum:
                              - Skip
                              - Fail
                              type: string
                            ownerReferences:
                              description: A column with metadata.ownerReferences as a JSON array.
                              type: string
                            resourceVersion:
                              description: A column that changes with every change to the row.
                              type: string
                            stableUid:
                              default: false
                              description: Leaves the time of creation out of a derived uid.
                              type: boolean
                            uid:
                              description: The column of metadata.uid. Without one the uid is derived.
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of name and nameColumns
                            rule: >-
                              (has(self.name) && self.name != '') != (has(self.nameColumns) &&
                              size(self.nameColumns) > 0)
                        name:
                          description: An API version, such as v1 or v2beta1.
                          maxLength: 63
                          pattern: ^v[0-9]+((alpha|beta)[0-9]+)?$
                          type: string
                        schema:
                          description: The objects' OpenAPI v3 schema, as in a CRD.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        schemaFrom:
                          description: A CRD whose schema is used instead.
                          properties:
                            name:
                              description: The CRD's name.
                              minLength: 1
                              type: string
                            version:
                              description: Defaults to the CRD's storage version.
                              type: string
                          required:
                          - name
                          type: object
                        served:
                          default: true
                          description: Whether the version is served.
                          type: boolean
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of schema and schemaFrom
                        rule: has(self.schema) != has(self.schemaFrom)
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                required:
                - group
                - version
                - kind
                - plural
                - scope
                type: object
                x-kubernetes-validations:
                - message: set exactly one of schema and schemaFrom
                  rule: "!has(self.schema) || !has(self.schemaFrom)"
                - fieldPath: .versions
                  message: may not declare the main version again
                  rule: "!has(self.versions) || !self.versions.exists(v, v.name == self.version)"
              table:
                description: >-
                  A table or view to serve. The schema, the mapping and the queries are derived
                  from it.
                properties:
                  columns:
                    description: The columns to expose. Defaults to all. Others are never read or written.
                    items:
                      description: A column's name, or {column, field} to choose the field's name.
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  createdColumn:
                    description: Set on create, and served as metadata.creationTimestamp.
                    type: string
                  journal:
                    default: false
                    description: Keeps changes and metadata in tables beside this one.
                    type: boolean
                  keyColumns:
                    description: >-
                      The columns that name a row. Defaults to the primary key, less the namespace
                      column.
                    items:
                      minLength: 1
                      type: string
                    type: array
                  labels:
                    additionalProperties:
                      minLength: 1
                      type: string
                    description: For each label key, the column of its value.
                    type: object
                  lockColumn:
                    description: A counter that every update raises by one.
                    type: string
                  name:
                    description: The table or view, as name or schema.name.
                    minLength: 1
                    type: string
                  namespaceColumn:
                    description: The column of metadata.namespace.
                    type: string
                  namespacePrefix:
                    description: What a namespace has before the column's value.
                    type: string
                  references:
                    additionalProperties:
                      properties:
                        kind:
                          description: The kind that the column refers to.
                          minLength: 1
                          type: string
                      required:
                      - kind
                      type: object
                    description: For each column that holds the key of another object, that object's kind.
                    type: object
                  stableUid:
                    default: false
                    description: Derives the uid from the key alone.
                    type: boolean
                  statusColumns:
                    description: The columns that are served under status. Defaults to the generated ones.
                    items:
                      minLength: 1
                      type: string
                    type: array
                  updatedColumn:
                    description: Set to the present on every write.
                    type: string
                  writable:
                    description: >-
                      true, or a list from create, update, status, metadata and delete. Read-only by
                      default.
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - name
                type: object
              watch:
                description: How changes are found. Watch is served unless it is disabled here.
                properties:
                  bookmarkInterval:
                    default: 1m
                    description: The time between bookmarks. 0s is never.
                    pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                  deletedQuery:
                    description: Reads the names of the rows that were deleted after :since.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: a read takes sql, and no statements
                      rule: >-
                        has(self.sql) && self.sql != '' && (!has(self.statements) ||
                        size(self.statements) == 0)
                  disabled:
                    default: false
                    description: Turns the watch verb off.
                    type: boolean
                  followerPollInterval:
                    default: 1m
                    description: The same for a replica that is not the leader, if it is longer.
                    pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                  fullResyncInterval:
                    default: 1m
                    description: The time between full reads, when polls use query. 0s is never.
                    pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                  historySize:
                    default: 1000
                    description: How many events are kept for watches that resume.
                    format: int32
                    type: integer
                  maxObjects:
                    description: A table with more rows than this offers no watch. Defaults to 100000.
                    format: int32
                    type: integer
                  notify:
                    description: Polls as soon as the database sends a notification.
                    properties:
                      channel:
                        description: The channel to listen on.
                        maxLength: 63
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                        type: string
                    required:
                    - channel
                    type: object
                  pollInterval:
                    default: 5s
                    description: The time between polls while someone watches.
                    pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                  query:
                    description: Reads the rows that changed after :since.
                    properties:
                      keysetColumn:
                        description: >-
                          For list, the column whose last value is bound to :after. Defaults to
                          mapping.name.
                        type: string
                      maxBytes:
                        anyOf:
                        - type: integer
                        - type: string
                        description: A read with more data fails. Defaults to 64Mi.
                        pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      maxRows:
                        default: 5000
                        description: A read with more rows fails; it is never cut short.
                        format: int32
                        type: integer
                      parameters:
                        description: Further parameters. They shadow built-in ones of the same name.
                        items:
                          properties:
                            from:
                              description: Where the value comes from.
                              enum:
                              - Value
                              - RequestNamespace
                              - RequestName
                              - RequestUser
                              - RequestUserUID
                              - RequestUserGroups
                              - RequestUserExtra
                              - LabelSelector
                              - Field
                              type: string
                            name:
                              description: The name, without the colon.
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            path:
                              description: The field of the written object, if from is Field.
                              type: string
                            type:
                              default: string
                              description: The type that the value is converted to.
                              enum:
                              - string
                              - integer
                              - number
                              - boolean
                              - timestamp
                              - date
                              - bytes
                              - json
                              type: string
                            value:
                              description: The constant, if from is Value.
                              type: string
                          required:
                          - name
                          - from
                          type: object
                        type: array
                      resultFormat:
                        default: Rows
                        description: With JSONArray, the result is one JSON array that holds an object for each row.
                        enum:
                        - Rows
                        - JSONArray
                        type: string
                      sql:
                        description: One statement, with parameters written as :name.
                        type: string
                      statements:
                        description: For writes, several statements in one transaction. The last gives the result.
                        items:
                          minLength: 1
                          type: string
                        type: array
                      timeout:
                        default: 10s
                        description: How long the query may take.
                        pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: a read takes sql, and no statements
                      rule: >-
                        has(self.sql) && self.sql != '' && (!has(self.statements) ||
                        size(self.statements) == 0)
                  retention:
                    description: How long the journal keeps a change. Defaults to 1h.
                    pattern: ^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .deletedQuery
                  message: needs watch.query
                  rule: "!has(self.deletedQuery) || has(self.query)"
                - fieldPath: .fullResyncInterval
                  message: with no full resync, deletions are seen only through watch.deletedQuery
                  rule: "!has(self.query) || has(self.deletedQuery) || duration(self.fullResyncInterval) > duration(\"0s\")"
                - fieldPath: .notify
                  message: has no effect while watch.disabled is true
                  rule: "!has(self.notify) || !self.disabled"
            required:
            - dataSource
            - resource
            type: object
            x-kubernetes-validations:
            - message: set either table, or both queries and mapping
              rule: has(self.table) != has(self.queries) && has(self.table) != has(self.mapping)
            - fieldPath: .resource
              message: set exactly one of schema and schemaFrom
              rule: has(self.table) || has(self.resource.schema) || has(self.resource.schemaFrom)
            - fieldPath: .mapping.namespace
              message: is required when the scope is Namespaced, and not allowed when it is Cluster
              rule: "!has(self.mapping) || (self.resource.scope == 'Namespaced') == (has(self.mapping.__namespace__) && self.mapping.__namespace__ != '')"
            - fieldPath: .table.namespaceColumn
              message: is required when the scope is Namespaced, and not allowed when it is Cluster
              rule: "!has(self.table) || (self.resource.scope == 'Namespaced') == (has(self.table.namespaceColumn) && self.table.namespaceColumn != '')"
            - fieldPath: .mapping.finalizers
              message: >-
                finalizers also need mapping.deletionTimestamp, queries.markDeleted and
                queries.update
              rule: "!has(self.mapping) || !has(self.queries) || !has(self.mapping.finalizers) || self.mapping.finalizers == '' || has(self.mapping.deletionTimestamp) && has(self.queries.markDeleted) && has(self.queries.update)"
            - fieldPath: .watch.query
              message: needs mapping.resourceVersion
              rule: "!has(self.watch) || !has(self.watch.query) || has(self.mapping) && has(self.mapping.resourceVersion)"
            - fieldPath: .table
              message: needs the driver postgres or cockroach or mysql or sqlite
              rule: "!has(self.table) || self.dataSource.driver in [\"postgres\",\"cockroach\",\"mysql\",\"sqlite\"]"
            - fieldPath: .watch.notify
              message: needs the driver postgres
              rule: "!has(self.watch) || !has(self.watch.notify) || self.dataSource.driver in [\"postgres\"]"
            - fieldPath: .dataSource.auth
              message: needs the driver postgres or cockroach or mysql
              rule: "!has(self.dataSource.auth) || self.dataSource.driver in [\"postgres\",\"cockroach\",\"mysql\"]"
            - fieldPath: .dataSource.statementTimeout
              message: needs the driver postgres or cockroach
              rule: "!self.dataSource.statementTimeout || self.dataSource.driver in [\"postgres\",\"cockroach\"]"
            - fieldPath: .dataSource.sessionVariables
              message: needs the driver postgres or cockroach or mysql
              rule: "!has(self.dataSource.sessionVariables) || size(self.dataSource.sessionVariables) == 0 || self.dataSource.driver in [\"postgres\",\"cockroach\",\"mysql\"]"
          status:
            description: What the server made of the projection.
            properties:
              conditions:
                description: Ready, SchemaResolved, DataSourceConnected and Registered.
                items:
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation that it is about.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in one word.
                      maxLength: 1024
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The condition's name.
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
              requiredSchema:
                description: What the projection expects of the database.
                properties:
                  columns:
                    description: The result columns that it maps.
                    items:
                      properties:
                        name:
                          description: The column.
                          type: string
                        type:
                          description: The type that it is read as.
                          type: string
                        usedFor:
                          description: The part of the object that it fills.
                          enum:
                          - identity
                          - metadata
                          - label
                          - annotation
                          - field
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  tables:
                    description: The tables that its statements name.
                    items:
                      type: string
                    type: array
                type: object
              servedPaths:
                description: The URL path of each served version.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
