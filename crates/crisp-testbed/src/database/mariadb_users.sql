drop user if exists 'root'@'127.0.0.1', 'root'@'::1';
alter user 'root'@'localhost' identified by '$PASSWORD';
create user if not exists 'root'@'%' identified by '$PASSWORD';
grant all on *.* to 'root'@'%' with grant option;
