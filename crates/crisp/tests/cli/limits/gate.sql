-- Holds each insert until `nextval('gate')`. A transaction would not see a change to a table.
create sequence gate;

create function wait_at_gate() returns trigger language plpgsql as $$
begin
  while not (select is_called from gate) loop
    perform pg_sleep(0.01);
  end loop;
  return new;
end $$;

create trigger wait_at_gate before insert on entries for each row execute function wait_at_gate();
