select
  table_schema, table_name, column_name, data_type, column_type, character_maximum_length, is_nullable = 'YES',
  column_default, extra, column_comment, collation_name, privileges
from information_schema.columns
where table_schema = :schema
  and table_name = :name
order by ordinal_position
