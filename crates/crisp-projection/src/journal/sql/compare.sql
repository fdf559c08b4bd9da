SELECT {kind} AS kind, row_key, {op} AS op
FROM (
  SELECT row_key, links, 1 AS side FROM {objects} WHERE kind = {kind}
  UNION ALL SELECT {row_key}, {links}, 2 FROM {table} AS t
  UNION ALL SELECT row_key, 0, 4 FROM {entries} WHERE kind = {kind}
) AS sides
GROUP BY row_key
HAVING sum(side) < 3 OR sum(side) = 3 AND min(links) <> max(links)
