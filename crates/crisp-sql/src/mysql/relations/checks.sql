-- Only MariaDB has table_name.
select constraint_name, check_clause
from information_schema.check_constraints
where constraint_schema = :schema
  and table_name = :name
