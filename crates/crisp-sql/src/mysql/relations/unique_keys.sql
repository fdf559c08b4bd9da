select table_schema, table_name, index_name, index_name = 'PRIMARY', column_name
from information_schema.statistics
where non_unique = 0
  and table_schema = :schema
  and table_name = :name
order by cast(table_name as binary), index_name, seq_in_index
