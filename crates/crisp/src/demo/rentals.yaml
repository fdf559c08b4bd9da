# A table with no journal is polled, and is read-only unless it says otherwise.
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
    additionalPrinterColumns:
      - {name: Film, type: string, jsonPath: .spec.filmRef.name}
      - {name: Days, type: integer, jsonPath: .spec.days}
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}

  table:
    name: rentals
    references: {film: {kind: Film}}
    createdColumn: rented_at
