apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-films
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: Film
    plural: films
    scope: Cluster
    categories: [pagila]
    shortNames: [fl]
    schema:
      description: A film in the catalogue, named for its title.
      type: object
      required: [spec]
      properties:
        spec:
          description: The film and its terms of rental.
          type: object
          required: [title, rentalDays, rentalRate, replacementCost]
          properties:
            title:
              description: The title. The name is made of it, so it cannot change.
              type: string
              maxLength: 253
              x-kubernetes-validations:
                - {rule: self == oldSelf, message: the title cannot change}
            description: {type: string, description: The plot in a sentence.}
            releaseYear: {type: integer, minimum: 1901, maximum: 2155, description: Year of release.}
            rating: {type: string, enum: [G, PG, PG-13, R, NC-17], description: The MPAA rating.}
            minutes: {type: integer, minimum: 1, maximum: 32767, description: Running time.}
            rentalDays: {type: integer, minimum: 1, maximum: 32767, description: Length of a rental.}
            rentalRate:
              description: Price of a rental. Money is a string, so that no digit is lost.
              type: string
              pattern: '^[0-9]{1,2}(\.[0-9]{1,2})?$'
            replacementCost:
              description: Price of a lost copy.
              type: string
              pattern: '^[0-9]{1,3}(\.[0-9]{1,2})?$'
            specialFeatures: {type: array, items: {type: string}, description: Extras on the disc.}
        status:
          description: What the database works out.
          type: object
          properties:
            rentalsToBreakEven: {type: integer, description: Rentals that pay for one copy.}
            categories: {type: array, items: {type: string}, description: Names of its Categories.}
    additionalPrinterColumns:
      - {name: Title, type: string, jsonPath: .spec.title}
      - {name: Rating, type: string, jsonPath: .spec.rating}
      - {name: Rate, type: string, jsonPath: .spec.rentalRate}
      - {name: Minutes, type: integer, jsonPath: .spec.minutes}
      - {name: Break-even, type: integer, jsonPath: .status.rentalsToBreakEven}
    selectableFields:
      - {jsonPath: .spec.rating, column: rating}
  queries:
    # A get binds :name and leaves :limit and :offset NULL, so one statement serves both.
    list:
      sql: &films |
        select lower(replace(f.title, ' ', '-')) as name,
               (date_part('epoch', f.last_update) * 1e6)::bigint as version,
               f.title, f.description, f.release_year, f.rating, f.length,
               f.rental_duration, f.rental_rate, f.replacement_cost,
               to_json(f.special_features) as special_features,
               ceil(f.replacement_cost / nullif(f.rental_rate, 0))::int as rentals_to_break_even,
               lower(l.name) as language,
               c.first as category, c.every as categories
        from (
          select *
          from film
          where (:name::text is null or lower(replace(title, ' ', '-')) = :name)
            and (:rating::text is null or coalesce(rating::text, '') = :rating)
          order by title, film_id
          limit :limit offset :offset
        ) f
        join language l using (language_id)
        -- Most films have several categories, and a plain join would list them once for each.
        cross join lateral (
          select min(slug) as first, json_agg(slug order by slug) as every
          from film_category
          join category using (category_id), lower(replace(name, ' ', '-')) slug
          where film_id = f.film_id
        ) c
        order by f.title, f.film_id
    get:
      sql: *films
    update:
      sql: |
        update film
        set description = :description, release_year = :release_year, rating = :rating,
            length = :length, rental_duration = :rental_duration,
            rental_rate = :rental_rate, replacement_cost = :replacement_cost,
            special_features = case when :special_features::json is not null
              then array(select json_array_elements_text(:special_features)) end,
            language_id = case when :language::text is null then language_id
              else (select l.language_id from language l where lower(l.name) = :language) end
        where lower(replace(title, ' ', '-')) = :name
          and (date_part('epoch', last_update) * 1e6)::bigint = :resourceVersion
  mapping:
    name: name
    resourceVersion: version
    labels:
      pagila.example.com/rating: rating
      pagila.example.com/language: language
      pagila.example.com/category: category
    fields:
      - {column: title, path: spec.title}
      - {column: description, path: spec.description, omitEmpty: true}
      - {column: release_year, path: spec.releaseYear, type: integer, omitEmpty: true}
      - {column: rating, path: spec.rating, omitEmpty: true}
      - {column: length, path: spec.minutes, type: integer, omitEmpty: true}
      - {column: rental_duration, path: spec.rentalDays, type: integer}
      - {column: rental_rate, path: spec.rentalRate}
      - {column: replacement_cost, path: spec.replacementCost}
      - {column: special_features, path: spec.specialFeatures, type: json, omitEmpty: true}
      - {column: rentals_to_break_even, path: status.rentalsToBreakEven, type: integer, omitEmpty: true}
      - {column: categories, path: status.categories, type: json, omitEmpty: true}
  watch: {disabled: true}
---
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-actors
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: Actor
    plural: actors
    scope: Cluster
    categories: [pagila]
    schema:
      description: An actor. Two may share a name, so the object's name ends in the id.
      type: object
      properties:
        spec:
          type: object
          properties:
            firstName: {type: string, description: Given name.}
            lastName: {type: string, description: Family name.}
        status:
          type: object
          properties:
            films: {type: integer, description: How many films they appear in.}
    additionalPrinterColumns:
      - {name: First, type: string, jsonPath: .spec.firstName}
      - {name: Last, type: string, jsonPath: .spec.lastName}
      - {name: Films, type: integer, jsonPath: .status.films}
  queries:
    list:
      sql: &actors |
        select name, first_name, last_name,
               (date_part('epoch', last_update) * 1e6)::bigint as version,
               (select count(*) from film_actor fa where fa.actor_id = a.actor_id) as films
        from actor a,
             regexp_replace(lower(concat_ws('-', first_name, last_name, actor_id)),
                            '[^a-z0-9]+', '-', 'g') name
        where (:name::text is null or name = :name)
          and (:after::text is null or name > :after)
        order by name
        limit :limit
    get:
      sql: *actors
  mapping:
    name: name
    resourceVersion: version
    fields:
      - {column: first_name, path: spec.firstName}
      - {column: last_name, path: spec.lastName}
      - {column: films, path: status.films, type: integer}
  watch: {disabled: true}
---
# The least that a projection needs: one statement. crisp finds a single object in its answer.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata:
  name: pagila-categories
spec:
  dataSource:
    driver: postgres
    secretRef: {name: pagila-db, namespace: kube-crisp}
  resource:
    group: pagila.example.com
    version: v1alpha1
    kind: Category
    plural: categories
    scope: Cluster
    categories: [pagila]
    schema:
      description: A genre of film.
      type: object
      properties:
        spec:
          type: object
          properties:
            title: {type: string, description: The genre as it is printed.}
    additionalPrinterColumns:
      - {name: Title, type: string, jsonPath: .spec.title}
  queries:
    list:
      sql: |
        select lower(replace(name, ' ', '-')) as slug, name as title,
               (date_part('epoch', last_update) * 1e6)::bigint as version
        from category
        order by slug
  mapping:
    name: slug
    resourceVersion: version
    fields:
      - {column: title, path: spec.title}
  watch: {disabled: true}
