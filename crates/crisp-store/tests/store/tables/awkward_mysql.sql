create table `Say ``hi``: :now` (
  `select` decimal(5, 2) primary key, `a ``b`` :c ?` year, label_x point, namespace set('a', 'b'), `user` bit(9), after float
);
insert into `Say ``hi``: :now` values (-1.5, 2024, point(1, 2), 'a,b', 257, 0.1), (2, null, null, null, null, null);

create table mails (address varchar(20) character set latin1 primary key, note text);
create table codes (code binary(2) primary key, note text);
create table hosts (address bigint unsigned primary key, note text);
insert into mails values ('Ann', 'a');
insert into codes values (x'ab00', 'a'), (x'ffff', 'b');
insert into hosts values (18446744073709551615, 'a'), (18446744073709551614, 'b');

create table events (id int auto_increment, at datetime(6) not null, note text, primary key (id, at));
create view loud_codes as select code, note, upper(note) as loud from codes;
