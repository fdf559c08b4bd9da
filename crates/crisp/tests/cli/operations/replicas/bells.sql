create function ring() returns trigger language plpgsql as $$
begin
  notify bells;
  return null;
end
$$;

create trigger ring after insert or update or delete on bells execute function ring();
