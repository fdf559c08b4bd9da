create table orders (
  namespace      text not null,
  name           text not null,
  -- Paging takes one column, and a name alone repeats across namespaces.
  page_key       text as (namespace || '/' || name) stored unique,

  customer       text not null,
  item           text not null,
  quantity       integer not null check (quantity > 0),
  price_cents    integer not null check (price_cents >= 0),
  notes          text,
  region         text,

  -- Where this is NULL, crisp derives a stable uid.
  uid            text,
  version        integer not null default 0,
  generation     integer not null default 1,
  created_at     datetime not null default current_timestamp,
  labels         text,
  annotations    text,
  managed_fields text,

  primary key (namespace, name)
);

-- One counter for the table, so that an order made again under an old name has a new version.
create table orders_version (last integer not null);
insert into orders_version values (0);

-- Triggers, so that changes made in plain SQL reach watchers too.
create trigger orders_inserted after insert on orders
begin
  update orders_version set last = last + 1;
  update orders set version = (select last from orders_version) where rowid = new.rowid;
end;

create trigger orders_updated after update on orders when new.version = old.version
begin
  update orders_version set last = last + 1;
  update orders set version = (select last from orders_version) where rowid = new.rowid;
end;

insert into orders (namespace, name, region, customer, item, quantity, price_cents, notes) values
  ('default', 'order-1001', 'eu', 'acme', 'anvil', 2, 12900, 'Leave at the gate'),
  ('default', 'order-1002', 'us', 'globex', 'lamp', 12, 2450, null),
  ('default', 'order-1003', null, 'acme', 'rope', 5, 899, null),
  ('outlet', 'order-1001', 'eu', 'initech', 'stapler', 1, 1575, 'The red one');
