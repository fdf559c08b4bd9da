SELECT CAST(sign(CAST(seqincrement AS numeric)) * (CAST({value} AS numeric) - COALESCE(
  CASE
    WHEN has_sequence_privilege(seqrelid, 'USAGE, SELECT') THEN pg_sequence_last_value(seqrelid)
    WHEN seqincrement > 0 THEN (SELECT max({column}) FROM {table})
    ELSE (SELECT min({column}) FROM {table})
  END,
  seqstart - sign(CAST(seqincrement AS numeric)))) > 0 AS integer)
FROM pg_catalog.pg_sequence
WHERE seqrelid = CAST({sequence} AS regclass)
