create sequence tasks_version;

create table tasks (
  name    text primary key,
  owner   text not null default current_setting('app.caller'),
  title   text not null,
  done    boolean not null default false,
  version bigint not null default nextval('tasks_version')
);
create index on tasks (version);

-- Deleted rows, whole, so that a poll finds a deletion without reading every row.
create table task_tombstones (like tasks, deleted_at timestamptz not null default now());
create index on task_tombstones (version);

create function tasks_changed() returns trigger language plpgsql as $$
begin
  perform pg_notify('tasks', '');
  if tg_op = 'DELETE' then
    insert into task_tombstones
    values (old.name, old.owner, old.title, old.done, nextval('tasks_version'));
    return old;
  end if;
  new.version := nextval('tasks_version');
  return new;
end
$$;

create trigger tasks_changed before insert or update or delete on tasks
  for each row execute function tasks_changed();

-- Policies do not apply to a table's owner or a superuser, so crisp's queries take this role.
do $$ begin create role tasks_api; exception when duplicate_object then null; end $$;
grant tasks_api to current_user;
grant select, insert, update, delete on tasks to tasks_api;
grant select, insert on task_tombstones to tasks_api;
grant usage on tasks_version to tasks_api;

alter table tasks enable row level security;
alter table task_tombstones enable row level security;
create policy own on tasks using (owner = current_setting('app.caller'));
create policy own on task_tombstones using (owner = current_setting('app.caller'));

insert into tasks (name, owner, title) values ('payroll', 'accounts', 'Run the payroll');
