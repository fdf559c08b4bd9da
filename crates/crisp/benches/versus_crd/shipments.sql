create table shipments (
  namespace      text,
  name           text,
  managed_fields jsonb,
  spec           jsonb,
  primary key (namespace, name)
);
