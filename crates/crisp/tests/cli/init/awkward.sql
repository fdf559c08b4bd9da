-- For every database. The test fills in the words that start with a dollar sign.
create table "Order Lines" (
  "Order" int, "select" varchar(20), "UnitPrice" decimal(12, 2), "unit_price" int, "say ""hi"": #1" text,
  "limit" int, "name" varchar(9), "%" int, "größe" int,
  primary key ("Order", "select")
);
insert into "Order Lines" values
  (1, 'a', 1.25, 1, 'x', 1, 'n', 1, 1), (1, 'a.b', null, null, null, null, null, null, null),
  (-1, '', 2.75, 2, '', 2, '', 2, 2), (10, 'B c', 3.5, 3, 'z', 3, 'm', 3, 3), (2, '1', 0.01, 4, '', 4, '', 4, 4);

create table "group" (code varchar(40) primary key, "user" text);
insert into "group" (code) values
  ('ALFKI'), ('a@b.example'), ('-3'), ('007'), ('7'), ('two words'), ('注文'), ('plain'), ('a/b?c%'), ('it''s'), ('..');

create table days (day date primary key, opened $INSTANT);
insert into days values ('2024-02-29', '2024-02-29 08:00:00'), ('1969-12-31', null), ('9999-12-31', null);

create table moments (moment $INSTANT primary key);
insert into moments values ('2024-01-01 00:00:00'), ('2024-01-01 00:00:00.000001'), ('1999-12-31 23:59:59.5');

create table prices (amount decimal(10, 2) primary key);
insert into prices values (1.5), (-2), (10), (0);

create table digests (digest $BINARY primary key);
insert into digests values $BYTES;

create table members (
  team varchar(20) not null, id bigint not null, "group" varchar(40), seats int not null default 1,
  doubled int generated always as (seats * 2) stored,
  created_at $INSTANT, updated_at $INSTANT, lock_version int not null default 0,
  primary key (team, id),
  foreign key ("group") references "group" (code)
);
insert into members (team, id, "group", created_at) values
  ('red', 9223372036854775807, 'ALFKI', '2020-01-02 03:04:05'), ('red', -9223372036854775807, null, null),
  ('blue', 9223372036854775807, 'two words', null);

create table teams (team varchar(20) primary key);
insert into teams values ('red'), ('blue'), ('green');

create table badges (serial_no varchar(9) not null unique, note text);
insert into badges values ('B-1', null), ('B-2', 'x'), ('b3', '');

create table heap (n int);
create view seating as select team, sum(seats) as seats from members group by team;
