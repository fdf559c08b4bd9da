select
  w.nspname,
  w.relname,
  pg_catalog.pg_table_is_visible(w.oid),
  w.relkind::text,
  w.relispartition,
  exists (
    select from pg_catalog.pg_depend d
    where d.classid = 'pg_catalog.pg_class'::regclass and d.objid = w.oid and d.deptype = 'e'
  ),
  w.relispopulated,
  pg_catalog.obj_description(w.oid, 'pg_class'),
  pg_catalog.has_schema_privilege(w.relnamespace, 'usage')
    and pg_catalog.has_table_privilege(w.oid, 'delete')
    and case when w.relkind in ('r', 'p') then true
      else pg_catalog.pg_relation_is_updatable(w.oid, true) & 16 <> 0 end,
  pg_catalog.row_security_active(w.oid),
  w.relpersistence = 'u'
from wanted w
