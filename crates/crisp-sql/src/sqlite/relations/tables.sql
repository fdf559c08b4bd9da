select
  'main', s.name, true, l.type,
  s.sql like '%collate%',
  exists (
    select 1 from main.sqlite_schema t
    where t.type = 'trigger' and t.tbl_name = s.name collate nocase and t.sql like '%instead%'
  )
from main.sqlite_schema s
join pragma_table_list(s.name) l on l.schema = 'main'
where s.type in ('table', 'view')
  and s.name not like 'sqlite\_%' escape '\'
  and s.name = :name
order by s.name
