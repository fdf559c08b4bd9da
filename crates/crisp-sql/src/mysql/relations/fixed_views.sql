select table_schema, table_name
from information_schema.views
where is_updatable = 'NO'
  and table_schema = :schema
  and table_name = :name
