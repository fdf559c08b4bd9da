-- A key names its target in any case, and may leave the primary key's columns unsaid.
select 'main', :name, f.id, f."from", 'main', target.name, c.name, f.on_delete, f.on_update
from pragma_foreign_key_list(:name, 'main') f
join main.sqlite_schema target on target.type = 'table' and target.name = f."table" collate nocase
join pragma_table_xinfo(target.name, 'main') c
  on case when f."to" is null then c.pk = f.seq + 1 else c.name = f."to" collate nocase end
order by f.id desc, f.seq
