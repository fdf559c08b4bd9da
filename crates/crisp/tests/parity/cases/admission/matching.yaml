# Which requests a webhook or a policy is about.
spec:
  type: object
  properties: {size: {type: integer}, note: {type: string}}
status: {type: object, properties: {size: {type: integer}}}
subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
cases:
- admission:
  - mutatingWebhook: {reply: {warnings: [star]}, rule: {resources: ["*"]}}
  - mutatingWebhook: {reply: {warnings: [all]}, rule: {resources: ["*/*"], operations: ["*"]}}
  - mutatingWebhook: {reply: {warnings: [status]}, rule: {resources: ["*/status"]}}
  - mutatingWebhook: {reply: {warnings: [below]}, rule: {resources: ["widgets/*"], scope: Namespaced}}
  - mutatingWebhook: {reply: {warnings: [gadgets]}, rule: {resources: [gadgets]}}
  - mutatingWebhook: {reply: {warnings: [cluster]}, rule: {scope: Cluster}}
  - mutatingWebhook: {reply: {warnings: [version]}, rule: {apiVersions: [v2]}}
  - mutatingWebhook: {reply: {warnings: [connect]}, rule: {operations: [CONNECT]}}
  - mutatingWebhook: {reply: {warnings: [no rules]}, rules: []}
  steps:
  - {create: {size: 1}, says: star}
  - {merge: {status: {size: 1}}, sub: status, says: status}
  - {merge: {spec: {replicas: 2}}, sub: scale, says: below}
  - {get: ""}
  - {delete: null, expect: 200, says: all}
- name: the object selector matches the new object or the old
  admission:
  - mutatingWebhook: {reply: {warnings: [labels]}, rule: &all {operations: ["*"]}, objectSelector: {matchLabels: {a: b}}}
  - mutatingWebhook: {reply: {warnings: [in]}, rule: *all, objectSelector: {matchExpressions: [{key: a, operator: In, values: [b, c]}]}}
  - mutatingWebhook: {reply: {warnings: [not in]}, rule: *all, objectSelector: {matchExpressions: [{key: a, operator: NotIn, values: [b]}]}}
  - mutatingWebhook: {reply: {warnings: [exists]}, rule: *all, objectSelector: {matchExpressions: [{key: a, operator: Exists}]}}
  - mutatingWebhook: {reply: {warnings: [lacks]}, rule: *all, objectSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}}
  steps:
  - {create: {}, says: lacks}
  - {merge: {metadata: {labels: {a: b}}}, says: [labels, lacks]}
  - {merge: {spec: {size: 1}}}
  - {merge: {metadata: {labels: {a: c}}}}
  - {delete: null, expect: 200, says: exists}
- admission: [{validatingWebhook: {reply: &no {allowed: false}, namespaceSelector: {matchLabels: {tier: gold}, matchExpressions: []}, objectSelector: {matchLabels: {by: tier}}}}]
  steps:
  - {create: {}, metadata: {labels: {by: tier}}}
  - {create: {}, metadata: {labels: {by: tier}}, namespace: params, expect: 400}
- admission:
  - validatingWebhook:
      reply: *no
      matchConditions:
      - {name: large, expression: "object.spec.size > 5"}
      - {name: person, expression: "request.userInfo.username != 'carol' && oldObject == null"}
  steps:
  - {create: {size: 1}, query: dryRun=All}
  - {create: {size: 9}, expect: 400}
  - {create: {}, expect: 403, says: no such key}
  - {create: {}, headers: {Impersonate-User: carol}, expect: 201}
- {admission: [{mutatingWebhook: {reply: *no, failurePolicy: Ignore, matchConditions: [&broken {name: a, expression: object.nope == 1}]}}], create: {}, expect: 201}
- {admission: [{mutatingWebhook: {reply: *no, matchConditions: [*broken, {name: b, expression: object.neither == 1}]}}], create: {}, expect: 403}
- admission: [{mutatingWebhook: {reply: *no, matchConditions: [{name: a, expression: "!authorizer.requestResource.check('delete').allowed()"}]}}]
  steps:
  - {create: {}, headers: {Impersonate-User: carol}, expect: 400}
  - {create: {}, expect: 201}
- admission: [{validatingPolicy: {validations: ["false"], rule: {resourceNames: [special]}}}]
  steps: [{create: {}}, {create: {}, object: special, expect: 422}]
- admission:
  - validatingPolicy:
      validations: ["false"]
      matchConstraints: {excludeResourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]}
  steps: [{create: {}}, {update: {size: 1}, expect: 422}]
- name: a binding narrows its policy
  admission:
  - validatingPolicy:
      validations: ["false"]
      binding:
        matchResources:
          objectSelector: {matchLabels: {a: b}}
          resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [UPDATE, DELETE]}]
  steps:
  - {create: {}, metadata: {labels: {a: b}}}
  - {update: {size: 1}, expect: 422}
  - {delete: null, expect: 200}
- {admission: [{validatingPolicy: {validations: ["false"], binding: {policyName: other}}}], create: {}, expect: 201}
# NamespaceLifecycle.
- {create: {}, namespace: nowhere, expect: 404, says: namespaces}
- {create: {}, namespace: nowhere, query: dryRun=All, expect: 404}
- {apply: {}, namespace: nowhere, expect: 404}
- {delete: null, namespace: nowhere, expect: 404, says: widgets}
- {create: {}, namespace: terminating, expect: 403, says: NamespaceTerminating}
- {create: {}, namespace: terminating, metadata: {name: $(absent), generateName: w-}, expect: 403}
- {apply: {}, namespace: terminating, expect: 403}
- {deleteCollection: null, namespace: terminating, expect: 200}
---
versions: [{name: v2}]
cases:
- admission: [{validatingWebhook: {reply: {echo: true}, rule: &v1 {apiVersions: [v1]}}}]
  create: {size: 1}
  version: v2
  expect: 400
  says: requestKind
- {admission: [{validatingWebhook: {reply: {echo: true}, rule: *v1, matchPolicy: Exact}}], create: {}, version: v2, expect: 201}
- admission: [{mutatingWebhook: {reply: {patch: [{op: copy, from: /apiVersion, path: /spec/note}]}, rule: *v1}}]
  steps: [{create: {size: 1}, version: v2}, {merge: {spec: {size: 2}}, version: v2, expect: 200, says: '/v1"'}]
- admission:
  - validatingPolicy:
      rule: *v1
      validations:
      - expression: "false"
        messageExpression: >-
          [string(object.apiVersion), request.kind.version, request.resource.version, request.requestKind.version,
          request.requestResource.version].join(' ')
  create: {}
  version: v2
  expect: 422
  says: v1 v1 v1 v2 v2
- admission: [{mutatingPolicy: {rule: *v1, mutations: ["Object{spec: Object.spec{note: object.apiVersion}}"]}}]
  create: {}
  version: v2
  expect: 201
---
# A namespace selector does not apply to these, so the cases select by name.
scope: Cluster
cases:
- admission: [{validatingWebhook: {reply: {echo: true}, rule: {scope: Cluster}, matchConditions: [{name: a, expression: "request.name == 'a'"}]}}]
  create: {}
  object: a
  expect: 400
- admission: [{validatingPolicy: {rule: {resourceNames: [b]}, validations: [namespaceObject != null]}}]
  create: {}
  object: b
  expect: 422
- admission:
  - validatingPolicy:
      rule: {resourceNames: [c]}
      paramKind: {apiVersion: v1, kind: ConfigMap}
      validations: ["true"]
      binding: {paramRef: {name: local, parameterNotFoundAction: Allow}}
  create: {}
  object: c
  expect: 422
  says: cluster-scoped
