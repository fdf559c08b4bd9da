create table orders (
  namespace      varchar(63) not null,
  name           varchar(253) not null,
  -- Paging takes one column, and a name alone repeats across namespaces.
  page_key       varchar(317) as (concat(namespace, '/', name)) stored unique,

  customer       varchar(200) not null,
  item           varchar(200) not null,
  quantity       int not null check (quantity > 0),
  price_cents    bigint not null check (price_cents >= 0),
  notes          text,
  region         varchar(63),

  uid            char(36) not null default (uuid()),
  -- The source of the version. MySQL moves it for changes made in plain SQL too.
  updated_at     timestamp(6) not null default now(6) on update now(6),
  generation     bigint not null default 1,
  -- A DATETIME in UTC reads the same in every session's time zone.
  created_at     datetime not null default (utc_timestamp()),
  labels         json,
  annotations    json,
  managed_fields json,

  primary key (namespace, name)
-- Kubernetes compares names exactly, where MySQL's default collation ignores case.
) collate utf8mb4_0900_bin;

insert into orders (namespace, name, region, customer, item, quantity, price_cents, notes) values
  ('default', 'order-1001', 'eu', 'acme', 'anvil', 2, 12900, 'Leave at the gate'),
  ('default', 'order-1002', 'us', 'globex', 'lamp', 12, 2450, null),
  ('default', 'order-1003', null, 'acme', 'rope', 5, 899, null),
  ('outlet', 'order-1001', 'eu', 'initech', 'stapler', 1, 1575, 'The red one');
