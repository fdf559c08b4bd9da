create sequence clock;

-- The lock comes before any row's, and unlike a counter in a table it fails no serializable transaction.
create function take_turn() returns trigger language plpgsql as $$
begin
  perform pg_advisory_xact_lock(1);
  return null;
end $$;

create function stamp() returns trigger language plpgsql as $$
begin
  new.version := nextval('clock');
  return new;
end $$;

create function record() returns trigger language plpgsql as $$
begin
  if tg_op = 'DELETE' then
    new := old;
    new.version := nextval('clock');
  end if;
  insert into revisions select new.*, lower(tg_op);
  return null;
end $$;

create trigger take_turn before insert or update or delete on entries execute function take_turn();
create trigger stamp before insert or update on entries for each row execute function stamp();
create trigger record after insert or update or delete on entries for each row execute function record();
