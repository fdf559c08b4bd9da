# Ownership through /status and /scale, and across versions.
spec: {type: object, properties: {size: {type: integer}, colour: {type: string}}}
status: {type: object, properties: {size: {type: integer}, phase: {type: string}}}
subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
versions: [{name: v2}]
cases:
- {name: a new object's status is ignored, apply: {size: 1}, status: {phase: up}, expect: 201}
- {name: a create does not own status, create: {size: 1}, status: {phase: up}, expect: 201}
- {name: status does not create, apply: $(absent), status: {phase: up}, sub: status, expect: 404}
- {name: status ignores the spec, given: {size: 1}, apply: {size: 2}, status: {phase: up}, sub: status, expect: 200, says: '"size":1'}
- {name: status owns the labels that it ignores, given: {}, apply: $(absent), metadata: {labels: {a: b}}, status: {phase: up}, sub: status, expect: 200}
- {name: a patch of status is recorded as one, given: {}, merge: {status: {phase: up}}, sub: status, expect: 200, says: '"subresource":"status"'}
- name: the main resource does not conflict over status
  given: {}
  steps:
  - {apply: $(absent), status: {phase: up}, sub: status, manager: alice}
  - {apply: {size: 1}, status: {phase: down}, expect: 200, says: '"phase":"up"'}
- name: a conflict names the subresource
  given: {}
  steps:
  - {merge: {status: {phase: up}}, sub: status, manager: alice}
  - {apply: $(absent), status: {phase: down}, sub: status, expect: 409, says: 'with subresource "status" using'}
- name: one manager has an entry for each subresource
  steps:
  - {apply: {size: 1}}
  - {apply: $(absent), status: {phase: up, size: 1}, sub: status}
  - {apply: $(absent), status: {size: 1}, sub: status}
  - {apply: {size: 2}, expect: 200, says: '"status":{"size":1}'}
- name: status cannot clear the entries
  steps: [{apply: {size: 1}}, {merge: {metadata: {managedFields: [{}]}, status: {phase: up}}, sub: status, expect: 200, says: Apply}]
- {name: the first apply may be to status, stored: {size: 1}, storedStatus: {size: 1}, apply: $(absent), status: {phase: up}, sub: status, expect: 200, says: before-first-apply}
- name: scaling takes the count
  steps:
  - {apply: {size: 1, colour: red}}
  - {merge: {spec: {replicas: 2}}, sub: scale, manager: autoscaler}
  - {get: "", says: '"subresource":"scale"'}
  - {apply: {size: 1, colour: red}, expect: 409, says: '"autoscaler" with subresource "scale"'}
- name: a count that was scaled survives being dropped
  steps:
  - {apply: {size: 1, colour: red}}
  - {merge: {spec: {replicas: 2}}, sub: scale, manager: autoscaler}
  - {apply: {colour: red}, expect: 200, says: '"size":2'}
- name: scaling to zero leaves the count without an owner
  steps: [{apply: {size: 1, colour: red}}, {merge: {spec: {replicas: 0}}, sub: scale}, {get: "", expect: 200}]
- name: scaling a count without an owner is not tracked
  steps: [{apply: {colour: red}}, {merge: {spec: {replicas: 2}}, sub: scale}, {get: "", expect: 200}]
- name: scaling to the same count leaves an applier alone
  steps: [{apply: {size: 1}}, {merge: {spec: {replicas: 1}}, sub: scale}, {get: "", expect: 200}]
- name: scaling to the same count splits an updater's entry
  steps: [{create: {size: 1}, manager: alice}, {merge: {spec: {replicas: 1}}, sub: scale}, {get: "", expect: 200}]
- name: an apply to the scale shares an equal count
  steps:
  - {apply: {size: 1}, manager: alice}
  - {apply: {replicas: 1}, with: &scale {apiVersion: autoscaling/v1, kind: Scale}, sub: scale}
  - {get: "", expect: 200, says: '"subresource":"scale"'}
- name: an apply to the scale conflicts in the Scale's terms
  steps:
  - {create: {size: 1}, manager: alice}
  - {apply: {replicas: 2}, with: *scale, sub: scale, expect: 409, says: 'using autoscaling/v1: .spec.replicas'}
- {name: an apply to the scale must be a Scale, given: {size: 1}, apply: {size: 1}, sub: scale, expect: 400, says: invalid object type}
- {name: the scale does not create, apply: {replicas: 1}, with: *scale, sub: scale, expect: 404}
- name: versions conflict with each other
  steps: [{create: {size: 1}, manager: alice}, {apply: {size: 2}, version: v2, expect: 409, says: '/v1: .spec.size'}]
- name: an applier has one entry for all versions
  steps: [{apply: {size: 1, colour: red}}, {apply: {size: 2}, version: v2, expect: 200, says: '"spec":{"size":2}'}]
- name: an updater has an entry for each version
  steps: [{create: {size: 1}, manager: alice}, {merge: {spec: {colour: red}}, version: v2, manager: alice, expect: 200}]
- name: a field stays for an owner at another version
  steps:
  - {apply: {size: 1, colour: red}, manager: alice}
  - {apply: {colour: red}, version: v2, manager: bob}
  - {apply: {size: 1}, manager: alice, expect: 200, says: red}
- name: the main resource conflicts over status at another version
  given: {}
  steps:
  - {apply: $(absent), status: {phase: up}, sub: status, manager: alice}
  - {apply: {size: 1}, status: {phase: down}, version: v2, expect: 409, says: .status.phase}
---
status: {type: object, properties: {phase: {type: string}}}
cases:
- {name: without the subresource status is a field, apply: {}, status: {phase: up}, expect: 201, says: f:phase}
---
spec: {type: object, properties: {keep: {type: integer}, tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}}}
versions:
- name: v2
  schema:
    type: object
    properties:
      spec: {type: object, properties: {keep: {type: integer}, tags: {type: array, items: {type: string}}}}
cases:
- name: a list that is atomic at its owner's version conflicts as a whole
  steps: [{apply: {tags: [a]}, version: v2, manager: alice}, {apply: {tags: [b]}, expect: 409, says: .spec.tags}]
- name: a list that is a set at its owner's version loses only items
  steps: [{apply: {tags: [a, b]}, manager: alice}, {apply: {tags: [a, c]}, version: v2, expect: 200, says: 'v:\"a\"'}]
