select
  'main', s.name, true, l.type,
  s.sql like '%collate%',
  exists (
    select 1 from main.sqlite_schema t
    where t.type = 'trigger' and t.tbl_name = s.name collate nocase and t.sql like '%instead%'
  ),
  exists (
    select 1 from pragma_index_list(s.name, 'main') i
    join pragma_index_xinfo(i.name, 'main') c
    where i."unique" and c.key and (i.origin <> 'pk' or upper(c.coll) <> 'BINARY')
  ),
  l.type = 'table' and replace(replace(replace(replace(s.sql, ' ', ''), char(9), ''), char(10), ''), char(13), '') like '%onconflict%'
from main.sqlite_schema s
join pragma_table_list(s.name) l on l.schema = 'main'
where s.type in ('table', 'view')
  and s.name not like 'sqlite\_%' escape '\'
  and s.name = :name
order by s.name
