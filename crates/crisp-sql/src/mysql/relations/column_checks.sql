-- MariaDB only.
select constraint_schema, table_name, check_clause
from information_schema.check_constraints
where constraint_schema = :schema
  and table_name = :name
