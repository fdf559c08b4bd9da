create table clock (id integer primary key, now bigint not null);
insert into clock values (1, 0);

delimiter //
create function tick() returns bigint deterministic begin
  update clock set now = now + 1 where id = 1;
  return (select now from clock where id = 1);
end //
delimiter ;

create trigger stamp_insert before insert on entries for each row set new.version = tick();
create trigger stamp_update before update on entries for each row set new.version = tick();

create trigger record_insert after insert on entries for each row
  insert into revisions values (new.team, new.ref, new.uid, new.tier, new.writer, new.trace, new.version, 'insert');
create trigger record_update after update on entries for each row
  insert into revisions values (new.team, new.ref, new.uid, new.tier, new.writer, new.trace, new.version, 'update');
create trigger record_delete after delete on entries for each row
  insert into revisions values (old.team, old.ref, old.uid, old.tier, old.writer, old.trace, tick(), 'delete');
