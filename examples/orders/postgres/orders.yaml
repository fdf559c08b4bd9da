apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: orders
spec:
  dataSource:
    driver: postgres
    # With --local-dsn-from-env, this is the variable ORDERS_DB_DSN.
    secretRef: {name: orders-db, namespace: kube-crisp}

  resource:
    group: store.example.com
    version: v1alpha1
    kind: Order
    plural: orders
    scope: Namespaced
    schema:
      description: An order for one item, kept as a row of the table orders.
      type: object
      required: [spec]
      properties:
        spec:
          description: What was ordered, and by whom.
          type: object
          required: [customer, item, quantity, priceCents]
          properties:
            customer:
              description: The account that pays.
              type: string
              maxLength: 200
            item:
              description: The product ordered.
              type: string
              maxLength: 200
            quantity:
              description: How many units.
              type: integer
              format: int32
              minimum: 1
            priceCents:
              description: The price of one unit, in cents.
              type: integer
              format: int64
              minimum: 0
            notes:
              description: Instructions for the delivery.
              type: string
              maxLength: 2000
    additionalPrinterColumns:
      - {name: Customer, type: string, jsonPath: .spec.customer}
      - {name: Item, type: string, jsonPath: .spec.item}
      - {name: Quantity, type: integer, jsonPath: .spec.quantity}
      - {name: Cents, type: integer, jsonPath: .spec.priceCents, priority: 1}
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    selectableFields:
      - {jsonPath: .spec.customer, column: customer}

  queries:
    # One namespace's keys lie between "NS/" and "NS0", so a page is one range of the index.
    list:
      keysetColumn: page_key
      sql: |
        select *
        from orders
        where page_key > coalesce(:after, :namespace || '/', '')
          and page_key < coalesce(:namespace || '0', '~')
          and (:namespace is null or namespace = :namespace)
          and (:customer::text is null or customer = :customer)
          and (:label_region::text is null or region = :label_region)
        order by page_key
        limit :limit
    count:
      sql: |
        select count(*)
        from orders
        where (:namespace::text is null or namespace = :namespace)
          and (:customer::text is null or customer = :customer)
          and (:label_region::text is null or region = :label_region)
    get:
      sql: |
        select *
        from orders
        where namespace = :namespace and name = :name
    create:
      sql: |
        insert into orders (namespace, name, uid, customer, item, quantity, price_cents, notes,
                            region, labels, annotations, managed_fields)
        values (:namespace, :name, :uid, :customer, :item, :quantity, :price_cents, :notes,
                :region, :labels, :annotations, :managed_fields)
        returning *
    # The generation counts changes to spec, and not those to labels or annotations.
    update:
      sql: |
        update orders
        set generation = generation + (
              (customer, item, quantity, price_cents, notes)
              is distinct from (:customer, :item, :quantity, :price_cents, :notes)
            )::int,
            customer = :customer, item = :item, quantity = :quantity,
            price_cents = :price_cents, notes = :notes, region = :region,
            labels = :labels, annotations = :annotations, managed_fields = :managed_fields
        where namespace = :namespace and name = :name and version = :resourceVersion
        returning *
    delete:
      sql: |
        delete from orders
        where namespace = :namespace and name = :name and version = :resourceVersion

  mapping:
    namespace: namespace
    name: name
    uid: uid
    resourceVersion: version
    generation: generation
    creationTimestamp: created_at
    # One label has a column of its own, so that SQL can select by it. The rest are kept as JSON.
    labels:
      store.example.com/region: region
    labelsFrom: labels
    annotationsFrom: annotations
    managedFields: managed_fields
    fields:
      - {column: customer, path: spec.customer}
      - {column: item, path: spec.item}
      - {column: quantity, path: spec.quantity, type: integer}
      - {column: price_cents, path: spec.priceCents, type: integer}
      - {column: notes, path: spec.notes, omitEmpty: true}

  watch:
    pollInterval: 1s
