# List types and map types.
cases:
- {type: {type: array, items: {type: string}, x-kubernetes-list-type: set}, value: [a, b], expect: ok}
- {type: {type: array, items: {type: string}, x-kubernetes-list-type: set}, value: [a, b, a, a, b], expect: 422, says: 'Duplicate value: "a"'}
- {type: {type: array, items: {type: integer}, x-kubernetes-list-type: set}, value: [1, 1], expect: 422, says: "Duplicate value: 1"}
- {type: {type: array, items: {type: number}, x-kubernetes-list-type: set}, value: [1234567.5, 1234567.5], expect: 422, says: "Duplicate value: 1.2345675e+06"}
- {type: {type: array, items: {x-kubernetes-int-or-string: true}, x-kubernetes-list-type: set}, value: [1, "1"], expect: ok}
- {type: {type: array, items: {type: array, items: {type: integer}}, x-kubernetes-list-type: set}, value: [[1, 2], [2, 1]], expect: ok}
- {type: {type: array, items: {type: array, items: {type: integer}}, x-kubernetes-list-type: set}, value: [[1], [1]], expect: 422, says: "Duplicate value: [1]"}
- type: {type: array, items: {type: object, properties: {a: {type: string}}, x-kubernetes-map-type: atomic}, x-kubernetes-list-type: set}
  value: [{a: "<"}, {a: "<"}]
  expect: 422
  says: 'Duplicate value: {"a":"\u003c"}'
- type: {type: array, items: {type: object, properties: {a: {type: string}}, x-kubernetes-map-type: atomic}, x-kubernetes-list-type: set}
  value: [{a: b}, {}]
  expect: ok
- {type: {type: array, items: {type: string}, x-kubernetes-list-type: set}, value: [null, null], expect: 422, says: "Duplicate value: null"}
- {type: {type: array, items: {type: integer}, x-kubernetes-list-type: atomic}, value: [1, 1], expect: ok}
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  value: [{k: a}, {k: b}]
  expect: ok
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  value: [{k: a, v: 1}, {k: a, v: 2}, {k: a}]
  expect: 422
  says: 'Duplicate value: {"k":"a"}'
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  value: [{}, {}]
  expect: 422
  says: "Duplicate value: {}"
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  value: [1]
  expect: 422
  says: 'must be of type object: "integer"'
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  value: [null]
  expect: 422
  says: 'must be of type object: "null"'
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  value: [null, {}]
  expect: 422
  says: "Duplicate value: {}"
- type: {type: array, items: {type: object, properties: {k: {type: string}, p: {type: integer, default: 80}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, p]}
  value: [{k: a}, {k: a, p: 81}]
  expect: ok
- type: {type: array, items: {type: object, properties: {k: {type: string}, p: {type: integer, default: 80}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, p]}
  value: [{k: a}, {k: a, p: 80}]
  expect: 422
  says: 'Duplicate value: {"k":"a","p":80}'
- type: {type: object, additionalProperties: {type: array, items: {type: integer}, x-kubernetes-list-type: set}}
  value: {a: [1, 1]}
  expect: 422
  says: "Duplicate value: 1"
- type: {type: array, items: {type: array, items: {type: integer}, x-kubernetes-list-type: set}}
  value: [[1], [2, 2]]
  expect: 422
  says: "Duplicate value: 2"
- {type: {type: object, additionalProperties: {type: integer}, x-kubernetes-map-type: atomic}, value: {a: 1}, expect: ok}
- type: {type: object, additionalProperties: {type: integer}, x-kubernetes-map-type: granular}
  value: {a: b}
  expect: 422
  says: 'must be of type integer: "string"'
