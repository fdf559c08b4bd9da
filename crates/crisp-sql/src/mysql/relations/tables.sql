select t.table_schema, t.table_name, t.table_type, t.table_comment, e.transactions = 'NO'
from information_schema.tables t
left join information_schema.engines e on e.engine = t.engine
where t.table_schema = :schema
  and t.table_name = :name
