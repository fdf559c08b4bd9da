create table readings (id integer primary key, value int);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
insert into readings select i, 0 from n;
-- The last row's size overflows, which only reading it finds.
update readings set value = -9223372036854775807 - 1 where id = 20000;
alter table readings add column size int as (abs(value));
