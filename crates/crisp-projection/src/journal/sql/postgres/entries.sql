-- The changes that have no version yet. It is nearly always empty, so it is vacuumed early.
CREATE TABLE IF NOT EXISTS {entries} (
  kind    bigint NOT NULL,
  id      bigint GENERATED ALWAYS AS IDENTITY,
  row_key {key_type} NOT NULL,
  op      char(1) NOT NULL,
  PRIMARY KEY (kind, id),
  UNIQUE (row_key, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
