, actions (code, words) as (values ('c', 'CASCADE'), ('n', 'SET NULL'), ('d', 'SET DEFAULT'))
select
  w.nspname, w.relname, f.conname, own.attname, n.nspname, target.relname, other.attname,
  (select words from actions where code = f.confdeltype::text),
  (select words from actions where code = f.confupdtype::text)
from wanted w
join pg_catalog.pg_constraint f on f.conrelid = w.oid and f.contype = 'f'
join pg_catalog.pg_class target on target.oid = f.confrelid
join pg_catalog.pg_namespace n on n.oid = target.relnamespace
cross join pg_catalog.generate_subscripts(f.conkey, 1) as k (place)
join pg_catalog.pg_attribute own on own.attrelid = w.oid and own.attnum = f.conkey[k.place]
join pg_catalog.pg_attribute other on other.attrelid = target.oid and other.attnum = f.confkey[k.place]
-- A key to a partitioned table is repeated for each partition.
where not exists (
  select from pg_catalog.pg_constraint parent where parent.oid = f.conparentid and parent.conrelid = w.oid
)
order by 1, 2, 3, k.place
