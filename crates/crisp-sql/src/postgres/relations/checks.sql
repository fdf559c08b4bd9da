select c.conname, a.attname
from wanted w
join pg_catalog.pg_constraint c on c.conrelid = w.oid and c.contype = 'c'
join pg_catalog.pg_attribute a on a.attrelid = w.oid and a.attnum = any (c.conkey)
where w.nspname = :schema
