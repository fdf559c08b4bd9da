create table gate (is_open boolean);
insert into gate values (true);

-- Every name is a ticket. A `slow-` one takes a while, and `held` waits for the gate.
create function ticket(name text) returns text language plpgsql as $$
begin
  if name like 'slow-%' then
    perform pg_sleep(0.5);
  end if;
  while name = 'held' and not (select is_open from gate) loop
    perform pg_sleep(0.02);
  end loop;
  return name;
end $$;
