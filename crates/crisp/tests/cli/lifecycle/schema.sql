create table jobs (
  name        text primary key,
  size        integer,
  mode        text,
  owner       text,
  team        text,
  settings    text,
  steps       text,
  free        text,
  status      text,
  labels      text,
  annotations text,
  finalizers  text,
  managers    text,
  deleted     text
);

-- A required field and a defaulted one are NULL, and the settings hold a key that the schema lacks.
insert into jobs (name, owner, settings) values ('legacy', 'ops', '{"unlisted": 1.50}');
