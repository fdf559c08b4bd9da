-- Starts each of the other queries.
with recursive wanted as (
  select c.oid, n.nspname, c.relname, c.relnamespace, c.relkind, c.relispartition, c.relispopulated,
    c.relpersistence
  from pg_catalog.pg_class c
  join pg_catalog.pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'v', 'm', 'f')
    and n.nspname !~ '^(pg_|information_schema$)'
    and c.relname = :name
)
