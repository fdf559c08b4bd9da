create table {table} (
  namespace text not null,
  name text not null,
  -- The order of etcd's keys.
  page_key text as (namespace || '/' || name) stored unique,
  uid text,
  version integer not null,
  generation integer not null default 1,
  created_at datetime not null default current_timestamp,
  deleted_at datetime,
  labels text,
  annotations text,
  finalizers text,
  owners text,
  managed_fields text{columns},
  primary key (namespace, name)
);
