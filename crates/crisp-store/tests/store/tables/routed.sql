create table odd (id int primary key, at timestamptz);
create table odd_child () inherits (odd);
insert into odd values (1, '0044-03-15 10:00+00 BC');

create function route() returns trigger language plpgsql as $$
begin
  if tg_op = 'INSERT' then
    insert into odd_child values (new.*);
  end if;
  return null;
end $$;
create trigger route before insert or delete on odd for each row execute function route();
