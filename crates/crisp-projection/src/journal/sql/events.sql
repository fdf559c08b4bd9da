SELECT e.row_key, e.op, e.old_labels,
       CASE WHEN {pending} IS NULL
             AND e.version = (SELECT o.version FROM {objects} AS o WHERE o.kind = {kind} AND o.row_key = e.row_key)
            THEN 1 ELSE 0 END,
       e.version, e.born, e.seed, e.generation,
       e.deleted, e.labels, e.annotations, e.finalizers, e.owners, e.managers, e.status
FROM {events} AS e
WHERE e.kind = {kind} AND e.version >= :p0
ORDER BY e.version
LIMIT {limit}
