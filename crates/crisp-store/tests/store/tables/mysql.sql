set time_zone = '+00:00';
create table tickets (
  id int auto_increment primary key,
  team int not null,
  `Topic` varchar(20) not null comment 'What it is about.',
  state varchar(9) not null default 'open',
  `limit` int,
  name text,
  customer_id varchar(20),
  doubled int generated always as (`limit` * 2) stored,
  secret varchar(9) default 'hidden',
  created_at timestamp(6) null,
  updated_at datetime(6),
  lock_version int not null,
  check (state <> 'bad')
);

create table samples (
  id int primary key, note text,
  flag boolean, small smallint, big bigint unsigned, ratio double, amount decimal(40, 20), code char(4),
  mood enum('sad', 'ok'), token char(36), doc json, raw blob, day date, instant timestamp(6) null, wall datetime,
  clock time
);
set sql_mode = '';
insert into samples values
  (1, 'a', true, -3, 9007199254740993, 0.1, 0.12345678901234567890, 'ab',
   'ok', '0b6f3f5e-7c1a-4d2b-9e3f-1a2b3c4d5e6f', '{"a": [1, null]}', x'00ff', '2024-02-29',
   '2024-03-10 02:30:00.123456', '2024-03-10 02:30:00', '10:11:12'),
  (2, 'odd', 2, 0, 18446744073709551615, 1e300, 0, '', 'sad', null, 'null', '', '9999-12-31',
   null, '9999-12-31 23:59:59', '-838:59:59');
insert into samples (id) values (3);

create table words (word varchar(40) character set utf8mb4 collate utf8mb4_bin primary key);
create table pairs (
  mood enum('sad', 'ok'), day date, raw varbinary(4), at timestamp(1), primary key (mood, day, raw, at)
);
insert into pairs values
  ('sad', '2024-01-02', x'00', '2024-01-02 03:04:05.5'), ('sad', '2024-01-02', x'00', '2024-01-02 03:04:06'),
  ('sad', '2024-01-03', x'ff', '2024-01-02 03:04:05'), ('ok', '2024-01-01', x'ab', '2024-01-02 03:04:05');
