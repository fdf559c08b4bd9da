-- An error does not say whose check failed. These are the tables that mention it, with their columns.
select s.sql, c.name
from main.sqlite_schema s
join pragma_table_xinfo(s.name, 'main') c
where s.type = 'table' and s.sql like 'create table%' and instr(s.sql, ?)
order by s.name
