# Unknown fields, and defaults.
cases:
- {type: {type: object, properties: {a: {type: integer}}}, value: {a: 1, z: 1, b: {c: 1}}, expect: ok, says: unknown field}
- {type: {type: object}, value: {a: 1}, expect: ok, says: unknown field}
- {type: {type: array, items: {type: object, properties: {a: {type: integer}}}}, value: [{a: 1}, {b: 1}], expect: ok, says: unknown field}
- {type: {type: object, additionalProperties: {type: object, properties: {a: {type: integer}}}}, value: {k: {b: 1}}, expect: ok, says: unknown field}
- {type: {type: object, additionalProperties: true}, value: {a: 1}, expect: ok}
- {type: {type: object, additionalProperties: true}, value: {a: {b: 1}}, expect: ok, says: unknown field}
- {type: {type: object, additionalProperties: true}, value: {a: [{b: 1}]}, expect: ok, says: unknown field}
- type: {type: object, properties: {a: {type: object, properties: {b: {type: integer}}}}, additionalProperties: true}
  value: {a: {c: 1}, d: 1}
  expect: ok
  says: unknown field
- {type: {type: object, x-kubernetes-preserve-unknown-fields: true}, value: {a: {b: [{c: 1}]}}, expect: ok}
- type: {type: object, properties: {a: {type: object, properties: {b: {type: integer}}}}, x-kubernetes-preserve-unknown-fields: true}
  value: {a: {c: 1}, d: {e: 1}}
  expect: ok
  says: unknown field
- type: {type: array, items: {type: object, properties: {a: {type: object, properties: {b: {type: integer}}}}}, x-kubernetes-preserve-unknown-fields: true}
  value: [{z: 1, a: {c: 1}}]
  expect: ok
  says: unknown field
- {type: {type: object, properties: {a: {type: integer}}}, value: {kind: K, metadata: {}}, expect: ok, says: unknown field}
- {type: {type: string}, value: {a: 1}, expect: 422, says: 'must be of type string: "object"'}

# Defaults
- {type: {type: integer, default: 3}, expect: ok}
- {type: {type: integer, default: 3}, value: null, expect: ok}
- {type: {type: integer, default: 3}, value: 0, expect: ok}
- {type: {type: integer, default: 3, nullable: true}, expect: ok}
- {type: {type: integer, default: 3, nullable: true}, value: null, expect: ok}
- {type: {type: string, default: ""}, expect: ok}
- {type: {type: boolean, default: false}, expect: ok}
- {type: {type: array, items: {type: integer}, default: [1]}, expect: ok}
- {type: {type: array, items: {type: integer}, default: [1]}, value: [], expect: ok}
- {type: {type: object, properties: {a: {type: integer, default: 1}}}, expect: ok}
- {type: {type: object, properties: {a: {type: integer, default: 1}}}, value: {}, expect: ok}
- {type: {type: object, properties: {a: {type: integer, default: 1}, b: {type: integer}}, default: {b: 2}}, expect: ok}
- {type: {type: object, properties: {a: {type: integer, default: 1}, b: {type: integer}}, default: {b: 2}}, value: {}, expect: ok}
- {type: {type: array, items: {type: object, properties: {a: {type: integer, default: 1}}}}, value: [{}, {a: 2}], expect: ok}
- {type: {type: array, items: {type: integer, default: 7}}, value: [null, 1], expect: ok}
- {type: {type: object, additionalProperties: {type: integer, default: 7}}, value: {a: null}, expect: ok}
- {type: {type: object, additionalProperties: {type: object, properties: {a: {type: integer, default: 1}}}}, value: {k: {}}, expect: ok}
- {type: {type: object, properties: {a: {type: integer, default: 1}}, required: [a]}, value: {}, expect: ok}
- type: {type: object, properties: {a: {type: integer, default: 1}, b: {type: integer}}, maxProperties: 1}
  value: {b: 1}
  expect: 422
  says: "Too many: 2: must have at most 1 item"
- {type: {type: object, additionalProperties: {type: string, default: 1}}, value: {a: null}, expect: 422, says: 'must be of type string: "integer"'}
- {type: {type: integer, default: 3}, old: 5, value: null, expect: ok}
