# What every projection of the suite has in common. In the statements, {columns} and {values} stand
# for the kind's own columns, each after a comma.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
spec:
  dataSource:
    driver: sqlite
    secretRef: {name: parity, namespace: kube-crisp}
  queries:
    list:
      keysetColumn: page_key
      sql: >-
        select * from {table}
        where (:namespace is null or namespace = :namespace) and page_key > coalesce(:after, '')
        order by page_key limit :limit
    count:
      sql: select count(*) from {table} where :namespace is null or namespace = :namespace
    get:
      sql: select * from {table} where {is_object}
    create:
      statements:
        - &next_version update versions set last = last + 1
        - >-
          insert into {table} (namespace, name, uid, version, labels, annotations, finalizers, owners,
            managed_fields{columns})
          values (coalesce(:namespace, ''), :name, :uid, (select last from versions), :labels,
            :annotations, :finalizers, :owners, :managed_fields{values})
          returning *
    update:
      statements:
        - *next_version
        - >-
          update {table}
          set version = (select last from versions), generation = generation + (0{changes}),
            (labels, annotations, finalizers, owners, managed_fields{columns})
            = (:labels, :annotations, :finalizers, :owners, :managed_fields{values})
          where {is_object} and version = :resourceVersion
          returning *
    updateStatus:
      statements:
        - *next_version
        - >-
          update {table}
          set version = (select last from versions), managed_fields = :managed_fields{set_status}
          where {is_object} and version = :resourceVersion
          returning *
    markDeleted:
      statements:
        - *next_version
        - >-
          update {table}
          set version = (select last from versions), generation = generation + (deleted_at is null),
            deleted_at = coalesce(deleted_at, current_timestamp), finalizers = :finalizers
          where {is_object} and version = :resourceVersion
          returning *
    delete:
      sql: delete from {table} where {is_object} and version = :resourceVersion
  mapping:
    name: name
    uid: uid
    resourceVersion: version
    generation: generation
    creationTimestamp: created_at
    deletionTimestamp: deleted_at
    labelsFrom: labels
    annotationsFrom: annotations
    finalizers: finalizers
    ownerReferences: owners
    managedFields: managed_fields
