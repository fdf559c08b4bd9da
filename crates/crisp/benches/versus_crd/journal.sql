create table items (
  id       bigint primary key,
  title    text not null,
  price    numeric(10, 2) not null,
  stock    integer not null,
  added_at timestamptz not null default now()
);
insert into items (id, title, price, stock)
select id, 'Item number ' || id, id % 1000 + 0.99, id % 50 from generate_series(1, ROWS) as id;

-- The same with no journal.
create table plain (like items including all);
insert into plain select * from items;

vacuum analyze;
checkpoint;
alter system set fsync = on;
alter system set synchronous_commit = on;
select pg_reload_conf();
