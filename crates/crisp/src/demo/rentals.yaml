# The least that a projection needs: one query and a mapping. With no write queries, it is read-only.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: demo-rentals
spec:
  dataSource:
    driver: sqlite
    secretRef: {name: demo-db, namespace: kube-crisp}

  resource:
    group: demo.example.com
    version: v1
    kind: Rental
    plural: rentals
    scope: Cluster
    schema:
      description: A copy of a film that is out.
      type: object
      properties:
        spec:
          type: object
          description: What was rented.
          properties:
            film: {type: string, description: The name of the Film.}
            days: {type: integer, description: How long it may be kept.}
    additionalPrinterColumns:
      - {name: Film, type: string, jsonPath: .spec.film}
      - {name: Days, type: integer, jsonPath: .spec.days}
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}

  queries:
    list:
      sql: select * from rentals order by ticket

  mapping:
    name: ticket
    creationTimestamp: rented_at
    fields:
      - {column: film, path: spec.film}
      - {column: days, path: spec.days, type: integer}
