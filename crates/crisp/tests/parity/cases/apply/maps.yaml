# Granular and atomic maps, fields that no schema describes, and embedded resources.
spec:
  type: object
  properties:
    keep: {type: integer}
    limits: {type: object, additionalProperties: {type: integer}}
    selector: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}
    point: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: integer}, b: {type: integer}}}
    zones: {type: object, additionalProperties: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}
    free: {type: object, x-kubernetes-preserve-unknown-fields: true}
    any: {x-kubernetes-preserve-unknown-fields: true}
    mixed:
      type: object
      x-kubernetes-preserve-unknown-fields: true
      properties: {known: {type: object, properties: {a: {type: integer}}}}
    template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
cases:
- name: the entries of a map have owners of their own
  steps: [{apply: {limits: {a: 1}}, manager: alice}, {apply: {limits: {b: 2}}, expect: 200, says: '{"a":1,"b":2}'}]
- name: odd keys are not escaped in a conflict
  steps: [{apply: {limits: {a.b/c: 1, "": 1, .: 1}}, manager: alice}, {apply: {limits: {a.b/c: 2, "": 2, .: 2}}, expect: 409, says: limits.a.b/c}]
- name: a dropped entry is removed
  steps: [{apply: {limits: {a: 1, b: 2}}}, {apply: {limits: {b: 2}}, expect: 200, says: '"limits":{"b":2}'}]
- name: an atomic map conflicts as a whole
  steps: [{apply: {selector: {a: b}}, manager: alice}, {apply: {selector: {c: d}}, expect: 409, says: .spec.selector}]
- name: an atomic object is replaced as a whole
  steps: [{apply: {point: {a: 1}}, manager: alice}, {apply: {point: {b: 2}}, force: true, expect: 200, says: '"point":{"b":2}'}]
- name: a patch within an atomic object takes all of it
  steps: [{apply: {keep: 1, point: {a: 1}}}, {merge: {spec: {point: {b: 2}}}, manager: editor, expect: 200}]
- {name: an entry with fields is owned too, apply: {zones: {east: {a: 1}}}, expect: 201, says: '"f:east":{".":{},"f:a":{}}'}
- name: a dropped entry goes with the fields that an update set in it
  steps:
  - {apply: {zones: {east: {a: 1}, west: {a: 1}}}}
  - {merge: {spec: {zones: {east: {b: 2}}}}, manager: editor}
  - {apply: {zones: {west: {a: 1}}}, expect: 200}
- name: unknown objects are granular
  steps: [{apply: {free: {a: {b: 1}}}, manager: alice}, {apply: {free: {a: {c: 2}}}, expect: 200, says: '{"b":1,"c":2}'}]
- name: unknown lists are atomic
  steps: [{apply: {free: {a: [{name: b}]}}, manager: alice}, {apply: {free: {a: [{name: c}]}}, expect: 409}]
- name: an object conflicts with a scalar
  steps: [{apply: {any: 1}, manager: alice}, {apply: {any: {a: 1}}, expect: 409, says: .spec.any}]
- name: a scalar replaces an object whose parts alone are owned
  steps: [{apply: {any: {a: 1}}, manager: alice}, {apply: {any: 1}, expect: 200, says: '"any":1'}]
- name: a scalar conflicts with an unknown object
  steps: [{apply: {free: {a: {b: 1}}}, manager: alice}, {apply: {free: {a: 1}}, expect: 409}]
- name: an object fills an unknown null without a conflict
  steps: [{apply: {free: {a: null}}, manager: alice}, {apply: {free: {a: {b: 1}}}, expect: 200}]
- name: an empty object conflicts with an unknown null
  steps: [{apply: {free: {a: null}}, manager: alice}, {apply: {free: {a: {}}}, expect: 409}]
- name: an emptied unknown object becomes null
  steps: [{apply: {free: {a: {b: 1}}}}, {apply: {free: {a: {}}}, expect: 200, says: '{"a":null}'}]
- {name: a null without a type is owned and then pruned, apply: {keep: 1, any: null}, expect: 201, says: '"spec":{"keep":1}'}
- {name: known and unknown fields together, apply: {mixed: {known: {a: 1}, other: {a: 1}}}, expect: 201}
- {name: an unknown field in a known one is owned and then pruned, apply: {mixed: {known: {z: 1}}}, expect: 201, says: '"known":{}'}
- name: an embedded resource's identity is owned
  apply: {template: {apiVersion: v1, kind: Part, metadata: {name: a, labels: {b: c}}}}
  expect: 201
  says: '"f:kind":{}'
- name: an embedded resource's finalizers are a set
  steps:
  - {apply: {template: {apiVersion: v1, kind: Part, metadata: {finalizers: [x.io/a]}}}, manager: alice}
  - {apply: {template: {metadata: {finalizers: [x.io/b]}}}, expect: 200, says: '["x.io/a","x.io/b"]'}
- {name: an embedded resource needs a kind, apply: {template: {apiVersion: v1}}, expect: 422, says: spec.template.kind}
- {name: unknown embedded metadata, apply: {template: {apiVersion: v1, kind: Part, metadata: {z: 1}}}, expect: 500}
- name: an embedded null creation time is owned and then dropped
  apply: {template: {apiVersion: v1, kind: Part, metadata: {name: a, creationTimestamp: null}}}
  expect: 201
  says: f:creationTimestamp
---
schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
undeclared: [spec, data]
cases:
- {name: a root that keeps anything, apply: {a: {b: 1}}, with: {data: [1]}, expect: 201, says: '"f:spec":{".":{}'}
- name: its metadata keeps its types
  steps:
  - {apply: {a: 1}, metadata: {finalizers: [x.io/a]}, manager: alice}
  - {apply: $(absent), metadata: {finalizers: [x.io/b]}, expect: 200, says: '["x.io/a","x.io/b"]'}
