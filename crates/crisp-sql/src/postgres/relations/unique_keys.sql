select w.nspname, w.relname, x.relname, i.indisprimary, a.attname
from wanted w
join pg_catalog.pg_index i on i.indrelid = w.oid and i.indisunique and i.indisvalid and i.indpred is null
join pg_catalog.pg_class x on x.oid = i.indexrelid
cross join pg_catalog.unnest(i.indkey::int2[]) with ordinality as k (attnum, place)
left join pg_catalog.pg_attribute a on a.attrelid = w.oid and a.attnum = k.attnum
where k.place <= i.indnkeyatts
order by 1, 2, 3, k.place
