select 'main', :name, '' as key_name, true, name, pk as place
from pragma_table_info(:name, 'main')
where pk
union all
select 'main', :name, i.name, false, c.name, c.seqno
from pragma_index_list(:name, 'main') i
join pragma_index_info(i.name, 'main') c
where i."unique" and not i.partial and i.origin <> 'pk'
order by key_name, place
