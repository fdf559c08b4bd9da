create table samples (
  id int auto_increment primary key,
  a tinyint, b bigint unsigned, c float, d double, e decimal(30, 3), f boolean, g char(4), h varchar(4), i longtext,
  j blob, k date, l time(3), m year, n datetime(3), o timestamp null, p bit(3), q binary(4), r json,
  s enum('sad', 'Very Happy'), t set('a', 'b'), u point, v mediumint(5) zerofill, w varchar(4) character set latin1
);
insert into samples () values ();
insert into samples values (
  default,
  -128, 18446744073709551615, 0.1, 1e300, 12345678901234567890.120, true, 'ab', 'é', 'two\nlines',
  x'00ff', '2024-02-29', '-100:34:56.789', 2006, '2024-01-02 03:04:05.678', '2024-01-02 03:04:05', b'101', x'01',
  '{"b": 1, "a": [null]}', 'Very Happy', 'a,b', point(1, 2), 42, 'é'
);
insert into samples (f, r) values (2, 'null');
set sql_mode = '';
insert into samples (k, n, s) values ('0000-00-00', '0000-00-00 00:00:00', 'none');

create table devices (id char(36) primary key, state enum('sad', 'Very Happy'));
insert into devices values (uuid(), 'sad'), (upper(uuid()), null), (uuid(), 'Very Happy');

create table visits (id int, day date, primary key (id, day))
partition by range columns (day) (partition old values less than ('2024-01-01'), partition new values less than (maxvalue));
insert into visits values (1, '2023-01-01'), (1, '2025-01-01'), (2, '2024-01-01');

create database $OTHER;
create table $OTHER.days (n int primary key);
insert into $OTHER.days values (1);
