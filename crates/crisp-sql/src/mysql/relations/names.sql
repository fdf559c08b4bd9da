select table_schema, table_name, cast(table_schema as binary) = cast(database() as binary)
from information_schema.tables
where table_schema not in ('information_schema', 'mysql', 'performance_schema', 'sys')
  and table_type <> 'TEMPORARY'
order by 1, 2
