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
    schema:
      description: A film that the shop rents out.
      type: object
      required: [spec]
      properties:
        spec:
          type: object
          description: The film, and the shop's stock of it.
          required: [title]
          properties:
            title: {type: string, description: The title on the box.}
            genre: {type: string, description: The shelf that it stands on.}
            year: {type: integer, description: The year of release.}
            minutes: {type: integer, minimum: 1, description: The running time.}
            copies: {type: integer, minimum: 0, description: Copies that the shop owns; one if not given.}
        status:
          type: object
          description: What the database works out.
          properties:
            rented: {type: integer, description: "Copies that are out, counted from the rentals."}
    additionalPrinterColumns:
      - {name: Title, type: string, jsonPath: .spec.title}
      - {name: Genre, type: string, jsonPath: .spec.genre}
      - {name: Year, type: integer, jsonPath: .spec.year}
      - {name: Minutes, type: integer, jsonPath: .spec.minutes, priority: 1}
      - {name: Copies, type: integer, jsonPath: .spec.copies}
      - {name: Rented, type: integer, jsonPath: .status.rented}
    selectableFields:
      - {jsonPath: .spec.genre, column: genre}

  queries:
    list:
      sql: |
        select films.*, (select count(*) from rentals where film = slug) as rented
        from films
        where (:after is null or slug > :after) and (:genre is null or genre = :genre)
        order by slug
        limit :limit
    get:
      sql: |
        select films.*, (select count(*) from rentals where film = slug) as rented
        from films
        where slug = :name
    create:
      sql: |
        insert into films (slug, title, genre, year, minutes, copies, labels, annotations)
        values (:name, :title, :genre, :year, :minutes, coalesce(:copies, 1), :labels, :annotations)
    update:
      sql: |
        update films
        set title = :title, genre = :genre, year = :year, minutes = :minutes,
            copies = coalesce(:copies, 1), labels = :labels, annotations = :annotations
        where slug = :name
    delete:
      sql: delete from films where slug = :name

  mapping:
    name: slug
    creationTimestamp: added_at
    labelsFrom: labels
    annotationsFrom: annotations
    fields:
      - {column: title, path: spec.title}
      - {column: genre, path: spec.genre, omitEmpty: true}
      - {column: year, path: spec.year, type: integer, omitEmpty: true}
      - {column: minutes, path: spec.minutes, type: integer, omitEmpty: true}
      - {column: copies, path: spec.copies, type: integer}
      - {column: rented, path: status.rented, type: integer}

  # A watch also sees changes that are made in plain SQL, this soon.
  watch:
    pollInterval: 1s
