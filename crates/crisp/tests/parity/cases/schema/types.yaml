# `type`, `nullable`, `enum` and int-or-string.
cases:
- {type: {type: string}, value: a, expect: ok}
- {type: {type: string}, value: "", expect: ok}
- {type: {type: string}, value: 1, expect: 422, says: 'must be of type string: "integer"'}
- {type: {type: string}, value: 1.5, expect: 422, says: 'must be of type string: "number"'}
- {type: {type: string}, value: true, expect: 422, says: 'must be of type string: "boolean"'}
- {type: {type: string}, value: [], expect: 422, says: 'must be of type string: "array"'}
- {type: {type: string}, value: {}, expect: 422, says: 'must be of type string: "object"'}
- {type: {type: string}, value: null, expect: ok}
- {type: {type: integer}, value: 1, expect: ok}
- {type: {type: integer}, value: -9223372036854775808, expect: ok}
- {type: {type: integer}, value: 1.5, expect: 422, says: 'must be of type integer: "number"'}
- {type: {type: integer}, value: "1", expect: 422, says: 'must be of type integer: "string"'}
- {type: {type: integer}, value: true, expect: 422, says: 'must be of type integer: "boolean"'}
- {type: {type: integer}, value: [], expect: 422, says: 'must be of type integer: "array"'}
- {type: {type: integer}, value: "$(json 1.0)", expect: ok}
- {type: {type: integer}, value: "$(json 1e3)", expect: ok}
- {type: {type: integer}, value: "$(json 1e19)", expect: 422, says: 'must be of type integer: "number"'}
- {type: {type: integer}, value: "$(json 9223372036854775808)", expect: 422, says: 'must be of type integer: "number"'}
- {type: {type: number}, value: 1, expect: ok}
- {type: {type: number}, value: 1.5, expect: ok}
- {type: {type: number}, value: 1.0e+300, expect: ok}
- {type: {type: number}, value: "1", expect: 422, says: 'must be of type number: "string"'}
- {type: {type: number}, value: {}, expect: 422, says: 'must be of type number: "object"'}
- {type: {type: boolean}, value: false, expect: ok}
- {type: {type: boolean}, value: "true", expect: 422, says: 'must be of type boolean: "string"'}
- {type: {type: boolean}, value: 0, expect: 422, says: 'must be of type boolean: "integer"'}
- {type: {type: object}, value: {}, expect: ok}
- {type: {type: object}, value: [], expect: 422, says: 'must be of type object: "array"'}
- {type: {type: object}, value: a, expect: 422, says: 'must be of type object: "string"'}
- {type: {type: array, items: {type: integer}}, value: [], expect: ok}
- {type: {type: array, items: {type: integer}}, value: [1, a, 2.5], expect: 422, says: 'must be of type integer: "number"'}
- {type: {type: array, items: {type: integer}}, value: {}, expect: 422, says: 'must be of type array: "object"'}
- {type: {type: array, items: {type: integer}}, value: [null], expect: 422, says: 'must be of type integer: "null"'}
- {type: {type: array, items: {type: integer}}, value: [[1]], expect: 422, says: 'must be of type integer: "array"'}

# Nulls
- {type: {type: string, nullable: true}, value: null, expect: ok}
- {type: {type: array, items: {type: string, nullable: true}}, value: [null], expect: ok}
- {type: {type: object, additionalProperties: {type: string}}, value: {a: null}, expect: ok}
- {type: {type: object, additionalProperties: {type: string, nullable: true}}, value: {a: null}, expect: ok}
- {type: {type: object, properties: {a: {type: string}}, required: [a]}, value: {a: null}, expect: 422, says: Required value}
- {type: {type: object, properties: {a: {type: string, nullable: true}}, required: [a]}, value: {a: null}, expect: ok}
- {type: {x-kubernetes-preserve-unknown-fields: true}, value: null, expect: ok}
- {type: {x-kubernetes-preserve-unknown-fields: true}, value: {a: null}, expect: ok}
- {type: {x-kubernetes-preserve-unknown-fields: true}, value: [null], expect: ok}
- {type: {type: string, nullable: true, enum: [a]}, value: null, expect: 422, says: 'Unsupported value: null: supported values: "a"'}

# Int-or-string
- {type: {x-kubernetes-int-or-string: true}, value: 1, expect: ok}
- {type: {x-kubernetes-int-or-string: true}, value: "50%", expect: ok}
- {type: {x-kubernetes-int-or-string: true}, value: 1.5, expect: 422, says: 'must be of type integer,string: "number"'}
- {type: {x-kubernetes-int-or-string: true}, value: true, expect: 422, says: 'must be of type integer,string: "boolean"'}
- {type: {x-kubernetes-int-or-string: true}, value: [], expect: 422, says: 'must be of type integer,string: "array"'}
- {type: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}, value: 1, expect: ok}
- {type: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}, value: a, expect: ok}
- type: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
  value: 1.5
  expect: 422
  says: "must validate at least one schema (anyOf)"
- {type: {x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer}, {type: string}]}, {pattern: "%$"}]}, value: "5%", expect: ok}
- type: {x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer}, {type: string}]}, {pattern: "%$"}]}
  value: "5"
  expect: 422
  says: "must validate all the schemas (allOf)"
- {type: {x-kubernetes-int-or-string: true, maximum: 2, maxLength: 1}, value: 3, expect: 422, says: should be less than or equal to 2}
- {type: {x-kubernetes-int-or-string: true, maximum: 2, maxLength: 1}, value: ab, expect: 422, says: "Too long: may not be more than 1 byte"}

# Choices
- {type: {type: string, enum: [a, b]}, value: a, expect: ok}
- {type: {type: string, enum: [a, b]}, value: c, expect: 422, says: 'Unsupported value: "c": supported values: "a", "b"'}
- {type: {type: string, enum: [a, b]}, value: A, expect: 422, says: 'Unsupported value: "A": supported values: "a", "b"'}
- {type: {type: string, enum: [a, b]}, value: 1, expect: 422, says: 'must be of type string: "integer"'}
- {type: {type: integer, enum: [1, 2]}, value: 2, expect: ok}
- {type: {type: integer, enum: [1, 2]}, value: 3, expect: 422, says: 'Unsupported value: 3: supported values: "1", "2"'}
- {type: {type: number, enum: [1, 2.5]}, value: 2.5, expect: ok}
- {type: {type: number, enum: [1, 2.5]}, value: 1.5, expect: ok}
- {type: {type: number, enum: [1, 2.5]}, value: 3, expect: 422, says: 'Unsupported value: 3: supported values: "1", "2.5"'}
- {type: {type: number, enum: [1, 2.5]}, value: 3.5, expect: 422, says: 'Unsupported value: 3.5: supported values: "1", "2.5"'}
- {type: {type: boolean, enum: [true]}, value: false, expect: 422, says: 'Unsupported value: false: supported values: "true"'}
- {type: {type: array, items: {type: integer}, enum: [[1, 2]]}, value: [1, 2], expect: ok}
- {type: {type: array, items: {type: integer}, enum: [[1, 2]]}, value: [2, 1], expect: 422, says: 'Unsupported value: [2,1]: supported values: "[1,2]"'}
- {type: {type: object, properties: {a: {type: string}}, enum: [{a: "<"}]}, value: {a: "<"}, expect: ok}
- type: {type: object, properties: {a: {type: string}}, enum: [{a: "<"}]}
  value: {a: ">"}
  expect: 422
  says: 'Unsupported value: {"a":"\u003e"}: supported values: "{\"a\":\"\\u003c\"}"'
- {type: {x-kubernetes-int-or-string: true, enum: [A, 1]}, value: 65, expect: ok}
- {type: {x-kubernetes-int-or-string: true, enum: [A, 1]}, value: 66, expect: 422, says: 'Unsupported value: 66: supported values: "A", "1"'}
