# A write to /status is checked against the schema of status, and its messages name fields from there.
spec:
  type: object
  properties:
    size: {type: integer, minimum: 1}
    tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
status:
  type: object
  properties:
    phase: {type: string, enum: [Up, Down]}
    count: {type: integer, minimum: 0}
    note: {type: string, maxLength: 1}
    tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
    pod: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
    items:
      type: array
      items:
        type: object
        properties: {k: {type: string, maxLength: 8}, v: {type: string, maxLength: 1}}
        required: [k]
      maxItems: 8
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [k]
    level: {type: integer, anyOf: [{maximum: 3}]}
  maxProperties: 2
subresources: {status: {}}
cases:
- {given: {}, update: "$(same)", sub: status, status: {phase: Up}, expect: ok}
- given: {}
  update: "$(same)"
  sub: status
  status: {phase: Left}
  expect: 422
  says: 'status.phase: Unsupported value: "Left": supported values: "Up", "Down"'
- given: {}
  update: "$(same)"
  sub: status
  status: {count: -1}
  expect: 422
  says: "status.count: Invalid value: -1: count in body should be greater than or equal to 0"
- given: {}
  update: "$(same)"
  sub: status
  status: {count: a}
  expect: 422
  says: 'status.count: Invalid value: "string": count in body must be of type integer: "string"'
- {given: {}, update: "$(same)", sub: status, status: {note: ab}, expect: 422, says: "status.note: Too long: may not be more than 1 byte"}
- {given: {}, update: "$(same)", sub: status, status: {other: 1}, expect: ok, says: 'unknown field "status.other"'}
- {given: {}, update: "$(same)", sub: status, status: {count: null}, expect: ok}
- given: {}
  update: "$(same)"
  sub: status
  status: {level: 4}
  expect: 422
  says: 'status: Invalid value: "": "level" must validate at least one schema (anyOf)'
- {given: {}, update: "$(same)", sub: status, status: {tags: [a, a]}, expect: 422, says: 'status.tags[1]: Duplicate value: "a"'}
- {given: {}, update: "$(same)", sub: status, status: {pod: {}}, expect: ok}
- {given: {}, update: "$(same)", sub: status, status: {items: [{v: a}]}, expect: 422, says: "status.items[0].k: Required value"}
- {given: {}, update: "$(same)", sub: status, status: {count: 1, note: a, phase: Up}, expect: 422, says: "status: Too many: 3: must have at most 2 items"}
- {given: {}, update: "$(same)", sub: status, status: a, expect: 422, says: 'status: Invalid value: "string":  in body must be of type object: "string"'}
- {stored: {size: 0}, storedStatus: {}, update: "$(same)", sub: status, status: {count: 1}, expect: ok}
- {stored: {}, storedStatus: {count: -1}, update: "$(same)", sub: status, status: {count: -1, note: a}, expect: ok}
- stored: {}
  storedStatus: {count: -1}
  update: "$(same)"
  sub: status
  status: {count: -2}
  expect: 422
  says: "status.count: Invalid value: -2: count in body should be greater than or equal to 0"
- {stored: {tags: [a, a]}, storedStatus: {}, update: "$(same)", sub: status, status: {tags: [b, b]}, expect: ok}
- {stored: {}, storedStatus: {items: [{k: a, v: ab}]}, update: "$(same)", sub: status, status: {items: [{k: b}, {k: a, v: ab}]}, expect: ok}
---
# A status with a default.
status: {type: object, properties: {level: {type: integer, default: 1}}}
subresources: {status: {}}
cases:
- {given: {}, update: "$(same)", sub: status, status: {}, expect: ok}
- {given: {}, update: "$(same)", sub: status, status: {level: null}, expect: ok}
---
# A status that is a map.
status: {type: object, additionalProperties: {type: integer, minimum: 1}}
subresources: {status: {}}
cases:
- {given: {}, update: "$(same)", sub: status, status: {a: 1}, expect: ok}
- {given: {}, update: "$(same)", sub: status, status: {a: 0}, expect: 422, says: "status.a: Invalid value: 0: .a in body should be greater than or equal to 1"}
