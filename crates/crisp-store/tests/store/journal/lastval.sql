create role ROLE_owner;
create role ROLE_application;
create sequence numbers start with 501;
create table seen (n bigint);
alter table tickets owner to ROLE_owner;
alter sequence numbers owner to ROLE_owner;
grant all on tickets, numbers, seen to ROLE_application;

set role ROLE_application;
update tickets set priority = 1;
insert into tickets (seq, team, ref, topic) values (nextval('numbers'), 'acme', 'a', 'new');
insert into seen select lastval();

select nextval('numbers');
update tickets set priority = 2;
insert into seen select lastval();

insert into tickets (seq, team, ref, topic)
select nextval('numbers'), 'acme', ref, 'new' from unnest(array['b', 'c']) as ref;
insert into seen select lastval();
reset role;
