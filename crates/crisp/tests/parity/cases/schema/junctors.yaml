# `allOf`, `anyOf`, `oneOf` and `not`.
cases:
- {type: {type: integer, allOf: [{minimum: 2}, {multipleOf: 2}]}, value: 4, expect: ok}
- {type: {type: integer, allOf: [{minimum: 2}, {multipleOf: 2}]}, value: 3, expect: 422, says: "must validate all the schemas (allOf)"}
- {type: {type: integer, allOf: [{minimum: 2}, {multipleOf: 2}]}, value: 1, expect: 422, says: "must validate all the schemas (allOf). None validated"}
- {type: {type: integer, allOf: [{minimum: 2}, {minimum: 2}]}, value: 1, expect: 422, says: "must validate all the schemas (allOf). None validated"}
- {type: {type: integer, anyOf: [{maximum: 1}, {minimum: 5}]}, value: 1, expect: ok}
- {type: {type: integer, anyOf: [{maximum: 1}, {minimum: 5}]}, value: 5, expect: ok}
- {type: {type: integer, anyOf: [{maximum: 1}, {minimum: 5}]}, value: 3, expect: 422, says: "must validate at least one schema (anyOf)"}
- {type: {type: integer, oneOf: [{multipleOf: 2}, {multipleOf: 3}]}, value: 2, expect: ok}
- type: {type: integer, oneOf: [{multipleOf: 2}, {multipleOf: 3}]}
  value: 6
  expect: 422
  says: "must validate one and only one schema (oneOf). Found 2 valid alternatives"
- type: {type: integer, oneOf: [{multipleOf: 2}, {multipleOf: 3}]}
  value: 5
  expect: 422
  says: "must validate one and only one schema (oneOf). Found none valid"
- {type: {type: integer, not: {enum: [1]}}, value: 2, expect: ok}
- {type: {type: integer, not: {enum: [1]}}, value: 1, expect: 422, says: "must not validate the schema (not)"}
- {type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, oneOf: [{required: [a]}, {required: [b]}]}, value: {a: 1}, expect: ok}
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, oneOf: [{required: [a]}, {required: [b]}]}
  value: {a: 1, b: 1}
  expect: 422
  says: "must validate one and only one schema (oneOf). Found 2 valid alternatives"
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, oneOf: [{required: [a]}, {required: [b]}]}
  value: {}
  expect: 422
  says: "must validate one and only one schema (oneOf). Found none valid"
- {type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, not: {required: [a, b]}}, value: {a: 1}, expect: ok}
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, not: {required: [a, b]}}
  value: {a: 1, b: 1}
  expect: 422
  says: "must not validate the schema (not)"
- {type: {type: string, anyOf: [{format: ipv4}, {format: ipv6}]}, value: "::1", expect: ok}
- {type: {type: string, anyOf: [{format: ipv4}, {format: ipv6}]}, value: x, expect: 422, says: "must validate at least one schema (anyOf)"}
- {type: {type: array, items: {type: integer}, anyOf: [{items: {minimum: 1}}, {maxItems: 1}]}, value: [0], expect: ok}
- type: {type: array, items: {type: integer}, anyOf: [{items: {minimum: 1}}, {maxItems: 1}]}
  value: [0, 0]
  expect: 422
  says: "must validate at least one schema (anyOf)"
- {type: {type: integer, nullable: true, not: {}}, value: null, expect: ok}
- {type: {type: integer, nullable: true, not: {}}, value: 1, expect: 422, says: "must not validate the schema (not)"}
- {type: {type: integer, anyOf: [{allOf: [{minimum: 5}, {not: {enum: [6]}}]}, {enum: [0]}]}, value: 5, expect: ok}
- {type: {type: integer, anyOf: [{allOf: [{minimum: 5}, {not: {enum: [6]}}]}, {enum: [0]}]}, value: 6, expect: 422, says: "must not validate the schema (not)"}

# Of branches that all fail, the one that looked at the most is reported.
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{required: [c]}, {properties: {a: {minimum: 5}}}]}
  value: {a: 1}
  expect: 422
  says: "must validate at least one schema (anyOf)"
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{required: [c]}, {properties: {a: {minimum: 5}}}]}
  value: {a: 5}
  expect: ok
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, oneOf: [{properties: {a: {minimum: 5}}}, {properties: {a: {minimum: 7}, b: {minimum: 0}}}]}
  value: {a: 1, b: 1}
  expect: 422
  says: "must validate one and only one schema (oneOf). Found none valid"
- {type: {type: string, anyOf: [{minLength: 5}, {format: date}]}, value: x, expect: 422, says: "must validate at least one schema (anyOf)"}
