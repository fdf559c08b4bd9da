select
  w.nspname,
  w.relname,
  a.attname,
  a.atttypid,
  a.atttypmod,
  pg_catalog.format_type(a.atttypid, a.atttypmod),
  a.attnotnull,
  a.attgenerated <> '',
  a.attidentity::text,
  pg_catalog.pg_get_expr(d.adbin, d.adrelid),
  counter.spelling,
  pg_catalog.has_sequence_privilege(counter.oid, 'usage, update'),
  pg_catalog.col_description(w.oid, a.attnum),
  co.collname,
  co.collisdeterministic,
  may.enter and pg_catalog.has_column_privilege(w.oid, a.attnum, 'select'),
  may.enter and may.write and pg_catalog.has_column_privilege(w.oid, a.attnum, 'insert'),
  may.enter and may.write and pg_catalog.has_column_privilege(w.oid, a.attnum, 'update')
from wanted w
join pg_catalog.pg_attribute a on a.attrelid = w.oid and a.attnum > 0 and not a.attisdropped
left join pg_catalog.pg_attrdef d on d.adrelid = w.oid and d.adnum = a.attnum
left join pg_catalog.pg_collation co on co.oid = a.attcollation
-- A default's sequence need not be owned by its column.
left join lateral (
  select s.oid, pg_catalog.format('%I.%I', n.nspname, s.relname) as spelling
  from (
    select refobjid as oid from pg_catalog.pg_depend
    where classid = 'pg_catalog.pg_attrdef'::regclass and objid = d.oid
      and refclassid = 'pg_catalog.pg_class'::regclass
    union all
    select objid from pg_catalog.pg_depend
    where refclassid = 'pg_catalog.pg_class'::regclass and refobjid = w.oid and refobjsubid = a.attnum
      and classid = 'pg_catalog.pg_class'::regclass and deptype = 'i'
  ) used
  join pg_catalog.pg_class s on s.oid = used.oid and s.relkind = 'S'
  join pg_catalog.pg_namespace n on n.oid = s.relnamespace
  limit 1
) counter on true
cross join lateral (
  select
    pg_catalog.has_schema_privilege(w.relnamespace, 'usage') as enter,
    case
      when w.relkind in ('r', 'p') then true
      when pg_catalog.pg_column_is_updatable(w.oid, a.attnum, true) then true
      -- That function also asks for DELETE, which a view's triggers need not offer.
      else w.relkind = 'v' and exists (
        select from pg_catalog.pg_trigger t where t.tgrelid = w.oid and t.tgtype & 64 <> 0 and t.tgtype & 20 <> 0
      )
    end as write
) may
order by a.attnum
