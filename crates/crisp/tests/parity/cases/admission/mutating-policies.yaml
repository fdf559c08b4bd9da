# The API server runs policies in no fixed order, so no case may depend on one.
spec:
  type: object
  properties:
    size: {type: integer, minimum: 0}
    ratio: {type: number}
    note: {type: string}
    colour: {type: string, default: grey}
    trail: {type: array, items: {type: string}}
    tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
    settings: {type: object, additionalProperties: {type: string}}
    box: {type: object, x-kubernetes-map-type: atomic, properties: {depth: {type: integer}}}
    ports:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [name]
      items: {type: object, required: [name], properties: {name: {type: string}, port: {type: integer}}}
status: {type: object, properties: {size: {type: integer}, phase: {type: string}}}
subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
cases:
# Apply configurations.
- admission: [{mutatingPolicy: {mutations: ["Object{metadata: Object.metadata{labels: {'by': request.userInfo.username}}, spec: Object.spec{note: 'size ' + string(object.spec.size)}}"]}}]
  steps:
  - {create: {size: 1}, query: dryRun=All, says: size 1}
  - {create: {size: 1}, metadata: {labels: {a: b}}, says: '"by":"admin"'}
  - {merge: {spec: {size: 2}}, says: size 2}
  - {apply: {size: 3, note: mine}, force: true, says: size 3}
  - {merge: {spec: {size: null}}, expect: 403, says: no such key}
  - {get: "", expect: 200}
- admission:
  - mutatingPolicy:
      mutations: ["Object{spec: Object.spec{tags: ['z', 'a'], settings: {'k': 'v'}, ports: [Object.spec.ports{name: 'b', port: 2}, Object.spec.ports{name: 'new', port: 3}]}}"]
  create: {tags: [a, m], settings: {j: u}, ports: [{name: a, port: 1}, {name: b, port: 1}]}
  expect: 201
  says: '{"name":"b","port":2}'
- {admission: [{mutatingPolicy: {mutations: [&note "Object{spec: Object.spec{note: 'x'}}"]}}], create: $(absent), expect: 201, says: grey}
- {admission: [{mutatingPolicy: {mutations: ["Object{}"]}}], create: {}, expect: 201}
- {admission: [{mutatingPolicy: {mutations: ["Object{spec: Object.spec{ratio: 1.5, size: 2}}"]}}], create: {}, expect: 201}
- {admission: [{mutatingPolicy: {mutations: ["Object{spec: Object.spec{?note: object.spec.?colour, ?size: object.spec.?ratio}}"]}}], create: {}, expect: 201}
- {admission: [{mutatingPolicy: {mutations: ["Object{spec: Object.spec{size: -1}}"]}}], create: {}, expect: 422}
- {admission: [{mutatingPolicy: {mutations: ["Object{spec: Object.spec{size: 'a'}}"]}}], create: {}, expect: 403}
- {admission: [{mutatingPolicy: {mutations: ["Object{spec: Object.spec{nope: 1}}"]}}], create: {}, expect: 403, says: not declared}
- {admission: [{mutatingPolicy: {mutations: [&atomic "Object{spec: Object.spec{trail: ['a']}}"]}}], create: {}, expect: 403, says: atomic}
- {admission: [{mutatingPolicy: {mutations: ["Object{spec: Object.spec{box: Object.spec.box{depth: 1}}}"]}}], create: {}, expect: 403, says: atomic}
- {admission: [{mutatingPolicy: {mutations: ["Object{spec: Object.status{note: 'x'}}"]}}], create: {}, expect: 403, says: unexpected type name}
- {admission: [{mutatingPolicy: {mutations: [*atomic, *note], failurePolicy: Ignore}}], create: {}, expect: 201}
- {admission: [{mutatingPolicy: {mutations: [*atomic, "Object{spec: Object.spec{note: object.nope}}"]}}], create: {}, expect: 403}
# JSON patches.
- admission:
  - mutatingPolicy:
      mutations:
      - >-
        [JSONPatch{op: 'add', path: '/metadata/labels', value: {}},
        JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('example.com/a'), value: 'b'},
        JSONPatch{op: 'copy', from: '/spec/colour', path: '/spec/note'},
        JSONPatch{op: 'remove', path: '/spec/colour'},
        JSONPatch{op: 'add', path: '/spec/box', value: Object.spec.box{depth: 2}},
        JSONPatch{op: 'add', path: '/spec/ports', value: [{'name': 'a'}]},
        JSONPatch{op: 'replace', path: '/spec/trail', value: object.spec.trail + ['b']}]
  create: {colour: red, trail: [a]}
  expect: 201
  says: [example.com/a, grey, '["a","b"]']
- admission: [{mutatingPolicy: {mutations: ["[JSONPatch{op: 'test', path: '/spec/size', value: 1}, JSONPatch{op: 'add', path: '/spec/note', value: 'one'}]"]}}]
  steps: [{create: {size: 2}}, {merge: {spec: {size: 1}}, expect: 200, says: one}]
- admission: [{mutatingPolicy: {mutations: [{patchType: JSONPatch, jsonPatch: {expression: "object.spec.trail.map(x, JSONPatch{op: 'add', path: '/spec/tags/-', value: x})"}}]}}]
  steps: [{create: {trail: []}}, {merge: {spec: {tags: [], trail: [a, b]}}, expect: 200, says: '"tags":["a","b"]'}]
- {admission: [{mutatingPolicy: {mutations: ["[JSONPatch{op: 'add', path: '/spec/nope', value: 1}]"]}}], create: {}, expect: 201}
- {admission: [{mutatingPolicy: {mutations: [&misfit "[JSONPatch{op: 'remove', path: '/spec/note'}]"]}}], create: {}, expect: 403, differs: policy-patch-wording}
- {admission: [{mutatingPolicy: {mutations: [*misfit], failurePolicy: Ignore}}], create: {}, expect: 201}
# Each mutation sees the last one's work, and so do its variables.
- admission:
  - mutatingPolicy:
      variables: [{name: next, expression: object.spec.size + 1}]
      mutations: [&next "Object{spec: Object.spec{size: variables.next}}", *next]
  - validatingPolicy: {validations: [object.spec.size == 3]}
  create: {size: 1}
  expect: 201
- admission:
  - mutatingPolicy: {mutations: ["Object{metadata: Object.metadata{labels: {'a': 'b'}}}"]}
  - mutatingPolicy: {matchConstraints: {objectSelector: {matchLabels: {a: b}}}, mutations: [*note]}
  create: {}
  expect: 201
- {admission: [{mutatingPolicy: {matchConditions: [{name: a, expression: "false"}], mutations: [*note]}}], create: {}, expect: 201}
- {admission: [{mutatingPolicy: {matchConditions: [{name: a, expression: object.nope == 1}], mutations: [*note]}}], create: {}, expect: 403}
# Params, the namespace and the authorizer.
- admission:
  - mutatingPolicy:
      paramKind: &config_map {apiVersion: v1, kind: ConfigMap}
      mutations: ["Object{spec: Object.spec{settings: {string(params.metadata.name): params.data.max}}}"]
      binding: {paramRef: {selector: {matchLabels: {limits: size}}, namespace: params, parameterNotFoundAction: Deny}}
  create: {}
  expect: 201
  says: '{"large":"30","small":"3"}'
- {admission: [{mutatingPolicy: {paramKind: *config_map, mutations: [*note], binding: {paramRef: {name: none, parameterNotFoundAction: Deny}}}}], create: {}, expect: 403, says: no params found}
- {admission: [{mutatingPolicy: {paramKind: {apiVersion: example.com/v1, kind: Nothing}, mutations: [*note]}}], create: {}, expect: 403}
- admission: [{mutatingPolicy: {mutations: ["Object{spec: Object.spec{note: namespaceObject.metadata.name + string(authorizer.requestResource.check('delete').allowed())}}"]}}]
  create: {}
  headers: {Impersonate-User: carol}
  expect: 201
  says: $(namespace)false
# Subresources and deletes.
- admission: [{mutatingPolicy: {rule: {resources: [widgets/status]}, mutations: ["Object{status: Object.status{phase: 'seen'}}", *note]}}]
  given: {}
  merge: {status: {size: 1}}
  sub: status
  expect: 200
  says: seen
- admission: [{mutatingPolicy: {rule: {resources: [widgets/scale]}, mutations: ["Object{spec: Object.spec{replicas: 3}}", "[JSONPatch{op: 'replace', path: '/spec/replicas', value: object.spec.replicas + 1}]"]}}]
  given: {size: 1}
  merge: {spec: {replicas: 9}}
  sub: scale
  expect: 403
  differs: policy-on-scale
- {admission: [{mutatingPolicy: {rule: {operations: ["*"]}, mutations: [*note]}}], given: {}, delete: null, expect: 200}
