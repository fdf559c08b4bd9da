-- The changes that have no version yet. It is nearly always empty, so it is vacuumed early.
CREATE TABLE IF NOT EXISTS {entries} (
  kind    bigint NOT NULL,
  id      bigint GENERATED ALWAYS AS IDENTITY (START WITH {first_entry}),
  row_key {key_type} NOT NULL,
  op      char(1) NOT NULL,
  PRIMARY KEY (kind, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);

-- IF NOT EXISTS would wait for the application's transactions even where there is nothing to do.
DO {tag}
BEGIN
  IF to_regclass({index_name}) IS NULL THEN
    CREATE INDEX crisp_entries_by_key ON {entries} (row_key);
  END IF;
  -- An entry's id would become the session's lastval(). The trigger gives that back through this.
  IF to_regclass({lastval_name}) IS NULL THEN
    CREATE SEQUENCE {lastval} MINVALUE -9223372036854775808 CYCLE;
    GRANT USAGE, UPDATE ON SEQUENCE {lastval} TO PUBLIC;
  END IF;
END
{tag};
