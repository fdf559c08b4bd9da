# An object of 20 fields, with 10 rules.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: shipments}
spec:
  dataSource: {driver: postgres, secretRef: {name: orders-db, namespace: default}}
  resource:
    group: store.example.com
    version: v1
    kind: Shipment
    plural: shipments
    scope: Namespaced
    schema:
      type: object
      properties:
        spec:
          type: object
          required: [customer, carrier, parcels]
          properties:
            customer: {type: string, maxLength: 63, pattern: "^[a-z-]+$"}
            carrier: {type: string, enum: [road, rail, air]}
            email: {type: string, maxLength: 200}
            street: {type: string, maxLength: 200}
            city: {type: string, maxLength: 100}
            postcode: {type: string, maxLength: 10}
            country: {type: string, minLength: 2, maxLength: 2}
            currency: {type: string, maxLength: 3, default: EUR}
            parcels: {type: integer, minimum: 1}
            minGrams: {type: integer}
            maxGrams: {type: integer}
            priceCents: {type: integer, format: int64}
            insuredCents: {type: integer, format: int64}
            discount: {type: number, maximum: 1}
            express: {type: boolean}
            fragile: {type: boolean}
            pickUp: {type: string, format: date-time}
            deliverBy: {type: string, format: date-time}
            tags: {type: array, maxItems: 10, items: {type: string, maxLength: 20}, x-kubernetes-list-type: set}
            references: {type: object, maxProperties: 10, additionalProperties: {type: string, maxLength: 40}}
          x-kubernetes-validations:
            - rule: self.minGrams <= self.maxGrams
            - rule: self.insuredCents <= self.priceCents * 10
            - rule: "!self.express || self.carrier == 'air'"
            - rule: "!self.fragile || self.parcels < 10"
            - rule: self.pickUp < self.deliverBy
            - rule: self.email.contains('@')
            - rule: self.postcode.matches('^[0-9]{4,5}$')
            - rule: self.country == self.country.upperAscii()
            - rule: self.tags.all(tag, size(tag) > 1)
            - rule: self.references.exists(key, key.startsWith('order'))
  queries:
    list:
      sql: select * from shipments
    get:
      sql: select * from shipments where namespace = :namespace and name = :name
    create:
      sql: insert into shipments values (:namespace, :name, :managed_fields, :spec) returning *
  mapping:
    namespace: namespace
    name: name
    managedFields: managed_fields
    fields:
      - {column: spec, path: spec, type: json}
