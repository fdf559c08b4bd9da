-- A primary key that needs no index is the rowid. A hidden column of 1 is a virtual table's own; 2 and 3 are generated.
select
  c.name, c.type, c."notnull", c.dflt_value, c.hidden > 1,
  c.pk and not exists (select 1 from pragma_index_list(:name, 'main') where origin = 'pk')
from pragma_table_xinfo(:name, 'main') c
where c.hidden <> 1
order by c.cid
