# A fault in a value that an update leaves alone is excused.
cases:
- {type: {type: string, maxLength: 1}, stored: ab, value: ab, expect: ok}
- {type: {type: string, maxLength: 1}, stored: ab, value: ac, expect: 422, says: "Too long: may not be more than 1 byte"}
- {type: {type: string, maxLength: 1}, stored: ab, value: a, expect: ok}
- {type: {type: integer}, stored: a, value: a, expect: ok}
- {type: {type: string, enum: [a]}, stored: b, value: b, expect: ok}
- {type: {type: string, format: uuid}, stored: b, value: b, expect: ok}
- {type: {type: integer, minimum: 5}, stored: 1, value: 1, expect: ok}
- {type: {type: integer, minimum: 5}, stored: 1, value: 2, expect: 422, says: should be greater than or equal to 5}
- {type: {type: object, properties: {a: {type: string, maxLength: 1}, b: {type: integer}}}, stored: {a: ab, b: 1}, value: {a: ab, b: 2}, expect: ok}
- type: {type: object, properties: {a: {type: string, maxLength: 1}, b: {type: integer}}}
  stored: {b: 1}
  value: {a: ab, b: 1}
  expect: 422
  says: "Too long: may not be more than 1 byte"
- {type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, required: [a]}, stored: {b: 1}, value: {b: 1}, expect: ok}
- {type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, required: [a]}, stored: {b: 1}, value: {b: 2}, expect: 422, says: Required value}
- {type: {type: object, additionalProperties: {type: string, maxLength: 1}}, stored: {a: ab}, value: {a: ab, b: c}, expect: ok}
- type: {type: object, additionalProperties: {type: string, maxLength: 1}}
  stored: {a: ab}
  value: {b: ab}
  expect: 422
  says: "Too long: may not be more than 1 byte"
- {type: {type: object, additionalProperties: {type: integer}, maxProperties: 1}, stored: {a: 1, b: 1}, value: {a: 1, b: 1}, expect: ok}
- type: {type: object, additionalProperties: {type: integer}, maxProperties: 1}
  stored: {a: 1, b: 1}
  value: {a: 1, b: 2}
  expect: 422
  says: "Too many: 2: must have at most 1 item"

# Only the items of a map list have partners.
- {type: {type: array, items: {type: string, maxLength: 1}}, stored: [ab], value: [ab], expect: ok}
- {type: {type: array, items: {type: string, maxLength: 1}}, stored: [ab], value: [ab, c], expect: 422, says: "Too long: may not be more than 1 byte"}
- {type: {type: array, items: {type: string, maxLength: 1}}, stored: [null], value: [null], expect: ok}
- {type: {type: array, items: {type: string, maxLength: 1}, x-kubernetes-list-type: set}, stored: [ab, c], value: [ab, c], expect: ok}
- type: {type: array, items: {type: string, maxLength: 1}, x-kubernetes-list-type: set}
  stored: [ab, c]
  value: [c, ab]
  expect: 422
  says: "Too long: may not be more than 1 byte"
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: string, maxLength: 1}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  stored: [{k: a, v: ab}]
  value: [{k: b}, {k: a, v: ab}]
  expect: ok
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: string, maxLength: 1}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  stored: [{k: a, v: ab}]
  value: [{k: b, v: ab}]
  expect: 422
  says: "Too long: may not be more than 1 byte"
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: string, maxLength: 1}}, required: [k]}, maxItems: 1, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  stored: [{k: a}, {k: b}]
  value: [{k: b}, {k: a}]
  expect: ok

# Branches are excused only as a whole.
- {type: {type: integer, anyOf: [{minimum: 5}]}, stored: 1, value: 1, expect: ok}
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, allOf: [{properties: {a: {minimum: 5}}}]}
  stored: {a: 1}
  value: {a: 1}
  expect: ok
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, allOf: [{properties: {a: {minimum: 5}}}]}
  stored: {a: 1}
  value: {a: 1, b: 1}
  expect: 422
  says: "must validate all the schemas (allOf). None validated"
- type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, oneOf: [{required: [a]}, {required: [b]}]}
  stored: {a: 1, b: 1}
  value: {a: 1, b: 2}
  expect: 422
  says: "must validate one and only one schema (oneOf). Found 2 valid alternatives"

# An object with undeclared fields always counts as changed.
- {type: {type: object, x-kubernetes-preserve-unknown-fields: true, required: [a]}, stored: {b: 1}, value: {b: 1}, expect: 422, says: Required value}

# One stored duplicate excuses all.
- {type: {type: array, items: {type: integer}, x-kubernetes-list-type: set}, stored: [1, 1], value: [1, 1, 2, 2], expect: ok}
- {type: {type: array, items: {type: integer}, x-kubernetes-list-type: set}, stored: [1], value: [1, 1], expect: 422, says: "Duplicate value: 1"}
- type: {type: object, properties: {a: {type: array, items: {type: integer}, x-kubernetes-list-type: set}, b: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}}}
  stored: {a: [1, 1]}
  value: {b: [{k: a}, {k: a}]}
  expect: ok
