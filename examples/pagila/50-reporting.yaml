apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-store-sales
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: StoreSales
    plural: storesales
    scope: Cluster
    categories: [pagila]
    schema:
      description: The takings of a store that has any, named for its city and country.
      type: object
      properties:
        status:
          description: A report has nothing to ask for, so there is no spec.
          type: object
          properties:
            location: {type: string, description: City and country.}
            manager: {type: string, description: The manager's full name.}
            totalSales: {type: string, description: The sum of its Payments.}
    additionalPrinterColumns:
      - {name: Location, type: string, jsonPath: .status.location}
      - {name: Manager, type: string, jsonPath: .status.manager}
      - {name: Sales, type: string, jsonPath: .status.totalSales}
  queries:
    # The view is worked out afresh each time, and the version says when. That rules out a watch,
    # which would report a change at every poll.
    list:
      sql: |
        select btrim(regexp_replace(lower(store), '[^a-z0-9]+', '-', 'g'), '-') as name,
               (date_part('epoch', statement_timestamp()) * 1e6)::bigint as version,
               store, manager, total_sales
        from sales_by_store
        order by name
  mapping:
    name: name
    resourceVersion: version
    fields:
      - {column: store, path: status.location}
      - {column: manager, path: status.manager}
      - {column: total_sales, path: status.totalSales}
  watch: {disabled: true}
