# Atomic lists, sets and map lists.
spec:
  type: object
  properties:
    keep: {type: integer}
    args: {type: array, items: {type: string}}
    tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
    weights: {type: array, x-kubernetes-list-type: set, items: {type: number}}
    pairs:
      type: array
      x-kubernetes-list-type: set
      items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: integer}}}
    env:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [name]
      items:
        type: object
        required: [name]
        properties:
          name: {type: string}
          value: {type: string}
          from: {type: array, x-kubernetes-list-type: set, items: {type: string}}
    ports:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [protocol, port]
      items:
        type: object
        required: [port]
        properties: {port: {type: integer}, protocol: {type: string, default: TCP}, name: {type: string}}
cases:
- {name: an atomic list is one field, apply: {args: [a, b]}, expect: 201, says: '"f:args":{}'}
- name: an atomic list conflicts as a whole
  steps: [{apply: {args: [a]}, manager: alice}, {apply: {args: [a, b]}, expect: 409, says: .spec.args}]
- name: the order of an atomic list counts
  steps: [{apply: {args: [a, b]}, manager: alice}, {apply: {args: [b, a]}, expect: 409}]
- name: an atomic list is replaced as a whole
  steps: [{apply: {args: [a, b]}, manager: alice}, {apply: {args: [c]}, force: true, expect: 200, says: '["c"]'}]
- {name: an empty atomic list is owned, apply: {args: []}, expect: 201, says: f:args}
- {name: an empty set is not owned, apply: {tags: []}, expect: 201}
- {name: the items of a set are owned, apply: {tags: [a, b]}, expect: 201, says: 'v:\"a\"'}
- {name: values are escaped as Go escapes them, apply: {tags: ["<a&b>", "\b\f\n\u2028", "é\"\\", ""]}, expect: 201, says: u003c}
- {name: numbers are spelled as Go spells them, apply: {weights: [1000000, 1.5, 0.00001, 0.0000001, 1.0e+21, -2]}, expect: 201, says: 'v:1e-07'}
- name: sets are joined
  steps: [{apply: {tags: [a, b]}, manager: alice}, {apply: {tags: [c]}, expect: 200, says: '["a","b","c"]'}]
- name: new items go before the shared one that follows them
  steps: [{apply: {tags: [a, b, c]}, manager: alice}, {apply: {tags: [x, b, z]}, expect: 200, says: '["a","x","b","c","z"]'}]
- name: shared items take the applied order
  steps: [{apply: {tags: [a, b, c, d]}, manager: alice}, {apply: {tags: [c, a]}, expect: 200, says: '["b","c","d","a"]'}]
- name: a manager reorders its own items
  steps: [{apply: {tags: [a, b, c]}}, {apply: {tags: [c, b, a]}, expect: 200, says: '["c","b","a"]'}]
- name: a dropped item is removed unless it is shared
  steps:
  - {apply: {tags: [a, b, c]}, manager: alice}
  - {apply: {tags: [b]}, manager: bob}
  - {apply: {tags: [c]}, manager: alice, expect: 200, says: '["b","c"]'}
- name: an empty set keeps another's items
  steps: [{apply: {tags: [a]}, manager: alice}, {apply: {tags: []}, expect: 200, says: '["a"]'}]
- name: a null set keeps another's items
  steps: [{apply: {tags: [a]}, manager: alice}, {apply: {tags: null}, expect: 200, says: '["a"]'}]
- name: emptying a set removes it
  steps: [{apply: {keep: 1, tags: [a]}}, {apply: {keep: 1, tags: []}, expect: 200, says: '"spec":{"keep":1}'}]
- name: a set that a creator owns becomes null when emptied
  steps: [{create: {tags: []}, manager: alice}, {apply: {tags: [a]}}, {apply: {keep: 1}, expect: 422, says: spec.tags}]
- name: an update takes only the items that it adds
  steps: [{apply: {tags: [a, b]}}, {update: {tags: [c, b]}, manager: editor, expect: 200}]
- name: an update that reorders takes nothing
  steps: [{apply: {tags: [a, b]}}, {update: {tags: [b, a]}, manager: editor, expect: 200}]
- {name: a duplicate in a set, apply: {tags: [a, a]}, expect: 500, says: duplicate entries for key}
- {name: a null in a set, apply: {tags: [null]}, expect: 500, says: explicit null}
- {name: a set of objects cannot be applied, apply: {pairs: [{a: 1}]}, expect: 500, says: a map type}
- {name: a set of objects is not tracked, create: {keep: 1, pairs: [{a: 1}]}, expect: 201}
- {name: a set of objects ends tracking, given: {keep: 1}, merge: {spec: {pairs: [{a: 1}]}}, expect: 200}
- {name: an item is owned with its fields, apply: {env: [{name: a, value: b}]}, expect: 201, says: 'k:{\"name\":\"a\"}'}
- name: map lists are joined
  steps: [{apply: {env: [{name: a}]}, manager: alice}, {apply: {env: [{name: b}]}, expect: 200}]
- name: the fields of one item have different owners
  steps:
  - {apply: {env: [{name: a, value: b}]}, manager: alice}
  - {apply: {env: [{name: a, from: [x]}]}, manager: bob}
  - {apply: {keep: 1}, manager: alice, expect: 200, says: '[{"from":["x"],"name":"a"}]'}
- name: a conflict names the item
  steps:
  - {apply: {env: [{name: a, value: b}]}, manager: alice}
  - {apply: {env: [{name: a, value: c}]}, expect: 409, says: '.spec.env[name="a"].value'}
- name: a dropped item goes with the fields that an update set in it
  steps:
  - {apply: {env: [{name: a}, {name: b}]}}
  - {jsonPatch: [{op: add, path: /spec/env/0/value, value: c}], manager: editor}
  - {apply: {env: [{name: b}]}, expect: 200, says: '"env":[{"name":"b"}]'}
- name: an update that removes an item takes it from its owner
  steps: [{apply: {env: [{name: a}, {name: b}]}}, {jsonPatch: [{op: remove, path: /spec/env/0}], expect: 200}]
- {name: keys are sorted and defaulted, apply: {ports: [{port: 80}]}, expect: 201, says: '\"port\":80,\"protocol\":\"TCP\"'}
- name: a defaulted key finds its item
  steps:
  - {apply: {ports: [{port: 80, protocol: TCP, name: a}]}, manager: alice}
  - {apply: {ports: [{port: 80, name: b}]}, expect: 409, says: '[port=80,protocol="TCP"].name'}
- name: the second key tells items apart
  steps:
  - {apply: {ports: [{port: 53, name: a}]}, manager: alice}
  - {apply: {ports: [{port: 53, protocol: UDP, name: b}]}, expect: 200}
- name: conflicts are in the order of the keys' values, and large ones are floats
  steps:
  - {apply: {ports: [{port: 10, name: a}, {port: 9, name: a}, {port: 2000000, name: a}]}, manager: alice}
  - {apply: {ports: [{port: 10, name: b}, {port: 9, name: b}, {port: 2000000, name: b}]}, expect: 409, says: port=2e+06}
- {name: a duplicate key, apply: {env: [{name: a}, {name: a}]}, expect: 500, says: duplicate entries}
- {name: a duplicate by default, apply: {ports: [{port: 1}, {port: 1, protocol: TCP}]}, expect: 500, says: duplicate entries}
- {name: no key, apply: {env: [{value: a}]}, expect: 500, says: omits all key fields}
- {name: one of two keys, apply: {ports: [{name: a}]}, expect: 422, says: Required value}
- {name: a scalar for an item, apply: {env: [a]}, expect: 500, says: non-map elements}
- {name: stored duplicates survive an apply, stored: {tags: [a, b, a]}, apply: {tags: [c]}, expect: 200, says: '["a","b","a","c"]'}
- {name: stored duplicates conflict, stored: {env: [{name: a, value: b}, {name: a, value: c}]}, apply: {env: [{name: a}]}, expect: 409}
- name: an applied item replaces its duplicates
  stored: {env: [{name: a, value: b}, {name: d}, {name: a, value: c}]}
  apply: {env: [{name: a}, {name: e}]}
  force: true
  expect: 200
- name: an update that mends duplicates owns the item
  stored: {env: [{name: a, value: b}, {name: a, value: c}]}
  steps: [{apply: {keep: 1}}, {update: {env: [{name: a, value: b}]}, manager: editor, expect: 200}]
