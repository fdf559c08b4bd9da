apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-rentals
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: Rental
    plural: rentals
    scope: Namespaced
    categories: [pagila]
    schema:
      description: One loan of one copy, in the namespace of the store that owns the copy.
      type: object
      required: [spec]
      properties:
        spec:
          description: Who borrows what. It cannot change.
          type: object
          required: [film, customerID]
          properties:
            film: {type: string, description: The name of a Film.}
            customerID: {type: integer, format: int32, description: The id of a Customer.}
            staffID:
              description: The id of a StaffMember. By default, the store's manager.
              type: integer
              format: int32
        status:
          description: Where the copy is.
          type: object
          properties:
            phase:
              description: Set it to Returned, through /status, to take the copy back.
              type: string
              enum: [Out, Returned]
            returnedAt: {type: string, format: date-time, description: When the copy came back.}
            inventoryID: {type: integer, description: The copy that the database chose.}
    subresources:
      status: {}
    additionalPrinterColumns:
      - {name: Film, type: string, jsonPath: .spec.film}
      - {name: Customer, type: integer, jsonPath: .spec.customerID}
      - {name: Phase, type: string, jsonPath: .status.phase}
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    selectableFields:
      - {jsonPath: .status.phase, column: phase}
  queries:
    list:
      keysetColumn: rental_id
      # Watches, and clients that ask for no pages, read all of some 16,000 rows at once.
      maxRows: &maxRows 100000
      sql: |
        select 'store-' || i.store_id as namespace, 'rental-' || r.rental_id as name,
               (date_part('epoch', r.last_update) * 1e6)::bigint as version,
               r.rental_id, r.customer_id, r.staff_id, r.inventory_id, r.rental_date, r.return_date,
               lower(replace(f.title, ' ', '-')) as film,
               case when r.return_date is null then 'Out' else 'Returned' end as phase
        from rental r
        join inventory i using (inventory_id)
        join film f using (film_id)
        where (:namespace::text is null
               or i.store_id = substring(:namespace, '^store-(0|[1-9][0-9]{0,9})$')::bigint)
          and (:phase::text is null or (r.return_date is null) = (:phase = 'Out'))
          and r.rental_id > coalesce(:after, -1)
        order by r.rental_id
        limit :limit
    get:
      sql: |
        select 'store-' || i.store_id as namespace, 'rental-' || r.rental_id as name,
               (date_part('epoch', r.last_update) * 1e6)::bigint as version,
               r.rental_id, r.customer_id, r.staff_id, r.inventory_id, r.rental_date, r.return_date,
               lower(replace(f.title, ' ', '-')) as film,
               case when r.return_date is null then 'Out' else 'Returned' end as phase
        from rental r
        join inventory i using (inventory_id)
        join film f using (film_id)
        where 'store-' || i.store_id = :namespace
          and r.rental_id = substring(:name::text, '^rental-(0|[1-9][0-9]{0,9})$')::bigint
    create:
      statements:
        # Two rentals of one film take turns here, so the second sees which copy the first took.
        - |
          select from film where lower(replace(title, ' ', '-')) = :film for no key update
        # The sequence names the rental. With no free copy there is no row, which is a 404.
        - |
          with r as (
            insert into rental (rental_date, inventory_id, customer_id, staff_id)
            select now(), i.inventory_id, :customer_id, coalesce(:staff_id, s.manager_staff_id)
            from inventory i
            join film f using (film_id)
            join store s using (store_id)
            where i.store_id = substring(:namespace::text, '^store-(0|[1-9][0-9]{0,9})$')::bigint
              and lower(replace(f.title, ' ', '-')) = :film
              and not exists (
                select from rental where inventory_id = i.inventory_id and return_date is null)
            order by i.inventory_id
            limit 1
            returning *
          )
          select 'store-' || i.store_id as namespace, 'rental-' || r.rental_id as name,
                 (date_part('epoch', r.last_update) * 1e6)::bigint as version,
                 r.rental_id, r.customer_id, r.staff_id, r.inventory_id, r.rental_date, r.return_date,
                 lower(replace(f.title, ' ', '-')) as film,
                 case when r.return_date is null then 'Out' else 'Returned' end as phase
          from r
          join inventory i using (inventory_id)
          join film f using (film_id)
    updateStatus:
      sql: |
        update rental
        set return_date = case
          when :phase::text = 'Returned' then coalesce(:return_date::timestamptz, now())
          when return_date is null then :return_date
        end
        where rental_id = substring(:name::text, '^rental-(0|[1-9][0-9]{0,9})$')::bigint
          and (date_part('epoch', last_update) * 1e6)::bigint = :resourceVersion
    # A payment's foreign key refuses the delete, which is a 409.
    delete:
      statements:
        # Pagila's partitions lack that key from July 2022 on, so break another in its place.
        - |
          update rental r
          set customer_id = -1
          where rental_id = substring(:name::text, '^rental-(0|[1-9][0-9]{0,9})$')::bigint
            and exists (
              select from payment p where p.rental_id = r.rental_id and p.payment_date >= '2022-06-30')
        - |
          delete from rental
          where rental_id = substring(:name::text, '^rental-(0|[1-9][0-9]{0,9})$')::bigint
            and (date_part('epoch', last_update) * 1e6)::bigint = :resourceVersion
  mapping:
    namespace: namespace
    name: name
    resourceVersion: version
    creationTimestamp: rental_date
    fields:
      - {column: film, path: spec.film}
      - {column: customer_id, path: spec.customerID, type: integer}
      - {column: staff_id, path: spec.staffID, type: integer}
      - {column: phase, path: status.phase}
      - {column: return_date, path: status.returnedAt, type: timestamp, omitEmpty: true}
      - {column: inventory_id, path: status.inventoryID, type: integer}
  watch:
    pollInterval: 2s
    # Finds deletions made in plain SQL, and transactions that committed late.
    fullResyncInterval: 1m
    # ">=", because a second row may get the newest version after the first was read.
    query:
      maxRows: *maxRows
      # A full poll reads and maps every rental within this time.
      timeout: 1m
      sql: |
        select 'store-' || i.store_id as namespace, 'rental-' || r.rental_id as name,
               (date_part('epoch', r.last_update) * 1e6)::bigint as version,
               r.rental_id, r.customer_id, r.staff_id, r.inventory_id, r.rental_date, r.return_date,
               lower(replace(f.title, ' ', '-')) as film,
               case when r.return_date is null then 'Out' else 'Returned' end as phase
        from rental r
        join inventory i using (inventory_id)
        join film f using (film_id)
        where :since::bigint is null or (date_part('epoch', r.last_update) * 1e6)::bigint >= :since
        limit :limit
---
# There is no stock table: an object is a count of inventory rows. No version is mapped, since no
# timestamp moves when a row is deleted, so crisp makes one from the content.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-stock
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: Stock
    plural: stock
    scope: Namespaced
    categories: [pagila]
    schema:
      description: The copies that a store has of the Film of the same name.
      type: object
      required: [spec]
      properties:
        spec:
          type: object
          required: [copies]
          properties:
            copies:
              description: How many to own. A copy that was ever rented is never removed.
              type: integer
              minimum: 0
              maximum: 1000
        status:
          type: object
          properties:
            copies: {type: integer, description: How many the store owns.}
            available: {type: integer, description: How many are on the shelf.}
    subresources:
      scale: {specReplicasPath: .spec.copies, statusReplicasPath: .status.copies}
    additionalPrinterColumns:
      - {name: Copies, type: integer, jsonPath: .status.copies}
      - {name: Available, type: integer, jsonPath: .status.available}
  queries:
    # A store that owns any copy has an object for every film, so that it can scale up from zero.
    list:
      keysetColumn: page_key
      maxRows: 100000
      sql: &stock |
        select page.*, counted.*
        from (
          select 'store-' || s.store_id as namespace, lower(replace(f.title, ' ', '-')) as name,
                 s.store_id::bigint << 32 | f.film_id as page_key, s.store_id, f.film_id
          from store s
          cross join film f
          where exists (select from inventory i where i.store_id = s.store_id)
            and (:namespace::text is null or 'store-' || s.store_id = :namespace)
            and (:name::text is null or lower(replace(f.title, ' ', '-')) = :name)
            and s.store_id::bigint << 32 | f.film_id > coalesce(:after::bigint, -1)
          order by page_key
          limit :limit
        ) page
        cross join lateral (
          select count(*) as wanted, count(*) as copies,
                 count(*) filter (where not exists (
                   select from rental r where r.inventory_id = i.inventory_id and r.return_date is null
                 )) as available
          from inventory i
          where i.store_id = page.store_id and i.film_id = page.film_id
        ) counted
        order by page_key
    get:
      sql: *stock
    # A statement does not see its own changes, so the answer adds them to the counts before.
    update:
      sql: |
        with shelf as (
          select store_id, film_id
          from store
          cross join film
          where 'store-' || store_id = :namespace and lower(replace(title, ' ', '-')) = :name
        ), owned as (
          select i.inventory_id,
                 count(r.rental_id) > 0 as ever_rented,
                 count(r.rental_id) > count(r.return_date) as is_out
          from shelf
          join inventory i using (store_id, film_id)
          left join rental r using (inventory_id)
          group by i.inventory_id
        ), added as (
          insert into inventory (store_id, film_id)
          select store_id, film_id
          from shelf, generate_series(1, :wanted::int - (select count(*) from owned))
          returning 1
        ), removed as (
          delete from inventory
          where inventory_id in (
            select inventory_id
            from owned
            where not ever_rented
            order by inventory_id desc
            limit greatest((select count(*) from owned) - :wanted, 0))
          returning 1
        ), total as (
          select (select count(*) from owned) + (select count(*) from added)
                   - (select count(*) from removed) as copies
        )
        select :namespace as namespace, :name as name, copies as wanted, copies,
               copies - (select count(*) from owned where is_out) as available
        from shelf, total
  mapping:
    namespace: namespace
    name: name
    fields:
      - {column: wanted, path: spec.copies, type: integer}
      - {column: copies, path: status.copies, type: integer}
      - {column: available, path: status.available, type: integer}
  watch: {disabled: true}
