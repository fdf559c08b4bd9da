create table samples (
  id integer primary key,
  a tinyint, b bigint, c real, d double, e decimal(30, 3), f boolean, g char(4), h varchar(4), i text, j blob, k date,
  l time, m datetime, n timestamp, o json, p uuid, q, r numeric
);
insert into samples default values;
insert into samples values (
  null,
  -128, 9007199254740993, 0.1, 1e300, 12.125, true, 'ab', 'é', 'two' || char(10) || 'lines', x'00ff', '2024-02-29',
  '12:34:56', '2024-01-02 03:04:05.678', '2024-01-02T03:04:05+02:00', '{"b": 1, "a": [null]}',
  'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 7, 3
);
-- Any column takes any value.
insert into samples (a, c, f, j, k, m, o, q) values ('many', 9e999, 2, 'text', 'soon', 1700000000, '{', x'ff');

create table devices (id uuid primary key, state text collate nocase) without rowid;
insert into devices values
  ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'sad'), ('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', null), ('{1}', 'x');

create table visits (id int, day text, primary key (id, day)) strict;
insert into visits values (1, '2023-01-01'), (1, '2025-01-01'), (2, '2024-01-01');

create virtual table search using fts5 (body);
