create schema "Sales";
create table "Sales".visits (id int primary key) partition by range (id);
create table "Sales".early partition of "Sales".visits for values from (0) to (10000) partition by range (id);
create table "Sales".earliest partition of "Sales".early default;
comment on table "Sales".visits is 'Who came';
insert into "Sales".visits select generate_series(1, 5000);

create sequence "Sales".tickets;
create domain short as varchar(4) not null default 'none';
create domain code as short;
create table notes (
  id int generated always as identity primary key,
  ticket bigint default nextval('"Sales".tickets'),
  label text default 'n-' || nextval('"Sales".tickets'),
  code code,
  visit int references "Sales".visits
);
create unique index on notes (lower(label));
create unique index on notes (ticket) where visit is null;

create materialized view empty as select 1 as n with no data;
