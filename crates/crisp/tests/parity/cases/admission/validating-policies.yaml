spec:
  type: object
  properties: {size: {type: integer}, note: {type: string}, when: {type: string, format: date-time}, ratio: {type: number}, items: {type: array, items: {type: integer}}}
status: {type: object, properties: {size: {type: integer}}}
subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
cases:
- admission: [{validatingPolicy: {validations: ["object.spec.size <= 5", "oldObject == null || object.spec.size >= oldObject.spec.size"]}}]
  steps:
  - {create: {size: 6}, expect: 422, says: "failed expression: object.spec.size <= 5"}
  - {create: {size: 6}, query: dryRun=All, expect: 422}
  - {create: {}, expect: 422, says: no such key}
  - {create: {size: 3}}
  - {merge: {spec: {size: 2}}, expect: 422, says: oldObject}
  - {apply: {size: 9}, force: true, expect: 422}
  - {merge: {spec: {replicas: 9}}, sub: scale}
  - {get: "", expect: 200, says: '"size":9'}
- admission: [{validatingPolicy: {rule: {resources: [widgets/scale, widgets/status]}, validations: ["object.kind == 'Scale' ? object.spec.replicas < 5 : object.status.size < 5"]}}]
  given: {size: 1}
  steps:
  - {merge: {spec: {replicas: 9}}, sub: scale, expect: 422}
  - {merge: {status: {size: 9}}, sub: status, expect: 422}
  - {merge: {spec: {replicas: 4}}, sub: scale, expect: 200}
- admission: [{validatingPolicy: {rule: {operations: [DELETE]}, validations: ["object == null && oldObject.spec.size == 0"]}}]
  given: {size: 1}
  steps:
  - {delete: null, expect: 422}
  - {deleteCollection: null, expect: 422}
  - {update: {size: 0}}
  - {deleteCollection: null}
  - {get: "", expect: 404}
# Messages, reasons and actions.
- {admission: [{validatingPolicy: {validations: [{expression: "false", message: too big, reason: Forbidden}]}}], create: {}, expect: 403, says: too big}
- {admission: [{validatingPolicy: {validations: [{expression: "false", reason: RequestEntityTooLarge}]}}], create: {}, expect: 413}
- {admission: [{validatingPolicy: {validations: ["true", "1 > 2", "2 > 3"]}}], create: {}, expect: 422, says: 1 > 2}
- admission: [{validatingPolicy: {validations: [{expression: "false", message: plain, messageExpression: "string(object.spec.note)"}]}}]
  steps:
  - {create: {note: " computed "}, expect: 422, says: computed}
  - {create: {note: "two\nlines"}, expect: 422, says: plain}
  - {create: {note: "$(repeat 6000 a)"}, expect: 422, says: plain}
  - {create: {note: " "}, expect: 422, says: plain}
  - {create: {}, expect: 422, says: plain}
- {admission: [{validatingPolicy: {validations: ["false", "object.nope == 1"], binding: {validationActions: [Warn, Audit]}}}], create: {}, expect: 201, says: no such key}
- {admission: [{validatingPolicy: {validations: ["false"], binding: {validationActions: [Audit]}}}], create: {}, expect: 201}
- {admission: [{validatingPolicy: {validations: ["false"], binding: {validationActions: [Audit, Deny]}}}], create: {}, expect: 422}
- {admission: [{validatingPolicy: {validations: ["false"]}}, {validatingPolicy: {validations: ["1 > 2"], binding: {validationActions: [Warn]}}}], create: {}, expect: 422, says: 1 > 2}
- {admission: [{validatingPolicy: {failurePolicy: Ignore, validations: ["object.nope == 1"]}}], create: {}, expect: 201}
- {admission: [{validatingPolicy: {failurePolicy: Ignore, validations: ["object.nope == 1", "false"]}}], create: {}, expect: 422}
- {admission: [{validatingPolicy: {auditAnnotations: [&annotation {key: a, valueExpression: "string(object.nope)"}]}}], create: {}, expect: 422}
- {admission: [{validatingPolicy: {auditAnnotations: [*annotation], failurePolicy: Ignore}}], create: {}, expect: 201}
- {admission: [{validatingPolicy: {auditAnnotations: [{key: a, valueExpression: "null"}, {key: b, valueExpression: "'x'"}]}}], create: {}, expect: 201}
# Match conditions.
- admission: [{validatingPolicy: {validations: ["false"], matchConditions: [{name: a, expression: "object.spec.size > 5"}, {name: b, expression: "!has(object.spec.note)"}]}}]
  steps:
  - {create: {size: 9}, expect: 422, says: failed expression}
  - {create: {}, expect: 422, says: no such key}
  - {create: {note: a}, query: dryRun=All}
  - {create: {size: 1}, expect: 201}
- {admission: [{validatingPolicy: {validations: ["false"], failurePolicy: Ignore, matchConditions: [{name: a, expression: object.nope == 1}]}}], create: {}, expect: 201}
# What expressions see.
- admission:
  - validatingPolicy:
      binding: &warn {validationActions: [Warn]}
      validations:
      - {expression: "false", messageExpression: "[request.operation, request.name, request.namespace, request.kind.kind, request.resource.resource].join(' ')"}
      - {expression: "false", messageExpression: "request.userInfo.username + ' ' + request.userInfo.groups.join(',')"}
      - {expression: "false", messageExpression: "string(request.dryRun) + string(request.options.kind)"}
      - {expression: "false", messageExpression: "namespaceObject.metadata.labels['kubernetes.io/metadata.name'] + namespaceObject.status.phase"}
      - "request.subResource == ''"
      - "has(request.userInfo.extra)"
      - "has(request.userInfo.uid)"
      - "has(namespaceObject.metadata.annotations)"
      - "namespaceObject.spec.finalizers == ['kubernetes']"
      - "namespaceObject.metadata.creationTimestamp > timestamp('2020-01-01T00:00:00Z')"
      - "type(object.spec.when) == string"
      - "type(object.spec.ratio) == double"
      - "object.metadata.generation == 1 && has(object.metadata.uid) && has(object.metadata.managedFields)"
      - "object.metadata.?labels['a-b'].orValue('') == 'c'"
      - "object.metadata.namespace == request.namespace"
      - "quantity('1Gi').isGreaterThan(quantity('1G')) && url('https://a/b').getHost() == 'a' && 'a1'.find('[0-9]') == '1'"
  steps:
  - {create: {when: "2020-01-01T00:00:00Z", ratio: 2}, query: dryRun=All, headers: {Impersonate-User: carol}, says: carol}
  - {create: {when: "2020-01-01T00:00:00Z", ratio: 2.5}, metadata: {labels: {a-b: c}}, expect: 201, says: Active}
# Variables.
- admission:
  - validatingPolicy:
      variables:
      - {name: size, expression: object.spec.size}
      - {name: twice, expression: variables.size * 2}
      - {name: unused, expression: object.nope}
      - {name: list, expression: "[1, 2].map(x, x + variables.twice)"}
      validations:
      - {expression: "variables.list.all(x, x < 10)", messageExpression: "'twice is ' + string(variables.twice)"}
  steps:
  - {create: {size: 7}, expect: 422, says: twice is 14}
  - {create: {}, expect: 422, says: composited variable}
  - {create: {size: 1}, expect: 201}
- admission:
  - validatingPolicy:
      binding: *warn
      variables: [{name: broken, expression: object.nope}, {name: fine, expression: "1"}]
      validations: ["variables.broken == 1 || true", "has(variables.fine)", "variables.?fine.orValue(2) == 1", "!has(variables.broken)", "variables.?broken.hasValue()"]
  create: {}
  expect: 201
# Cost.
- admission: [{validatingPolicy: {validations: ["object.spec.items.all(a, object.spec.note.contains(object.spec.note))"]}}]
  create: {items: [1, 2, 3], note: $(repeat 9000 a)}
  expect: 422
  says: cost limit exceeded
- admission:
  - validatingPolicy:
      validations: [&dear "object.spec.note.contains(object.spec.note)", *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear]
  create: {note: $(repeat 9000 a)}
  expect: 422
  says: running out of cost budget
# Params.
- admission:
  - validatingPolicy: &limit
      paramKind: {apiVersion: v1, kind: ConfigMap}
      validations:
      - {expression: "object.spec.size <= int(params.data.max)", messageExpression: "'over ' + string(params.metadata.name)"}
      binding: {paramRef: {name: small, namespace: params, parameterNotFoundAction: Deny}}
  steps: [{create: {size: 4}, expect: 422, says: over small}, {create: {size: 3}, expect: 201}]
- admission: [{validatingPolicy: {<<: *limit, binding: {paramRef: {selector: {matchLabels: {limits: size}}, namespace: params, parameterNotFoundAction: Deny}}}}]
  steps: [{create: {size: 4}, expect: 422, says: over small}, {create: {size: 3}, expect: 201}]
- name: a param with no namespace is looked for in the request's
  admission:
  - validatingPolicy:
      <<: *limit
      matchConstraints: {namespaceSelector: {matchExpressions: []}, objectSelector: {matchLabels: {params: local}}}
      binding: {paramRef: {name: local, parameterNotFoundAction: Deny}}
  steps:
  - {create: {size: 6}, metadata: &local {labels: {params: local}}, namespace: params, expect: 422, says: over local}
  - {create: {size: 1}, metadata: *local, expect: 422, says: no params found}
- {admission: [{validatingPolicy: {<<: *limit, binding: {paramRef: {name: none, namespace: params, parameterNotFoundAction: Allow}}}}], create: {size: 99}, expect: 201}
- {admission: [{validatingPolicy: {<<: *limit, failurePolicy: Ignore, binding: {paramRef: &none {name: none, namespace: params, parameterNotFoundAction: Deny}}}}], create: {}, expect: 201}
- {admission: [{validatingPolicy: {<<: *limit, binding: {validationActions: [Warn], paramRef: *none}}}], create: {}, expect: 422, says: no params found}
- {admission: [{validatingPolicy: {<<: *limit, validations: [params == null], binding: {}}}], create: {}, expect: 201}
- {admission: [{validatingPolicy: {validations: ["true"], binding: {paramRef: *none}}}], create: {}, expect: 201}
- {admission: [{validatingPolicy: {<<: *limit, paramKind: {apiVersion: example.com/v1, kind: Nothing}}}], create: {}, expect: 422, says: failed to find resource}
- {admission: [{validatingPolicy: {<<: *limit, paramKind: &namespaces {apiVersion: v1, kind: Namespace}}}], create: {}, expect: 422, says: must not be provided}
- admission: [{validatingPolicy: {paramKind: *namespaces, validations: ["params.metadata.labels.tier == 'gold'"], binding: {paramRef: {name: params, parameterNotFoundAction: Deny}}}}]
  create: {}
  expect: 201
# The authorizer.
- admission:
  - validatingPolicy:
      binding: *warn
      variables: [{name: logs, expression: "authorizer.group('').resource('pods').subresource('log').name('web').check('get').allowed()"}]
      validations:
      - "variables.logs"
      - "authorizer.group('').resource('pods').subresource('log').name('db').namespace('a').check('get').allowed()"
      - "authorizer.requestResource.check('update').allowed() && authorizer.requestResource.check('delete').allowed()"
      - "authorizer.path('/healthz').check('get').allowed()"
      - "authorizer.path('/metrics').check('get').allowed()"
      - "authorizer.serviceAccount('params', 'robot').group('x').resource('widgets').check('get').allowed()"
      - "authorizer.serviceAccount('params', 'other').group('x').resource('widgets').check('get').allowed()"
      - "authorizer.serviceAccount('No', 'robot').path('/').check('get').allowed()"
      - "authorizer.group('x').resource(' ').check('get').allowed()"
      - "authorizer.requestResource.labelSelector('a=b').fieldSelector('c=d').check('get').allowed()"
      - "authorizer.requestResource.check('get').errored()"
      - "authorizer.requestResource.check('get').reason().contains('widget-writer')"
      - "['a', 'b', 'c'].all(verb, !authorizer.requestResource.check(verb).errored())"
  steps:
  - {create: {}, query: dryRun=All, headers: {Impersonate-User: carol}, says: "'/metrics'"}
  - {create: {}, expect: 201, says: cost limit exceeded}
