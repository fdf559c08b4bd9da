-- Each relation, and all that inherit from it: their rows are its rows too.
, family as (
  select oid as root, oid as member from wanted where relkind in ('r', 'p', 'm')
  union
  select f.root, i.inhrelid from family f join pg_catalog.pg_inherits i on i.inhparent = f.member
)
select
  w.nspname,
  w.relname,
  n.nspname,
  c.relname,
  c.relispartition and c.oid <> w.oid,
  case
    when c.relkind not in ('r', 'm') then 0
    when c.reltuples > 0 or pg_catalog.pg_stat_get_live_tuples(c.oid) > 0
      then greatest(c.reltuples::bigint, pg_catalog.pg_stat_get_live_tuples(c.oid))
    when c.relpages > 0 then 0
    -- There are no statistics, as just after a load or on a standby. Guess at 100 bytes a row.
    else pg_catalog.pg_relation_size(c.oid) / 100
  end
from family f
join wanted w on w.oid = f.root
join pg_catalog.pg_class c on c.oid = f.member
join pg_catalog.pg_namespace n on n.oid = c.relnamespace
order by 3, 4
