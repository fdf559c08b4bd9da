alter user 'root'@'localhost' identified by '$PASSWORD';
create user 'root'@'%' identified by '$PASSWORD';
grant all on *.* to 'root'@'%' with grant option;
