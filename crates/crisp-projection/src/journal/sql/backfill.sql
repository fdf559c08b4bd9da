-- A record for each row, so that crisp can tell what it was once it is gone.
INSERT INTO {objects} (kind, row_key, version, links, seed, generation)
SELECT {kind}, row_key, 0, min(links), min(seed), 1
FROM (SELECT {row_key} AS row_key, {links} AS links, {seed} AS seed FROM {table} AS t) AS found
WHERE EXISTS (SELECT 1 FROM {kinds} WHERE id = {kind} AND state = 'installing')
  AND NOT EXISTS (SELECT 1 FROM {objects} AS o WHERE o.kind = {kind} AND o.row_key = found.row_key)
GROUP BY row_key{on_conflict};
