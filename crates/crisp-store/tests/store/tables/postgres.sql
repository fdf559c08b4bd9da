create table tickets (
  id serial primary key,
  team int not null,
  "Topic" varchar(20) not null,
  state text not null default 'open' check (state <> 'bad'),
  "limit" int,
  name text,
  customer_id varchar(20),
  doubled int generated always as ("limit" * 2) stored,
  secret text default 'hidden',
  created_at timestamptz,
  updated_at timestamp,
  lock_version int not null
);
comment on column tickets."Topic" is 'What it is about.';

create type mood as enum ('sad', 'ok');
create table samples (
  id int primary key, note text,
  flag boolean, small smallint, big bigint, ratio float8, amount numeric(40, 20), code char(4),
  mood mood, token uuid, doc jsonb, raw bytea, day date, instant timestamptz, wall timestamp, clock time,
  tags text[], amounts numeric[]
);
insert into samples values
  (1, 'a', true, -3, 9007199254740993, 0.1, 0.12345678901234567890, 'ab',
   'ok', '0b6f3f5e-7c1a-4d2b-9e3f-1a2b3c4d5e6f', '{"a": [1, null]}', '\x00ff', '2024-02-29',
   '2024-03-10 02:30:00.123456Z', '2024-03-10 02:30:00', '10:11:12', '{a,"b c",NULL}', '{1.50}'),
  (2, 'odd', false, 0, 0, 'NaN', 'NaN', '', 'sad', null, '{"n": 123456789012345678901234567890}', '', '9999-12-31',
   'infinity', '0044-03-15 10:00 BC', '24:00', '[0:0]={""}', '{{1},{2}}');
insert into samples (id) values (3);

create table words (word text primary key);
create table pairs (mood mood, day date, raw bytea, at timestamptz, primary key (mood, day, raw, at));
insert into pairs values
  ('sad', '2024-01-02', '\x00', '2024-01-02 03:04:05.5Z'), ('sad', '2024-01-02', '\x00', '2024-01-02 03:04:06Z'),
  ('sad', '2024-01-03', '\xff', '2024-01-02 03:04:05Z'), ('ok', '2024-01-01', '\xab', '2024-01-02 03:04:05Z');
