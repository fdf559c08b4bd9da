# `x-kubernetes-embedded-resource`.
cases:
# Type
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: a/v1, kind: Pod-x, spec: {a: 1}}
  expect: ok
- {type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}, value: {}, expect: 422, says: Required value}
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1}
  expect: 422
  says: Required value
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: "", kind: ""}
  expect: 422
  says: 'Invalid value: "": must not be empty'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: a/b/c, kind: K}
  expect: 422
  says: 'Invalid value: "a/b/c": unexpected GroupVersion string: a/b/c'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: "1K"}
  expect: 422
  says: 'Invalid value: "1K": may have mixed case, but should otherwise match: a DNS-1035 label'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: "$(repeat 64 K)"}
  expect: 422
  says: 'Invalid value: "KKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKKK": may'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: 1, kind: K}
  expect: 400
  says: "Invalid value: 1: must be a string"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: null}
  expect: 400
  says: "Invalid value: null: must be a string"

# Metadata that is coerced
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {}}
  expect: ok
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: null}
  expect: ok
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {name: Any Name, colour: red}}
  expect: ok
  says: unknown field
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {generation: 0, labels: {}, creationTimestamp: null, selfLink: a}}
  expect: ok
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {labels: {a: null}}}
  expect: ok
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {creationTimestamp: "2020-01-01T01:00:00.5+01:00"}}
  expect: ok
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {ownerReferences: [{apiVersion: v1, kind: K, name: a, uid: u, extra: 1, controller: false}]}}
  expect: ok
  says: unknown field

# Metadata that cannot be decoded
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: 1}
  expect: 400
  says: "Invalid value: 1: json: cannot unmarshal number into Go value of type v1.ObjectMeta"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {name: 1}}
  expect: 400
  says: 'Invalid value: {"name":1}: json: cannot unmarshal number into Go struct field'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {labels: {a: 1}}}
  expect: 400
  says: 'Invalid value: {"labels":{"a":1}}: json: cannot unmarshal number into Go struct field'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {labels: []}}
  expect: 400
  says: 'Invalid value: {"labels":[]}: json: cannot unmarshal array into Go struct field'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {finalizers: a}}
  expect: 400
  says: 'Invalid value: {"finalizers":"a"}: json: cannot unmarshal string into Go struct field'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {generation: 1.5}}
  expect: 400
  says: 'Invalid value: {"generation":1.5}: json: cannot unmarshal number 1.5 into Go struct field'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {uid: true}}
  expect: 400
  says: 'Invalid value: {"uid":true}: json: cannot unmarshal bool into Go struct field'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {creationTimestamp: x}}
  expect: 400
  says: 'Invalid value: {"creationTimestamp":"x"}: parsing time "x" as'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {creationTimestamp: "2020-13-01T00:00:00Z"}}
  expect: 400
  says: 'Invalid value: {"creationTimestamp":"2020-13-01T00:00:00Z"}: parsing time'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {creationTimestamp: "2020-02-30T00:00:00Z"}}
  expect: 400
  says: 'Invalid value: {"creationTimestamp":"2020-02-30T00:00:00Z"}: parsing time'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {ownerReferences: [{controller: 1}]}}
  expect: 400
  says: 'Invalid value: {"ownerReferences":[{"controller":1}]}: json: cannot unmarshal number into'

# Metadata that is invalid
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {name: "a/%"}}
  expect: 422
  says: "Invalid value: \"a/%\": may not contain '%'"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {name: ".."}}
  expect: 422
  says: "Invalid value: \"..\": may not be '..'"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {generateName: a/}}
  expect: 422
  says: "Invalid value: \"a/\": may not contain '/'"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {namespace: A}}
  expect: 422
  says: 'Invalid value: "A": a lowercase RFC 1123 label must consist of lower case alphanumeric'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {generation: -1}}
  expect: 422
  says: "Invalid value: -1: must be greater than or equal to 0"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {labels: {a b: c}}}
  expect: 422
  says: "Invalid value: \"a b\": name part must consist of alphanumeric characters, '-', '_' or '.',"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {labels: {a: "-"}}}
  expect: 422
  says: 'Invalid value: "-": a valid label must be an empty string or consist of alphanumeric'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {annotations: {"/": ""}}}
  expect: 422
  says: 'Invalid value: "/": name part must be non-empty'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {finalizers: [orphan, foregroundDeletion]}}
  expect: 422
  says: 'Invalid value: ["orphan","foregroundDeletion"]: finalizer orphan and foregroundDeletion'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {ownerReferences: [{}]}}
  expect: 422
  says: 'Invalid value: "": must not be empty'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {ownerReferences: [{apiVersion: v1, kind: Event, name: a, uid: u}]}}
  expect: 422
  says: 'Invalid value: {"apiVersion":"v1","kind":"Event","name":"a","uid":"u"}: /v1, Kind=Event'
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {ownerReferences: [{apiVersion: v1, kind: K, name: a, uid: u, controller: true}, {apiVersion: v1, kind: K, name: a, uid: u, controller: true}]}}
  expect: 422
  says: "Invalid value:"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {managedFields: [{operation: Edit, fieldsType: V2, manager: "a\n"}]}}
  expect: 422
  says: 'Invalid value: "Edit": must be `Apply` or `Update`'

# With properties, and in containers
- type: {type: object, properties: {spec: {type: object, properties: {a: {type: integer}}}}, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {name: a}, spec: {a: 1, b: 2}, status: {}}
  expect: ok
  says: unknown field
- type: {type: object, properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 1, default: a}}}}, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {name: ab}}
  expect: 422
  says: "Too long: may not be more than 1 byte"
- type: {type: object, properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 1, default: a}}}}, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {}}
  expect: ok
- type: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}}
  value: [{apiVersion: v1, kind: K, metadata: {}}, {}]
  expect: 422
  says: Required value
- type: {type: object, additionalProperties: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}}
  value: {a: {apiVersion: v1, kind: K, metadata: {name: "/", x: 1}}}
  expect: 422
  says: "Invalid value: \"/\": may not contain '/'"
- type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  stored: {}
  value: {}
  expect: 422
  says: Required value
