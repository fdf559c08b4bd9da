create table tickets (
  id integer primary key,
  team int not null,
  "Topic" varchar(20) not null collate nocase,
  state text not null default 'open' check (state <> 'bad'),
  "limit" int,
  name text,
  customer_id varchar(20),
  doubled int generated always as ("limit" * 2) stored,
  secret text default 'hidden',
  created_at datetime,
  updated_at text,
  lock_version int not null
);

create table samples (
  id int primary key, note text,
  flag boolean, small smallint, big bigint, ratio real, amount text, code char(4),
  mood text, token uuid, doc json, raw blob, day date, instant timestamp, wall datetime, clock time
);
insert into samples values
  (1, 'a', true, -3, 9007199254740993, 0.1, '0.12345678901234567890', 'ab',
   'ok', '0b6f3f5e-7c1a-4d2b-9e3f-1a2b3c4d5e6f', '{"a": [1, null]}', x'00ff', '2024-02-29',
   '2024-03-10T04:30:00.123456+02:00', '2024-03-10 02:30:00', '10:11:12'),
  (2, 'odd', 'f', 'many', 1.5, 9e999, 7, '', 'sad', null, '{no json', 5, 'soon', 1700000000, '2024-03-10T02:30Z', 0);
insert into samples (id) values (3);

create table words (word text primary key);
create table pairs (mood, day date, raw blob, at datetime, primary key (mood, day, raw, at));
insert into pairs values
  (7, '2024-01-02', x'00', '2024-01-02 03:04:05.5'), (7, '2024-01-02', x'00', '2024-01-02T03:04:06Z'),
  ('sad', '9999-12-31', x'ff', '2024-01-02 03:04:05'), ('ok', '2024-01-01', x'ab', '2024-01-02 03:04:05');
