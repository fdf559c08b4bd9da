# Keywords at the root, and on the name.
schema:
  type: object
  properties:
    metadata: {type: object, properties: {name: {type: string, pattern: "^[^x]"}}}
    spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
    extra: {type: integer, default: 1}
    other: {type: integer}
  required: [other]
  anyOf: [{properties: {extra: {maximum: 5}}}]
cases:
- {create: {}, with: {other: 1}, expect: ok}
- {create: {}, expect: 422, says: "other: Required value"}
- {create: {}, with: {other: 1, extra: 6}, expect: 422, says: "extra: Invalid value: 6: extra in body should be less than or equal to 5"}
- {create: {}, with: {other: 1, stray: 1}, expect: ok, says: 'unknown field "stray"'}
- {create: {}, with: {other: 1, metadata: {name: x1}}, expect: 422, says: "metadata.name: Invalid value: \"x1\": metadata.name in body should match '^[^x]'"}
- {stored: {}, update: {}, expect: 422, says: "other: Required value"}
