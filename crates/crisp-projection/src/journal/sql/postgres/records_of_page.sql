SELECT row_key, {record}
FROM {objects}
WHERE kind = {kind} AND row_key = ANY ({keys})
UNION ALL
SELECT NULL, base, installed, NULL, resets, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM {kinds}
WHERE id = {kind} AND :p1 BETWEEN oldest AND version AND CASE
  WHEN version > :p1 OR EXISTS (SELECT FROM {entries} WHERE kind = {kind}) THEN
    NOT EXISTS (SELECT FROM {entries} WHERE kind + 0 = {kind} AND row_key = ANY ({keys}))
    AND NOT EXISTS (SELECT FROM {events} WHERE kind = {kind} AND version > :p1 AND row_key = ANY ({keys}))
  ELSE true
END
