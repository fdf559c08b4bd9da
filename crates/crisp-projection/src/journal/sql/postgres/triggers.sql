-- It runs as the table's owner, so the application's roles need no grant.
CREATE OR REPLACE FUNCTION {function}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS {tag}
DECLARE
  old_key text COLLATE "C";
  new_key text COLLATE "C";
  drawn bigint;
BEGIN
  BEGIN
    drawn := lastval();
  EXCEPTION WHEN object_not_in_prerequisite_state OR insufficient_privilege THEN NULL;
  END;
  IF to_regclass({table_name}) IS NULL THEN
    -- The schema may be what was renamed.
    EXECUTE (SELECT format('INSERT INTO %s.crisp_entries (kind, row_key, op) VALUES ($1, $2, $3)',
                           p.pronamespace::regnamespace)
             FROM pg_trigger AS t JOIN pg_proc AS p ON p.oid = t.tgfoid
             WHERE t.tgrelid = TG_RELID AND t.tgname = TG_NAME)
    USING {kind}, '{restart}', 'r';
  ELSIF TG_LEVEL = 'ROW' THEN
    -- Naming the table has every session plan these again when the key's type changes.
    old_key := CASE WHEN {table_name}::regclass IS NOT NULL THEN {old_key} END;
    new_key := CASE WHEN {table_name}::regclass IS NOT NULL THEN {new_key} END;
    IF TG_OP = 'UPDATE' AND old_key = new_key THEN
      INSERT INTO {entries} (kind, row_key, op) VALUES ({kind}, new_key, 'u');
    ELSIF TG_OP = 'UPDATE' THEN
      INSERT INTO {entries} (kind, row_key, op) VALUES ({kind}, old_key, 'd'), ({kind}, new_key, 'i');
    ELSIF TG_OP = 'INSERT' THEN
      INSERT INTO {entries} (kind, row_key, op) VALUES ({kind}, new_key, 'i');
    ELSE
      INSERT INTO {entries} (kind, row_key, op) VALUES ({kind}, old_key, 'd');
    END IF;
  ELSIF to_regclass({table_name}) IN (TG_RELID::regclass, pg_partition_root(TG_RELID)) THEN
    IF has_table_privilege(TG_RELID, 'SELECT') AND NOT row_security_active(TG_RELID) THEN
      EXECUTE {truncation} || TG_RELID::regclass || ' AS t';
    END IF;
    -- TRUNCATE also removes the rows that cannot be read here.
    IF NOT has_table_privilege(TG_RELID, 'SELECT') OR row_security_active(TG_RELID)
       OR current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
      INSERT INTO {entries} (kind, row_key, op) VALUES ({kind}, '{restart}', 'r');
    END IF;
  END IF;
  -- The application may ask lastval() for the id of its new row.
  IF drawn < {first_entry} THEN
    BEGIN
      drawn := setval({lastval_name}, drawn + 0 * nextval({lastval_name}));
    EXCEPTION WHEN insufficient_privilege OR undefined_table OR invalid_schema_name THEN NULL;
    END;
  END IF;{notify}
  RETURN NULL;
END
{tag};
REVOKE ALL ON FUNCTION {function}() FROM PUBLIC;

DO {tag}
DECLARE
  table_owner regrole := (SELECT relowner FROM pg_class WHERE oid = {table_name}::regclass);
  journal_schema oid := (SELECT relnamespace FROM pg_class WHERE oid = {entries_name}::regclass);
  entry_ids text := pg_get_serial_sequence({entries_name}, 'id');
  found record;
BEGIN
  IF has_table_privilege({entries_name}, 'INSERT WITH GRANT OPTION') THEN
    EXECUTE format('GRANT INSERT ON %s TO %s', {entries_name}, table_owner);
  END IF;
  IF has_sequence_privilege(entry_ids, 'USAGE WITH GRANT OPTION') THEN
    EXECUTE format('GRANT USAGE ON SEQUENCE %s TO %s', entry_ids, table_owner);
  END IF;
  IF NOT has_table_privilege(table_owner, {entries_name}, 'INSERT')
     OR NOT has_schema_privilege(table_owner, journal_schema, 'USAGE') THEN
    RAISE 'the table''s owner, %, needs INSERT on % and USAGE on its schema', table_owner, {entries_name};
  END IF;
  EXECUTE format('ALTER FUNCTION %s() OWNER TO %s', {function_name}, table_owner);

  -- The application's writes queue behind a wait for the table's lock.
  PERFORM set_config('lock_timeout', '10s', true);
  IF EXISTS (SELECT 1 FROM {kinds} WHERE id = {kind} AND state = 'installing') THEN
    FOR found IN SELECT tgname, tgrelid::regclass AS name FROM pg_trigger
                 WHERE tgfoid = to_regproc({function_name}) AND tgparentid = 0 LOOP
      EXECUTE format('DROP TRIGGER %I ON %s', found.tgname, found.name);
    END LOOP;
    CREATE TRIGGER {prefix}_rows AFTER INSERT OR UPDATE OR DELETE ON {table}
      FOR EACH ROW EXECUTE FUNCTION {function}();
    ALTER TABLE {table} ENABLE ALWAYS TRIGGER {prefix}_rows;
  END IF;
  FOR found IN SELECT c.oid::regclass AS name FROM pg_class AS c
               WHERE to_regclass({table_name}) IN (c.oid::regclass, pg_partition_root(c.oid)) AND c.relkind IN ('r', 'p')
                 AND NOT EXISTS (SELECT 1 FROM pg_trigger WHERE tgrelid = c.oid AND tgname = '{prefix}_truncate') LOOP
    EXECUTE format('CREATE TRIGGER {prefix}_truncate BEFORE TRUNCATE ON %s EXECUTE FUNCTION %s()',
                   found.name, {function_name});
    EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER {prefix}_truncate', found.name);
  END LOOP;
END
{tag};
