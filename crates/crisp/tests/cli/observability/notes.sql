create sequence clock;
create sequence gate;

create table notes (
  team    text not null,
  ref     text primary key,
  topic   text not null,
  version bigint not null default 0
);
create table gone (like notes);

create function stamp() returns trigger language plpgsql as $$
begin
  -- Holds the write until `nextval('gate')`.
  while new.ref = 'gated' and not (select is_called from gate) loop
    perform pg_sleep(0.01);
  end loop;
  -- A change that only a full poll finds.
  if new.topic <> 'unstamped' then
    new.version := nextval('clock');
  end if;
  notify notes;
  return new;
end $$;

create function bury() returns trigger language plpgsql as $$
begin
  insert into gone values (old.team, old.ref, old.topic, nextval('clock'));
  return null;
end $$;

create trigger stamp before insert or update on notes for each row execute function stamp();
create trigger bury after delete on notes for each row execute function bury();
