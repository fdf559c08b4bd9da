SELECT row_key, {record}
FROM {objects}
WHERE kind = {kind} AND row_key = ANY (CAST((SELECT CAST(:p0 AS text[])) AS text[]))
UNION ALL
SELECT NULL, base, installed, NULL, resets, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM {kinds}
WHERE id = {kind} AND CASE
  WHEN EXISTS (SELECT FROM {entries} WHERE kind = {kind}) THEN NOT EXISTS (
    SELECT FROM {entries}
    WHERE kind + 0 = {kind} AND row_key = ANY (CAST((SELECT CAST(:p0 AS text[])) AS text[]))
  )
  ELSE true
END
