# The table has no last_update, so crisp makes the version from the content.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-payments
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: Payment
    plural: payments
    scope: Namespaced
    categories: [pagila]
    schema:
      description: Money taken for a Rental, in that Rental's namespace.
      type: object
      properties:
        spec:
          type: object
          properties:
            amount: {type: string, description: "The sum, to the cent."}
            rental: {type: string, description: The name of the Rental.}
            customerID: {type: integer, description: The id of the Customer who paid.}
            staffID: {type: integer, description: The id of the StaffMember who took it.}
    additionalPrinterColumns:
      - {name: Amount, type: string, jsonPath: .spec.amount}
      - {name: Rental, type: string, jsonPath: .spec.rental}
      - {name: Customer, type: integer, jsonPath: .spec.customerID}
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
  queries:
    # payment is partitioned by month. One list runs over all partitions.
    list:
      keysetColumn: payment_id
      # Room for a client that asks for no pages. Past either limit, its read fails whole.
      maxRows: 100000
      maxBytes: 16Mi
      sql: |
        select 'store-' || i.store_id as namespace, 'payment-' || p.payment_id as name,
               p.payment_id, p.payment_date, p.amount, p.customer_id, p.staff_id,
               'rental-' || p.rental_id as rental
        from payment p
        join rental r using (rental_id)
        join inventory i using (inventory_id)
        where (:namespace::text is null
               or i.store_id = substring(:namespace, '^store-(0|[1-9][0-9]{0,9})$')::bigint)
          and p.payment_id > coalesce(:after, -1)
        order by p.payment_id
        limit :limit
    # Gives a paged list its remainingItemCount.
    count:
      sql: |
        select count(*)
        from payment p
        join rental r using (rental_id)
        join inventory i using (inventory_id)
        where :namespace::text is null
           or i.store_id = substring(:namespace, '^store-(0|[1-9][0-9]{0,9})$')::bigint
    get:
      sql: |
        select 'store-' || i.store_id as namespace, 'payment-' || p.payment_id as name,
               p.payment_id, p.payment_date, p.amount, p.customer_id, p.staff_id,
               'rental-' || p.rental_id as rental
        from payment p
        join rental r using (rental_id)
        join inventory i using (inventory_id)
        where 'store-' || i.store_id = :namespace
          and p.payment_id = substring(:name::text, '^payment-(0|[1-9][0-9]{0,9})$')::bigint
  mapping:
    namespace: namespace
    name: name
    creationTimestamp: payment_date
    fields:
      - {column: amount, path: spec.amount}
      - {column: rental, path: spec.rental}
      - {column: customer_id, path: spec.customerID, type: integer}
      - {column: staff_id, path: spec.staffID, type: integer}
  watch: {disabled: true}
