# Ownership of metadata, and kubectl's move from client-side apply.
spec: {type: object, properties: {size: {type: integer}, colour: {type: string}}}
cases:
- name: labels have owners of their own
  steps: [{apply: {}, metadata: {labels: {a: b}}, manager: alice}, {apply: {}, metadata: {labels: {c: d}}, expect: 200}]
- name: a label conflicts
  steps:
  - {apply: {}, metadata: {labels: {x.io/a: b}}, manager: alice}
  - {apply: {}, metadata: {labels: {x.io/a: c}}, expect: 409, says: .metadata.labels.x.io/a}
- name: the last label and annotation are removed
  steps: [{apply: {}, metadata: {labels: {a: b}, annotations: {c: d}}}, {apply: {}, expect: 200}]
- {name: a null label is empty, apply: {}, metadata: {labels: {a: null}}, expect: 201, says: '"a":""'}
- {name: empty labels are owned, apply: {}, metadata: {labels: {}, finalizers: []}, expect: 201, says: f:labels}
- {name: a bad label, apply: {}, metadata: {labels: {a: "b c"}}, expect: 422, says: metadata.labels}
- name: finalizers are a set
  steps:
  - {apply: {}, metadata: {finalizers: [x.io/a]}, manager: alice}
  - {apply: {}, metadata: {finalizers: [x.io/b]}, manager: bob}
  - {apply: {}, manager: alice, expect: 200, says: '["x.io/b"]'}
- name: dropping the last finalizer ends a deletion
  steps:
  - {apply: {}, metadata: {finalizers: [x.io/a]}}
  - {delete: null}
  - {apply: {}}
  - {get: "", expect: 404}
- name: no finalizer joins a deletion
  steps:
  - {apply: {}, metadata: {finalizers: [x.io/a]}}
  - {delete: null}
  - {apply: {}, metadata: {finalizers: [x.io/b]}, manager: bob, expect: 422, says: no new finalizers}
- name: owner references are keyed by uid
  steps:
  - {apply: {}, metadata: {ownerReferences: [{apiVersion: v1, kind: Part, name: a, uid: u}]}, manager: alice}
  - {apply: {}, metadata: {ownerReferences: [{apiVersion: v1, kind: Part, name: b, uid: v}]}, expect: 200, says: '"name":"a"'}
- name: an owner reference is atomic
  steps:
  - {apply: {}, metadata: {ownerReferences: [{apiVersion: v1, kind: Part, name: a, uid: u}]}, manager: alice}
  - {apply: {}, metadata: {ownerReferences: [{apiVersion: v1, kind: Part, name: a, uid: u, controller: true}]}, expect: 409, says: '[uid="u"]'}
- {name: an owner reference needs a uid, apply: {}, metadata: {ownerReferences: [{apiVersion: v1, kind: Part, name: a}]}, expect: 422}
- {name: the server's fields have no owner, apply: {size: 1}, metadata: {generation: 7, creationTimestamp: null, selfLink: a}, expect: 201}
- {name: a creation time that is none is ignored, apply: {size: 1}, metadata: {creationTimestamp: never}, expect: 201}
- {name: the server's fields stay, given: {}, apply: {size: 1}, metadata: {generation: 7, creationTimestamp: "2001-01-01T00:00:00Z"}, expect: 200}
- name: kubectl takes what it last applied
  steps:
  - &client-side
    create: {size: 1, colour: red}
    manager: kubectl-client-side-apply
    metadata:
      annotations:
        kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"$(apiVersion)","kind":"Widget","spec":{"size":1,"colour":"red"}}'
  - {apply: {size: 2}, manager: kubectl, expect: 200, says: '\"spec\":{\"size\":2}}\n'}
- name: other managers do not
  steps: [*client-side, {apply: {size: 2}, expect: 409, says: kubectl-client-side-apply}]
- name: kubectl conflicts only over what has changed since
  steps:
  - *client-side
  - {merge: {spec: {colour: blue}}, manager: editor}
  - {apply: {size: 2, colour: green}, manager: kubectl, expect: 409, says: '1 conflict: conflict with "editor"'}
- name: other managers leave the annotation alone
  steps: [*client-side, {apply: {size: 2}, force: true, expect: 200, says: '\"size\":1'}]
- name: the annotation is escaped, and does not hold itself
  steps:
  - *client-side
  - apply: {colour: "<é&>"}
    manager: kubectl
    force: true
    metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: old}}
    expect: 200
    says: '\"annotations\":{}'
- name: the annotation is dropped when it has no room
  steps: [*client-side, {apply: {colour: $(repeat 262144 a)}, manager: kubectl, expect: 200}]
- {name: kubectl does not add the annotation, apply: {size: 1}, manager: kubectl, expect: 201}
- name: an annotation that is not JSON excuses nothing
  steps:
  - {create: {size: 1}, manager: alice, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "{"}}}
  - {apply: {size: 2}, manager: kubectl, expect: 409}
- name: an annotation of another version excuses nothing
  steps:
  - create: {size: 1}
    manager: alice
    metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"$(group)/v2","kind":"Widget","spec":{"size":1}}'}}
  - {apply: {size: 2}, manager: kubectl, expect: 409}
- name: an annotation without a kind excuses nothing
  steps:
  - create: {size: 1}
    manager: alice
    metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"$(apiVersion)","spec":{"size":1}}'}}
  - {apply: {size: 2}, manager: kubectl, expect: 409}
