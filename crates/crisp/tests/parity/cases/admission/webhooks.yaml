# What a webhook is sent. `echo` makes the request the refusal's message.
spec:
  type: object
  properties:
    size: {type: integer, minimum: 0}
    colour: {type: string, default: grey}
    note: {type: string}
    trail: {type: array, items: {type: string}}
status:
  type: object
  properties: {size: {type: integer}, phase: {type: string}}
subresources:
  status: {}
  scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
cases:
- admission: [{mutatingWebhook: &echo {reply: {echo: true}}}]
  steps:
  - {create: {size: 1, unknown: 2}, status: {phase: x}, expect: 400, says: '"colour":"grey"'}
  - {create: {size: 1}, metadata: {name: $(absent), generateName: w-}, expect: 400, says: generateName}
  - {create: {size: 1}, metadata: {uid: abc, creationTimestamp: "2020-01-01T00:00:00Z", generation: 7}, expect: 400}
  - {create: {size: 1}, query: dryRun=All&fieldValidation=Strict, manager: me, expect: 400, says: '"dryRun":true'}
  - {create: {size: 1}, headers: {Impersonate-User: carol, Impersonate-Extra-Site: north}, expect: 400, says: north}
  - {apply: {size: 1}, expect: 400, says: '"operation":"CREATE"'}
- admission: [{validatingWebhook: *echo}]
  steps:
  - {create: {size: -1}, expect: 422}
  - {create: {size: 1}, status: {phase: x}, expect: 400, says: '"generation":1'}
  - {apply: {size: 1}, force: true, expect: 400, says: CreateOptions}
  - {get: "", expect: 404}
- admission: [{mutatingWebhook: &echo_update {reply: {echo: true}, rule: {operations: [UPDATE], resources: ["widgets/*"]}}}]
  given: {size: 1}
  steps: &updates
  - {update: {size: 2}, status: {phase: x}, expect: 400, says: UpdateOptions}
  - {update: $(same), expect: 400}
  - {merge: {spec: {size: 2}}, query: dryRun=All, expect: 400, says: UpdateOptions}
  - {jsonPatch: [{op: add, path: /spec/note, value: a}], manager: me, expect: 400}
  - {apply: {note: a}, expect: 400, says: '"operation":"UPDATE"'}
  - {merge: {spec: {size: 2}, status: {phase: x}}, sub: status, expect: 400, says: '"subResource":"status"'}
  - {merge: {spec: {replicas: 4}}, sub: scale, expect: 400, says: '"kind":"Scale"'}
  - {get: "", expect: 200, says: '"size":1'}
- admission: [{validatingWebhook: *echo_update}]
  given: {size: 1}
  steps: *updates
- admission: [{mutatingWebhook: &echo_delete {reply: {echo: true}, rule: {operations: [DELETE]}}}]
  given: {size: 1}
  steps: &deletes
  - {delete: null, expect: 400, says: '"object":null'}
  - {delete: {propagationPolicy: Orphan, gracePeriodSeconds: 3}, expect: 400, says: Orphan}
  - {delete: {dryRun: [All]}, expect: 400, says: '"dryRun":true'}
  - {delete: null, query: propagationPolicy=Foreground, expect: 400, says: Foreground}
  - {delete: null, object: nobody, expect: 404}
  - {deleteCollection: null, expect: 400, says: DeleteOptions}
  - {get: "", expect: 200}
- admission: [{validatingWebhook: *echo_delete}]
  given: {size: 1}
  steps: *deletes
- admission: [{validatingWebhook: {reply: {echo: true}, admissionReviewVersions: [v7, v1beta1, v1], timeoutSeconds: 23}}]
  create: {size: 1}
  expect: 400
  says: [admission.k8s.io/v1beta1, timeout=23s]
- name: a stale version is refused after mutation, and before validation
  admission:
  - mutatingWebhook: {reply: {warnings: [mutating]}}
  - validatingWebhook: {reply: {warnings: [validating]}}
  given: {size: 1}
  steps:
  - {merge: {spec: {size: 2}}}
  - {update: {size: 3}, metadata: {resourceVersion: $(given.metadata.resourceVersion)}, expect: 409, says: mutating}
  - {create: {size: 1}, expect: 409, says: validating}
# What a webhook answers.
- {admission: [{validatingWebhook: {reply: {allowed: false}}}], create: {}, expect: 400, says: without explanation}
- {admission: [{mutatingWebhook: {reply: {allowed: false, status: {reason: Because}}}}], create: {}, expect: 400, says: Because}
- {admission: [{validatingWebhook: {reply: {allowed: false, status: {code: 200, message: "no"}}}}], create: {}, expect: 400}
- admission:
  - validatingWebhook:
      reply:
        allowed: false
        warnings: [first, first, 'a "quoted" é']
        status: {code: 403, reason: Forbidden, message: "not <today>", details: {name: x, causes: [{field: spec, message: bad}]}}
  create: {}
  expect: 403
  says: not <today>
- admission: [{validatingWebhook: {reply: {allowed: false, status: {code: 429, message: later, details: {retryAfterSeconds: 3}}}}}]
  create: {}
  compare: [Retry-After]
  expect: 429
- name: a refusal is no failure
  admission: [{mutatingWebhook: {failurePolicy: Ignore, reply: {allowed: false, status: {message: "no"}}}}]
  create: {}
  expect: 400
- name: every validating webhook is heard
  admission:
  - validatingWebhook: {reply: {allowed: false, status: {message: "no"}}}
  - validatingWebhook: {reply: {warnings: [heard]}}
  create: {}
  expect: 400
  says: heard
- name: a mutation is stored, and has no owner
  admission: [{mutatingWebhook: {reply: {patch: [&note {op: add, path: /spec/note, value: seen}, {op: add, path: /metadata/labels, value: {a: b}}]}}}]
  steps:
  - {create: {size: 1}, query: dryRun=All, says: seen}
  - {create: {size: 1}, says: seen}
  - {update: {size: 1}, says: seen}
  - {merge: {spec: {note: mine}}, says: seen}
  - {apply: {size: 2, note: mine}, force: true, says: seen}
  - {get: "", expect: 200, says: '"a":"b"'}
- {admission: [{mutatingWebhook: {reply: {patch: [*note]}}}], apply: {size: 1}, expect: 201, says: seen}
- {admission: [{mutatingWebhook: {reply: {patch: [*note]}, admissionReviewVersions: [v1beta1]}}], create: {}, expect: 201, says: seen}
- {admission: [{mutatingWebhook: {reply: {patch: []}}}], create: {}, expect: 201}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: replace, path: /spec/size, value: -1}]}}}], create: {size: 1}, expect: 422}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: replace, path: /spec/size, value: 1}]}}}], create: {size: -1}, expect: 201}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: remove, path: /spec/colour}]}}}], create: {colour: red}, expect: 201, says: grey}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: add, path: /spec/note, value: null}]}}}], create: {}, expect: 422}
- name: unknown fields from a mutation are pruned
  admission: [{mutatingWebhook: {reply: {patch: [&unknown {op: add, path: /spec/unknown, value: 1}, {op: add, path: /metadata/odd, value: 1}]}}}]
  steps: [{create: {size: 1}}, {merge: {spec: {size: 2}}}, {get: "", expect: 200}]
- {admission: [{mutatingWebhook: {reply: {patch: [*unknown]}}}, {validatingWebhook: *echo}], create: {}, expect: 400}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: add, path: /status, value: {phase: x}}]}}}], create: {}, expect: 201}
- admission: [{mutatingWebhook: {reply: {patch: [{op: add, path: /metadata/name, value: renamed}]}}}]
  steps:
  - {create: {}, says: renamed}
  - {get: "", object: renamed, expect: 200}
- name: a mutation cannot turn an update on another object
  admission: [{mutatingWebhook: {reply: {patch: [&rename {op: add, path: /metadata/name, value: other}]}, rule: {operations: [UPDATE], resources: [widgets, widgets/status]}}}]
  given: {size: 1}
  steps:
  - {create: {size: 5}, object: other}
  - {update: {size: 2}, expect: 422, says: immutable}
  - {merge: {status: {size: 2}}, sub: status}
  - {list: "", expect: 200}
- {admission: [{mutatingWebhook: {reply: {patch: [*rename]}}}], apply: {}, expect: 201, differs: renamed-apply}
- admission: [{mutatingWebhook: {reply: {patch: [{op: add, path: /metadata/uid, value: u}, {op: add, path: /metadata/generation, value: 9}]}}}]
  steps: [{create: {}}, {merge: {spec: {size: 1}}, expect: 422}]
- name: a finalizer that a mutation adds holds the object
  admission:
  - mutatingWebhook: {reply: {patch: [{op: add, path: /metadata/finalizers, value: [example.com/a]}]}, rule: {operations: [CREATE]}}
  - validatingWebhook: {reply: {warnings: [delete]}, rule: {operations: [DELETE]}}
  - validatingWebhook: {reply: {warnings: [update]}, rule: {operations: [UPDATE]}}
  steps:
  - {create: {}}
  - {delete: null, says: deletionTimestamp}
  - {delete: null}
  - {merge: {metadata: {finalizers: null}}, says: update}
  - {get: "", expect: 404}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: add, path: /metadata/namespace, value: default}]}}}], create: {}, expect: 400}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: add, path: /metadata/labels, value: {"a b": c}}]}}}], create: {}, expect: 422}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: add, path: /metadata/managedFields/0/operation, value: Odd}]}}}], create: {}, expect: 201, says: invalid state after admission}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: remove, path: /metadata/managedFields}]}}}], create: {}, expect: 201}
- admission: [{mutatingWebhook: {reply: {patch: [{op: add, path: /metadata/ownerReferences, value: [&owner {apiVersion: v1, kind: Pod, name: p, uid: u}, *owner]}]}}}]
  create: {}
  expect: 201
  says: after mutating admission
- admission: [{mutatingWebhook: {rule: {resources: [widgets/status]}, reply: {patch: [*note, {op: add, path: /status/size, value: 7}]}}}]
  given: {size: 1}
  merge: {status: {phase: up}}
  sub: status
  expect: 200
  says: '"size":7'
- admission: [{mutatingWebhook: {rule: {resources: [widgets/scale]}, reply: {patch: [{op: add, path: /spec/replicas, value: 3}]}}}]
  given: {size: 1}
  steps:
  - {merge: {spec: {replicas: 9}}, sub: scale, says: '"replicas":3'}
  - {get: "", expect: 200, says: '"size":3'}
- {admission: [{mutatingWebhook: {rule: {operations: [DELETE]}, reply: {warnings: [bye]}}}], given: {}, delete: null, expect: 200, says: bye}
- {admission: [{mutatingWebhook: {rule: {operations: [DELETE]}, reply: {patch: [*note]}}}], given: {}, delete: null, expect: 500}
- {admission: [{mutatingWebhook: {failurePolicy: Ignore, reply: {patch: [{op: remove, path: /no/such}]}}}], create: {}, expect: 500}
- {admission: [{mutatingWebhook: {reply: {patch: [{op: replace, path: /metadata, value: 3}]}}}], create: {}, expect: 500}
# Failures, and the failure policy.
- {admission: [{validatingWebhook: {reply: {httpCode: 503}}}], create: {}, expect: 500, says: failed calling webhook}
- {admission: [{validatingWebhook: {reply: {httpCode: 503}, failurePolicy: Ignore}}], create: {}, expect: 201}
- {admission: [{mutatingWebhook: {reply: {text: "<html>"}}}], create: {}, expect: 500}
- {admission: [{mutatingWebhook: {reply: {text: "{}"}}}], create: {}, expect: 500}
- {admission: [{mutatingWebhook: {reply: {uid: other}}}], create: {}, expect: 500, says: expected response.uid}
- {admission: [{mutatingWebhook: {reply: {uid: other}, admissionReviewVersions: [v1beta1]}}], create: {}, expect: 201}
- {admission: [{mutatingWebhook: {reply: {uid: other, patch: [*note]}, failurePolicy: Ignore}}], create: {}, expect: 201}
- {admission: [{mutatingWebhook: {reply: {patch: [*note], patchType: Merge}}}], create: {}, expect: 500}
- {admission: [{mutatingWebhook: {reply: {patch: {a: b}}, failurePolicy: Ignore}}], create: {}, expect: 201}
- {admission: [{validatingWebhook: {reply: {patch: [*note]}}}], create: {}, expect: 500, says: may not return response.patch}
- {admission: [{validatingWebhook: {reply: {hang: true}, timeoutSeconds: 1}}], create: {}, expect: 500}
# Addresses and certificates.
- {admission: [{validatingWebhook: {through: crisp, reply: {warnings: [reached]}}}], create: {}, expect: 201, says: reached}
- {admission: [{validatingWebhook: {through: self-signed, reply: {warnings: [reached]}}}], create: {}, expect: 201, says: reached}
- {admission: [{validatingWebhook: {through: misnamed}}], create: {}, expect: 500, says: certificate}
- {admission: [{validatingWebhook: {through: another-ca}}], create: {}, expect: 500, says: certificate}
- {admission: [{validatingWebhook: {through: missing}}], create: {}, expect: 500, says: not found}
# Order, and the second round.
- admission:
  - mutatingWebhook: &a {reply: {patch: [{op: add, path: /spec/trail/-, value: a}]}}
  - mutatingWebhook: &b {reply: {patch: [{op: add, path: /spec/trail/-, value: b}]}}
  create: &trail {trail: []}
  expect: 201
  says: '["a","b"]'
- {admission: [{mutatingWebhook: &a_again {<<: *a, reinvocationPolicy: IfNeeded}}, {mutatingWebhook: *b}], create: *trail, expect: 201, says: '["a","b","a"]'}
- {admission: [{mutatingWebhook: *b}, {mutatingWebhook: *a_again}], create: *trail, expect: 201, says: '["b","a"]'}
- {admission: [{mutatingWebhook: *a_again}, {mutatingWebhook: {reply: {}}}], create: *trail, expect: 201, says: '["a"]'}
- {admission: [{mutatingWebhook: *a_again}, {mutatingWebhook: {<<: *b, reinvocationPolicy: IfNeeded}}], create: *trail, expect: 201, says: '["a","b","a","b"]'}
- admission:
  - mutatingWebhook: *a
  - mutatingPolicy: &p {mutations: ["[JSONPatch{op: 'add', path: '/spec/trail/-', value: 'p'}]"]}
  create: *trail
  expect: 201
  says: '["p","a"]'
- {admission: [{mutatingWebhook: *a_again}, {mutatingPolicy: &p_again {<<: *p, reinvocationPolicy: IfNeeded}}], create: *trail, expect: 201, says: '["p","a","p","a"]'}
- {admission: [{mutatingPolicy: *p_again}], create: *trail, expect: 201, says: '["p","p"]'}
- name: a webhook's selector sees what those before it did
  admission:
  - mutatingWebhook: {reply: {patch: [{op: add, path: /metadata/labels, value: {a: b}}]}}
  - mutatingWebhook: {<<: *b, objectSelector: {matchLabels: {a: b}}}
  create: *trail
  expect: 201
  says: '["b"]'
- name: policies refuse before webhooks are asked
  admission: [{validatingWebhook: {reply: {warnings: [asked]}}}, {validatingPolicy: {validations: ["false"]}}]
  create: {}
  expect: 422
