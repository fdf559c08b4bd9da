create table customers (
  id integer primary key, name text not null, email text, password_hash text not null, created_at datetime
);
create table orders (
  id integer primary key, tenant text not null, customer_id integer not null references customers, state text,
  total decimal(10, 2) not null, notes text, created_at datetime, updated_at datetime, lock_version integer
);
create table InvoiceLines (id integer primary key, order_id integer references orders on delete cascade);
create table schema_migrations (version text primary key);
create table invitations (token text primary key, email text, secret text);
create table visits (id integer primary key, invitation text references invitations, " " text);
create view totals as select sum(total) as total from orders;
