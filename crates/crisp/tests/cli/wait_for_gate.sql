create table gate (open boolean);
insert into gate values (false);

-- One ticket, once the gate is open.
create function wait_for_gate() returns table (ref text, topic text) language plpgsql as $$
begin
  while not (select open from gate) loop
    perform pg_sleep(0.05);
  end loop;
  return query select 't-1', 'printer';
end $$;
