create table fleets (
  namespace text not null,
  name      text not null,
  tier      text,
  vans      integer,
  running   integer,
  primary key (namespace, name)
);
create table regions (name text primary key);
create table visits (namespace text not null, name text not null, phase text);

insert into regions values ('one');
