-- Replaces the sample rows with the objects in the table `listed`.
delete from orders;

insert into orders (namespace, name, uid, version, created_at, managed_fields, region,
                    customer, item, quantity, price_cents)
select metadata ->> 'namespace', metadata ->> 'name', (metadata ->> 'uid')::uuid,
       (metadata ->> 'resourceVersion')::bigint, (metadata ->> 'creationTimestamp')::timestamptz,
       metadata -> 'managedFields', metadata -> 'labels' ->> 'store.example.com/region',
       spec ->> 'customer', spec ->> 'item', (spec ->> 'quantity')::int, (spec ->> 'priceCents')::bigint
from listed, jsonb_to_recordset(items) as item (metadata jsonb, spec jsonb)
order by metadata ->> 'name';

vacuum analyze orders;
