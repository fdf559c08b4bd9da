# Serves the table films as the kind Film. Save a change and the running demo takes it up.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: demo-films
spec:
  dataSource:
    driver: sqlite
    # The demo passes its own database. For crisp serve --local-dsn-from-env, set DEMO_DB_DSN.
    secretRef: {name: demo-db, namespace: kube-crisp}

  resource:
    group: demo.example.com
    version: v1
    kind: Film
    plural: films
    scope: Cluster
    additionalPrinterColumns:
      - {name: Title, type: string, jsonPath: .spec.title}
      - {name: Genre, type: string, jsonPath: .spec.genre}
      - {name: Year, type: integer, jsonPath: .spec.year}
      - {name: Minutes, type: integer, jsonPath: .spec.minutes, priority: 1}
      - {name: Copies, type: integer, jsonPath: .spec.copies}

  # The schema and the statements follow from the table.
  table:
    name: films
    columns: [title, genre, year, minutes, copies]
    createdColumn: added_at
    writable: true
    # Triggers tell watchers of every change, and labels and annotations get a place.
    journal: true
