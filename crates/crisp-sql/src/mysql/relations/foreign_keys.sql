select
  k.table_schema, k.table_name, k.constraint_name, k.column_name,
  k.referenced_table_schema, k.referenced_table_name, k.referenced_column_name, r.delete_rule, r.update_rule
from information_schema.key_column_usage k
-- DISTINCT keeps the filter inside, where MariaDB uses it to open fewer tables.
left join (
  select distinct table_name, constraint_name, delete_rule, update_rule
  from information_schema.referential_constraints
  where constraint_schema = :schema
    and table_name = :name
) r on cast(r.table_name as binary) = cast(k.table_name as binary)
  and cast(r.constraint_name as binary) = cast(k.constraint_name as binary)
where k.referenced_table_name is not null
  and k.table_schema = :schema
  and k.table_name = :name
order by cast(k.table_name as binary), k.constraint_name, k.ordinal_position
