apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: tasks
spec:
  dataSource:
    driver: postgres
    # With --local-dsn-from-env, this is the variable TASKS_DB_DSN.
    secretRef: {name: tasks-db, namespace: kube-crisp}
    sessionVariables:
      - {name: role, from: Value, value: tasks_api}
      - {name: app.caller, from: RequestUser}

  resource:
    group: todo.example.com
    version: v1
    kind: Task
    plural: tasks
    scope: Cluster
    schema:
      type: object
      required: [spec]
      properties:
        spec:
          type: object
          required: [title]
          properties:
            title: {type: string}
            owner: {type: string, description: The user who sees it. The default is the caller.}
            done: {type: boolean, default: false}
    additionalPrinterColumns:
      - {name: Title, type: string, jsonPath: .spec.title}
      - {name: Done, type: boolean, jsonPath: .spec.done}

  queries:
    list:
      sql: select * from tasks where name > coalesce(:after, '') order by name limit :limit
    get:
      sql: select * from tasks where name = :name
    create:
      sql: |
        insert into tasks (name, owner, title, done)
        values (:name, coalesce(:owner, :user), :title, :done)
        returning *
    update:
      sql: |
        update tasks set owner = coalesce(:owner, owner), title = :title, done = :done
        where name = :name
        returning *
    delete:
      sql: delete from tasks where name = :name

  mapping:
    name: name
    resourceVersion: version
    fields:
      - {column: title, path: spec.title}
      - {column: owner, path: spec.owner}
      - {column: done, path: spec.done, type: boolean}

  watch:
    notify: {channel: tasks}
    # :since is NULL in a full poll, which must return every row.
    query:
      sql: select * from tasks where version > coalesce(:since::bigint, -1)
    deletedQuery:
      sql: select * from task_tombstones where version > :since::bigint
