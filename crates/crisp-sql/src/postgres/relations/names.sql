select nspname, relname, pg_catalog.pg_table_is_visible(oid) from wanted order by 1, 2
