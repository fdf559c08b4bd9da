# Schemas that a CRD refuses, and near misses.
cases:
# Keywords
- {spec: {type: string, title: t, description: d, example: 1, externalDocs: {url: u}}, expect: loads}
- {spec: {type: string, minLength: -1, multipleOf: 0, enum: []}, expect: loads}
- {spec: {type: string, minLength: "1"}, expect: refused, says: minLength}
- {spec: {type: object, required: a}, expect: refused, says: required}
- {spec: {type: [string, "null"]}, expect: refused, says: type}
- {spec: {type: text}, expect: refused, says: 'Unsupported value: "text": supported values: "array", "boolean", "integer", "number", "object", "string"'}
- {spec: {type: "null"}, expect: refused, says: 'Unsupported value: "null": supported values: "array", "boolean", "integer", "number", "object", "string"'}
- {spec: {type: string, "$ref": "#/a"}, expect: refused, says: "$ref is not supported"}
- {spec: {type: string, "$schema": a}, expect: refused, says: is not supported}
- {spec: {type: string, id: a}, expect: refused, says: id is not supported}
- {spec: {type: string, definitions: {a: {type: string}}}, expect: refused, says: definitions is not supported}
- {spec: {type: object, dependencies: {a: [b]}}, expect: refused, says: dependencies is not supported}
- {spec: {type: object, patternProperties: {a: {type: string}}}, expect: refused, says: patternProperties is not supported}
- {spec: {type: array, items: {type: string}, additionalItems: false}, expect: refused, says: additionalItems is not supported}
- {spec: {type: array, items: [{type: string}]}, expect: refused, says: items must be a schema object and not an array}
- spec: {type: array, items: {type: string}, uniqueItems: true}
  expect: refused
  says: uniqueItems cannot be set to true since the runtime complexity becomes quadratic
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, additionalProperties: false}
  expect: refused
  says: additionalProperties and properties are mutual exclusive
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, additionalProperties: {type: string}}
  expect: refused
  says: additionalProperties and properties are mutual exclusive
- {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, additionalProperties: true}, expect: loads}
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, x-kubernetes-preserve-unknown-fields: false}
  expect: refused
  says: must be true or undefined
- {spec: {type: string, pattern: "("}, expect: refused, says: "must be a valid regular expression, but isn't: error parsing regexp: missing closing ): `(`"}
- spec: {type: string, pattern: "a**"}
  expect: refused
  says: "must be a valid regular expression, but isn't: error parsing regexp: invalid nested repetition operator: `**`"
- spec: {type: string, pattern: "(?=a)"}
  expect: refused
  says: "must be a valid regular expression, but isn't: error parsing regexp: invalid or unsupported Perl syntax: `(?=`"
- spec: {type: string, pattern: "(a)\\1"}
  expect: refused
  says: "must be a valid regular expression, but isn't: error parsing regexp: invalid escape sequence: `\\1`"
- spec: {type: string, pattern: "[z-a]"}
  expect: refused
  says: "must be a valid regular expression, but isn't: error parsing regexp: invalid character class range: `z-a`"

# Types
- {spec: {}, expect: refused, says: must not be empty for specified object fields}
- {spec: {type: object, properties: {a: {}}}, expect: refused, says: must not be empty for specified object fields}
- {spec: {type: array, items: {}}, expect: refused, says: must not be empty for specified array items}
- {spec: {type: object, additionalProperties: {}}, expect: refused, says: must not be empty for specified object fields}
- {spec: {type: array}, expect: refused, says: must be specified}
- {spec: {x-kubernetes-preserve-unknown-fields: true}, expect: loads}
- {spec: {x-kubernetes-int-or-string: true}, expect: loads}
- spec: {x-kubernetes-int-or-string: true, x-kubernetes-preserve-unknown-fields: true}
  expect: refused
  says: must be false if x-kubernetes-int-or-string is true
- spec: {x-kubernetes-int-or-string: true, type: object, properties: {a: {type: integer}, b: {type: integer}}, x-kubernetes-embedded-resource: true}
  expect: refused
  says: must be false if x-kubernetes-int-or-string is true
- {spec: {type: string, properties: {a: {type: string}}}, expect: loads}

# The root
- {schema: {properties: {spec: {type: string}}}, expect: refused, says: must not be empty at the root}
- {schema: {type: string}, expect: refused, says: must be object at the root}
- {schema: {type: object, properties: {spec: {type: string}}, nullable: true}, expect: refused, says: nullable cannot be true at the root}
- {schema: {type: object, additionalProperties: {type: string}}, expect: refused, says: must not be used at the root}
- {schema: {type: object, properties: {spec: {type: string}, kind: {type: integer}}}, expect: refused, says: must be string}
- {schema: {type: object, properties: {spec: {type: string}, apiVersion: {type: integer}}}, expect: refused, says: must be string}
- {schema: {type: object, properties: {spec: {type: string}, metadata: {type: string}}}, expect: refused, says: must be object}
- schema: {type: object, properties: {spec: {type: string}, metadata: {type: object, properties: {name: {type: string, maxLength: 1}, generateName: {type: string, maxLength: 1}}}}}
  expect: loads
- schema: {type: object, properties: {spec: {type: string}, metadata: {type: object, properties: {namespace: {type: string}}}}}
  expect: refused
  says: "must not specify anything other than name and generateName, but metadata is implicitly specified"
- schema: {type: object, properties: {spec: {type: string}, metadata: {type: object, description: d}}}
  expect: refused
  says: "must not specify anything other than name and generateName, but metadata is implicitly specified"
- schema: {type: object, properties: {spec: {type: string}, metadata: {type: object, properties: {name: {type: string, default: a}}}}}
  expect: refused
  says: must not be set in top-level metadata
- {schema: {type: object, properties: {spec: {type: string}, kind: {type: string, default: K}}}, expect: refused, says: must not be set in top-level kind}
- {schema: {type: object, properties: {spec: {type: string}}, minProperties: 1}, expect: loads}
- schema: {type: object, properties: {spec: {type: string}}, minProperties: 1}
  subresources: {status: {}}
  expect: refused
  says: at the root of the schema if the status subresource is enabled
- {schema: {type: object, properties: {spec: {type: string}}, required: [spec]}, subresources: {status: {}}, expect: loads}

# Branches
- {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{type: object}]}, expect: refused, says: must be empty to be structural}
- {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{description: d}]}, expect: refused, says: must be empty to be structural}
- {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{title: t}]}, expect: refused, says: must be empty to be structural}
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{default: {}}]}
  expect: refused
  says: must be undefined to be structural
- {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{nullable: true}]}, expect: refused, says: must be false to be structural}
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{additionalProperties: true}]}
  expect: refused
  says: must be undefined to be structural
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{x-kubernetes-preserve-unknown-fields: true}]}
  expect: refused
  says: must be false to be structural
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{x-kubernetes-int-or-string: true}]}
  expect: refused
  says: must be false to be structural
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{x-kubernetes-embedded-resource: true}]}
  expect: refused
  says: must be false to be structural
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{x-kubernetes-validations: [{rule: "true"}]}]}
  expect: refused
  says: must be empty to be structural
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{properties: {a: {type: integer}}}]}
  expect: refused
  says: must be empty to be structural
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{properties: {metadata: {}}}]}
  expect: refused
  says: must not be specified in a nested context
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{not: {pattern: "("}}]}
  expect: refused
  says: "must be a valid regular expression, but isn't: error parsing regexp: missing closing ): `(`"
- {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, anyOf: [{properties: {c: {minimum: 1}}}]}, expect: loads}
- {schema: {type: object, properties: {spec: {type: string}}, oneOf: [{properties: {other: {}}}]}, expect: refused, says: because it is defined in}
- {spec: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}, expect: loads}
- {spec: {x-kubernetes-int-or-string: true, anyOf: [{type: string}, {type: integer}]}, expect: refused, says: must be empty to be structural}
- {spec: {x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer}, {type: string}]}, {minimum: 1}]}, expect: loads}
- {spec: {x-kubernetes-int-or-string: true, oneOf: [{type: integer}, {type: string}]}, expect: refused, says: must be empty to be structural}

# Embedded resources
- {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}, expect: loads}
- spec: {type: object, x-kubernetes-embedded-resource: true}
  expect: refused
  says: must not be empty if x-kubernetes-embedded-resource is true without x-kubernetes-preserve-unknown-fields
- spec: {type: string, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  expect: refused
  says: must be object if x-kubernetes-embedded-resource is true
- spec: {x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  expect: refused
  says: must be object if x-kubernetes-embedded-resource is true
- spec: {type: object, additionalProperties: {type: string}, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  expect: refused
  says: must not be used if x-kubernetes-embedded-resource is set
- {spec: {type: object, properties: {kind: {type: integer}}, x-kubernetes-embedded-resource: true}, expect: refused, says: must be string}
- spec: {type: object, properties: {metadata: {type: object, properties: {labels: {type: object, additionalProperties: {type: string}}}}}, x-kubernetes-embedded-resource: true}
  expect: loads
- spec: {type: object, properties: {metadata: {type: object, properties: {a: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}}}}, x-kubernetes-embedded-resource: true}
  expect: refused
  says: must not be used inside of resource meta
- spec: {type: object, properties: {metadata: {type: object, properties: {labels: {type: object, additionalProperties: {type: string, default: a}}}}}, x-kubernetes-embedded-resource: true}
  expect: refused
  says: must not be set inside additionalProperties applying to object metadata

# List types and map types
- {spec: {type: string, x-kubernetes-list-type: set}, expect: refused, says: must be array if x-kubernetes-list-type is specified}
- spec: {type: array, items: {type: string}, x-kubernetes-list-type: bag}
  expect: refused
  says: 'Unsupported value: "bag": supported values: "atomic", "set", "map"'
- {spec: {type: string, x-kubernetes-map-type: atomic}, expect: refused, says: must be object if x-kubernetes-map-type is specified}
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, x-kubernetes-map-type: whole}
  expect: refused
  says: 'Unsupported value: "whole": supported values: "atomic", "granular"'
- spec: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, x-kubernetes-list-map-keys: [k]}
  expect: refused
  says: must be map if x-kubernetes-list-map-keys is non-empty
- spec: {type: array, items: {type: string}, x-kubernetes-list-type: set, x-kubernetes-list-map-keys: [k]}
  expect: refused
  says: must be map if x-kubernetes-list-map-keys is non-empty
- spec: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, x-kubernetes-list-type: map}
  expect: refused
  says: must not be empty if x-kubernetes-list-type is map
- spec: {type: array, items: {type: string}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  expect: refused
  says: "must be object if parent array's x-kubernetes-list-type is map"
- spec: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [z]}
  expect: refused
  says: entries must all be names of item properties
- spec: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, k]}
  expect: refused
  says: must not contain duplicate entries
- spec: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [v]}
  expect: refused
  says: "this property is in x-kubernetes-list-map-keys, so it must have a default or be a required property"
- spec: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer, default: 1}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [v]}
  expect: loads
- spec: {type: array, items: {type: object, properties: {k: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  expect: refused
  says: "must be a scalar type if parent array's x-kubernetes-list-type is map"
- spec: {type: array, items: {type: object, properties: {k: {type: string, nullable: true}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  expect: refused
  says: "this property is in x-kubernetes-list-map-keys, so it cannot be nullable"
- spec: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k], nullable: true}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  expect: refused
  says: cannot be nullable when x-kubernetes-list-type is map
- spec: {type: array, items: {type: string, nullable: true}, x-kubernetes-list-type: set}
  expect: refused
  says: cannot be nullable when x-kubernetes-list-type is set
- spec: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}, x-kubernetes-list-type: set}
  expect: refused
  says: "must be atomic as item of a list with x-kubernetes-list-type=set"
- spec: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}, x-kubernetes-map-type: atomic}, x-kubernetes-list-type: set}
  expect: loads
- spec: {type: array, items: {type: array, items: {type: string}, x-kubernetes-list-type: set}, x-kubernetes-list-type: set}
  expect: refused
  says: "must be atomic as item of a list with x-kubernetes-list-type=set"
- {spec: {type: array, items: {type: array, items: {type: string}}, x-kubernetes-list-type: set}, expect: loads}

# Defaults
- {spec: {type: integer, default: a}, expect: refused, says: 'must be of type integer: "string"'}
- {spec: {type: integer, default: 0, minimum: 1}, expect: refused, says: should be greater than or equal to 1}
- {spec: {type: string, default: c, enum: [a]}, expect: refused, says: 'Unsupported value: "c": supported values: "a"'}
- {spec: {type: string, default: x, format: date}, expect: refused, says: 'must be of type date: "x"'}
- {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, default: {c: 1}}, expect: refused, says: must not have unknown fields}
- {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, default: {c: 1}}, expect: loads}
- {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, default: {a: x}}, expect: refused, says: 'must be of type integer: "string"'}
- {spec: {type: object, properties: {a: {type: integer, default: 1}}, required: [a], default: {}}, expect: refused, says: Required value}
- {spec: {type: array, items: {type: integer, default: a}}, expect: refused, says: 'must be of type integer: "string"'}
- {spec: {x-kubernetes-int-or-string: true, default: true}, expect: loads}
- {spec: {x-kubernetes-int-or-string: true, format: int-or-string, default: 1}, expect: refused, says: 'must be of type int-or-string: "int64"'}
- {spec: {type: string, format: k8s-short-name, default: A}, expect: refused, says: 'must be of type k8s-short-name: "A"'}
- {spec: {type: object, additionalProperties: {type: integer, default: a}}, expect: loads}
- {spec: {type: array, items: {type: integer}, x-kubernetes-list-type: set, default: [1, 1]}, expect: loads}
- spec: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true, default: {apiVersion: v1, kind: K, metadata: {}}}
  expect: loads
- {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true, default: {}}, expect: refused, says: Required value}
- spec: {type: object, properties: {metadata: {type: object, properties: {name: {type: string, default: a/b}}}}, x-kubernetes-embedded-resource: true}
  expect: refused
  says: "must result in valid metadata: metadata.name: Invalid value: \"a/b\": may not contain '/'"
- {spec: {type: object, properties: {kind: {type: string, default: K}}, x-kubernetes-embedded-resource: true}, expect: loads}

# Paths into the schema
- spec: {type: object, properties: {a: {type: string}, "n": {type: number}, m: {type: object, additionalProperties: {type: string}}}}
  selectableFields: [{jsonPath: ".spec.a"}, {jsonPath: ".spec.m.x"}]
  expect: loads
- spec: {type: object, properties: {a: {type: string}, "n": {type: number}, m: {type: object, additionalProperties: {type: string}}}}
  selectableFields: [{jsonPath: ".spec.n"}]
  expect: refused
  says: "must point to a field of type string, boolean or integer"
- spec: {type: object, properties: {a: {type: string}, "n": {type: number}, m: {type: object, additionalProperties: {type: string}}}}
  selectableFields: [{jsonPath: ".spec.z"}]
  expect: refused
  says: does not refer to a valid field
- spec: {type: object, properties: {a: {type: string}, "n": {type: number}, m: {type: object, additionalProperties: {type: string}}}}
  selectableFields: [{jsonPath: ".spec.a[0]"}]
  expect: refused
  says: array notation is not allowed
- spec: {type: object, properties: {a: {type: string}, "n": {type: number}, m: {type: object, additionalProperties: {type: string}}}}
  selectableFields: [{jsonPath: ".spec.a"}, {jsonPath: ".spec.a"}]
  expect: refused
  says: ".spec.a"
- spec: {type: object, properties: {a: {type: string}, "n": {type: number}, m: {type: object, additionalProperties: {type: string}}}}
  selectableFields: [{jsonPath: ".spec.m.x0"}, {jsonPath: ".spec.m.x1"}, {jsonPath: ".spec.m.x2"}, {jsonPath: ".spec.m.x3"}, {jsonPath: ".spec.m.x4"}, {jsonPath: ".spec.m.x5"}, {jsonPath: ".spec.m.x6"}, {jsonPath: ".spec.m.x7"}, {jsonPath: ".spec.m.x8"}]
  expect: refused
  says: must have at most 8 items
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
  subresources: {scale: {specReplicasPath: ".spec.a", statusReplicasPath: ".status.a", labelSelectorPath: ".spec.b"}}
  expect: loads
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
  subresources: {scale: {specReplicasPath: ".status.a", statusReplicasPath: ".status.a"}}
  expect: refused
  says: should be a json path under .spec
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
  subresources: {scale: {specReplicasPath: ".spec.a", statusReplicasPath: ".spec.a"}}
  expect: refused
  says: should be a json path under .status
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
  subresources: {scale: {specReplicasPath: ".spec.a", statusReplicasPath: ".status.a", labelSelectorPath: ".a"}}
  expect: refused
  says: should be a json path under either .spec or .status
