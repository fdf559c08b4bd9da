# What an apply must look like.
spec:
  type: object
  properties:
    size: {type: integer}
    colour: {type: string}
    flag: {type: boolean}
    id: {type: string, format: uuid}
    port: {x-kubernetes-int-or-string: true}
    box: {type: object, properties: {width: {type: integer}}}
    bare: {type: object}
    sizes: {type: array, items: {type: integer}}
cases:
- {name: YAML, apply: {size: 1}, as: yaml, expect: 201}
- {name: CBOR, apply: {size: 1}, as: cbor, expect: 201}
- {name: no manager, apply: {size: 1}, manager: "", expect: 422, says: is required for apply patch}
- {name: too long a manager, apply: {size: 1}, manager: $(repeat 129 m), expect: 422, says: fieldManager}
- {name: force on a merge patch, given: {}, merge: {}, force: true, expect: 422, says: non-apply patch}
- {name: no apiVersion, apply: {}, with: {apiVersion: $(absent)}, expect: 400, says: invalid object type}
- {name: no kind, apply: {}, with: {kind: $(absent)}, expect: 400, says: invalid object type}
- {name: another kind, apply: {}, with: {kind: Gadget}, expect: 400, says: Kind=Gadget}
- {name: another kind on an object, given: {}, apply: {}, with: {kind: Gadget}, expect: 400, says: Kind=Gadget}
- {name: another group, apply: {}, with: {apiVersion: v1}, expect: 400, says: '/v1, Kind=Widget'}
- {name: another version, apply: {}, with: {apiVersion: $(group)/v2}, expect: 400, says: invalid object type}
- {name: no name, apply: {}, metadata: {name: $(absent)}, expect: 400, says: name must be provided}
- {name: no name on an object, given: {}, apply: {size: 1}, metadata: {name: $(absent)}, expect: 200}
- {name: another name, apply: {}, metadata: {name: other}, expect: 400, says: does not match the name on the URL}
- {name: another name on an object, given: {}, apply: {}, metadata: {name: other}, expect: 400}
- {name: a bad name, apply: {}, object: Not_A_Name, expect: 422, says: metadata.name}
- {name: its own namespace, apply: {}, metadata: {namespace: $(namespace)}, expect: 201}
- {name: another namespace, apply: {}, metadata: {namespace: other}, expect: 400, says: namespace}
- {name: another namespace on an object, given: {}, apply: {}, metadata: {namespace: other}, expect: 400}
- {name: a uid and no object, apply: {}, metadata: {uid: gone}, expect: 409, says: no existing object was found}
- {name: its own uid, given: {}, apply: {size: 1}, metadata: {uid: $(given.metadata.uid)}, expect: 200}
- {name: another uid, given: {}, apply: {size: 1}, metadata: {uid: other}, expect: 422, says: immutable}
- {name: a version and no object, apply: {}, metadata: {resourceVersion: "5"}, expect: 201}
- {name: its own version, given: {}, apply: {size: 1}, metadata: {resourceVersion: $(given.metadata.resourceVersion)}, expect: 200}
- name: a stale version
  given: {}
  steps:
  - {merge: {spec: {colour: red}}}
  - {apply: {size: 1}, metadata: {resourceVersion: $(given.metadata.resourceVersion)}, expect: 409, says: has been modified}
- {name: entries, apply: {}, metadata: {managedFields: [{manager: a}]}, expect: 400, says: must be nil}
- {name: an empty list of entries, apply: {}, metadata: {managedFields: []}, expect: 400, says: must be nil}
- {name: null entries, apply: {}, metadata: {managedFields: null}, expect: 201}
- {name: no version on an object, given: {}, apply: {size: 1}, metadata: {resourceVersion: $(absent)}, expect: 200}
- {name: a malformed generation is ignored, given: {}, apply: {size: 1}, metadata: {generation: 1.5}, expect: 200}
- {name: a deletion time, given: {}, apply: {}, metadata: {deletionTimestamp: "2001-01-01T00:00:00Z"}, expect: 422}
- {name: an empty body, apply: {}, text: "", expect: 400}
- {name: a list for a body, apply: {}, body: [1], expect: 400, says: error decoding YAML}
- {name: a string for a body, apply: {}, body: words, expect: 400, says: error decoding YAML}
- name: the later of two equal keys counts
  apply: {}
  text: '{apiVersion: $(apiVersion), kind: Widget, metadata: {name: $(name)}, spec: {size: 1, size: 2}}'
  query: fieldValidation=Ignore
  expect: 201
  says: '"size":2'
- {name: an unknown field, apply: {shape: round}, expect: 500, says: '.spec.shape: field not declared in schema'}
- {name: an unknown field when ignoring them, apply: {shape: round}, query: fieldValidation=Ignore, expect: 500}
- {name: an unknown top-level field, apply: {}, with: {extra: 1}, expect: 500, says: '.extra: field not declared'}
- {name: unknown metadata, apply: {}, metadata: {colour: red}, expect: 500, says: .metadata.colour}
- {name: a string for a number, apply: {size: big}, expect: 500, says: expected numeric}
- {name: a number for a string, apply: {colour: 1}, expect: 500, says: expected string}
- {name: a string for a boolean, apply: {flag: maybe}, expect: 500, says: expected boolean}
- {name: a number for an object, apply: {box: 1}, expect: 500, says: expected map}
- {name: an object for a list, apply: {sizes: {}}, expect: 500, says: expected list}
- {name: a wrong item, apply: {sizes: [1, a]}, expect: 500, says: '.spec.sizes[1]'}
- {name: a number for a label, apply: {}, metadata: {labels: {a: 1}}, expect: 500, says: .metadata.labels.a}
- {name: a fraction for an integer is left to validation, apply: {size: 1.5}, expect: 422}
- {name: a number for a formatted string is left to validation, apply: {id: 1}, expect: 422, says: uuid}
- {name: a null for an integer or string, apply: {port: null}, expect: 422}
- {name: a list for an integer or string is left to validation, apply: {port: [1]}, expect: 422}
- {name: an object without properties is owned and then pruned, apply: {bare: {a: 1}}, expect: 201, says: '"bare":{}'}
---
scope: Cluster
cases:
- {name: a cluster-scoped object, apply: {size: 1}, expect: 201}
- {name: a namespace is dropped, apply: {size: 1}, metadata: {namespace: other}, expect: 201}
