# No uid is mapped, so crisp derives a stable one. Watch polls the whole list.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-stores
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: Store
    plural: stores
    scope: Cluster
    categories: [pagila]
    schema:
      description: A shop. Its name is also the namespace of its staff, customers, stock and sales.
      type: object
      properties:
        spec:
          type: object
          properties:
            manager: {type: string, description: The manager's full name.}
            phone: {type: string, description: The shop's number.}
            address:
              description: Where the shop is.
              type: object
              properties:
                street: {type: string}
                district: {type: string}
                postalCode: {type: string}
                city: {type: string}
                country: {type: string}
    additionalPrinterColumns:
      - {name: City, type: string, jsonPath: .spec.address.city}
      - {name: Country, type: string, jsonPath: .spec.address.country}
      - {name: Manager, type: string, jsonPath: .spec.manager}
  queries:
    # It binds neither :after nor :offset, so a list is never paged.
    list:
      sql: &stores |
        select 'store-' || s.store_id as name,
               -- A change to any of the joined rows is a change to the object.
               (date_part('epoch', greatest(s.last_update, a.last_update, ci.last_update,
                                            co.last_update, m.last_update)) * 1e6)::bigint as version,
               m.first_name || ' ' || m.last_name as manager,
               a.phone, a.address, a.district, a.postal_code, ci.city, co.country
        from store s
        join address a using (address_id)
        join city ci using (city_id)
        join country co using (country_id)
        left join staff m on m.staff_id = s.manager_staff_id
        where :name::text is null or 'store-' || s.store_id = :name
        order by s.store_id
    get:
      sql: *stores
  mapping:
    name: name
    resourceVersion: version
    fields:
      - {column: manager, path: spec.manager, omitEmpty: true}
      - {column: phone, path: spec.phone}
      - {column: address, path: spec.address.street}
      - {column: district, path: spec.address.district}
      - {column: postal_code, path: spec.address.postalCode, omitEmpty: true}
      - {column: city, path: spec.address.city}
      - {column: country, path: spec.address.country}
---
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-staff
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: StaffMember
    plural: staffmembers
    scope: Namespaced
    categories: [pagila]
    schema:
      description: Someone who works at a store, named for their login.
      type: object
      properties:
        spec:
          type: object
          properties:
            id: {type: integer, description: What Rentals and Payments call staffID.}
            firstName: {type: string, description: Given name.}
            lastName: {type: string, description: Family name.}
            email: {type: string, description: Work address.}
            active: {type: boolean, description: Whether they still work there.}
    additionalPrinterColumns:
      - {name: ID, type: integer, jsonPath: .spec.id}
      - {name: First, type: string, jsonPath: .spec.firstName}
      - {name: Last, type: string, jsonPath: .spec.lastName}
      - {name: Active, type: boolean, jsonPath: .spec.active}
  queries:
    # The table also has a password and a picture. What is never selected cannot leak.
    list:
      # Logins repeat across stores, so pages go by the id.
      keysetColumn: staff_id
      sql: &staff |
        select 'store-' || store_id as namespace, lower(username) as name,
               (date_part('epoch', last_update) * 1e6)::bigint as version,
               staff_id, first_name, last_name, email, active
        from staff
        where (:namespace::text is null or 'store-' || store_id = :namespace)
          and (:name::text is null or lower(username) = :name)
          and staff_id > coalesce(:after, -1)
        order by staff_id
        limit :limit
    get:
      sql: *staff
  mapping:
    namespace: namespace
    name: name
    resourceVersion: version
    fields:
      - {column: staff_id, path: spec.id, type: integer}
      - {column: first_name, path: spec.firstName}
      - {column: last_name, path: spec.lastName}
      - {column: email, path: spec.email, omitEmpty: true}
      - {column: active, path: spec.active, type: boolean}
  watch: {disabled: true}
---
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-customers
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: Customer
    plural: customers
    scope: Namespaced
    categories: [pagila]
    schema:
      description: A customer, in the namespace of their home store.
      type: object
      properties:
        spec:
          type: object
          properties:
            id: {type: integer, description: What Rentals and Payments call customerID.}
            firstName: {type: string, description: Given name.}
            lastName: {type: string, description: Family name.}
            email: {type: string, description: Where receipts go.}
            active: {type: boolean, description: Whether the account is open.}
    additionalPrinterColumns:
      - {name: First, type: string, jsonPath: .spec.firstName}
      - {name: Last, type: string, jsonPath: .spec.lastName}
      - {name: Active, type: boolean, jsonPath: .spec.active}
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
  queries:
    # last_update may be NULL, and then the day of joining stands in as the version.
    list:
      keysetColumn: customer_id
      sql: |
        select 'store-' || store_id as namespace, 'customer-' || customer_id as name,
               (coalesce(date_part('epoch', last_update), date_part('epoch', create_date))
                 * 1e6)::bigint as version,
               customer_id, create_date, first_name, last_name, email,
               activebool and coalesce(active, 1) <> 0 as active
        from customer
        where (:namespace::text is null or 'store-' || store_id = :namespace)
          and customer_id > coalesce(:after, -1)
        order by customer_id
        limit :limit
    # Taking the id out of the name lets the primary key find the row. Any other name gives NULL.
    get:
      sql: |
        select 'store-' || store_id as namespace, 'customer-' || customer_id as name,
               (coalesce(date_part('epoch', last_update), date_part('epoch', create_date))
                 * 1e6)::bigint as version,
               customer_id, create_date, first_name, last_name, email,
               activebool and coalesce(active, 1) <> 0 as active
        from customer
        where 'store-' || store_id = :namespace
          and customer_id = substring(:name::text, '^customer-(0|[1-9][0-9]{0,9})$')::bigint
  mapping:
    namespace: namespace
    name: name
    resourceVersion: version
    creationTimestamp: create_date
    fields:
      - {column: customer_id, path: spec.id, type: integer}
      - {column: first_name, path: spec.firstName}
      - {column: last_name, path: spec.lastName}
      - {column: email, path: spec.email, omitEmpty: true}
      - {column: active, path: spec.active, type: boolean}
  watch: {disabled: true}
