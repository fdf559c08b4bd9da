# Rules at the root see the name and the type, and are never ratcheted.
schema:
  type: object
  properties: {spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}
  x-kubernetes-validations:
  - {rule: "self.kind != '' && self.apiVersion.endsWith('/v1')"}
  - {rule: "!self.metadata.name.startsWith('x')"}
  - {rule: "!has(self.spec.a)"}
  - {rule: "!has(self.spec.b)", fieldPath: ".spec.b"}
cases:
- {create: {}, expect: ok}
- {create: {}, with: {metadata: {name: x1}}, expect: 422, says: "<nil>: Invalid value: \"object\": failed rule: !self.metadata.name.startsWith('x')"}
- {create: {a: 1}, expect: 422, says: '<nil>: Invalid value: "object": failed rule: !has(self.spec.a)'}
- {create: {b: 1}, expect: 422, says: 'spec.b: Invalid value: "object": failed rule: !has(self.spec.b)'}
- {stored: {a: 1}, update: {a: 1}, expect: 422, says: '<nil>: Invalid value: "object": failed rule: !has(self.spec.a)'}
---
# A write to /status runs the rules of the whole object.
schema:
  type: object
  properties:
    spec: {type: object, properties: {size: {type: integer, x-kubernetes-validations: [{rule: "self > 0"}]}}}
    status:
      type: object
      properties:
        count: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}
        level: {type: integer, maximum: 9, x-kubernetes-validations: [{rule: "self < 5"}]}
        note: {type: string, maxLength: 1}
  x-kubernetes-validations: [{rule: "!has(self.status) || !has(self.status.count) || self.status.count <= self.spec.size"}]
subresources: {status: {}}
cases:
- {given: {size: 2}, update: "$(same)", sub: status, status: {count: 1}, expect: ok}
- given: {size: 2}
  update: "$(same)"
  sub: status
  status: {count: 3}
  expect: 422
  says: '<nil>: Invalid value: "object": failed rule: !has(self.status) || !has(self.status.count)'
- {given: {}, update: "$(same)", sub: status, status: {level: 5}, expect: 422, says: 'status.level: Invalid value: "integer": failed rule: self < 5'}
- {given: {}, update: "$(same)", sub: status, status: {level: 10}, expect: 422, says: 'status.level: Invalid value: "integer": failed rule: self < 5'}
- {given: {}, update: "$(same)", sub: status, status: {level: 5, note: ab}, expect: 422, says: "status.note: Too long: may not be more than 1 byte"}
- stored: {size: 5}
  storedStatus: {count: 2}
  update: "$(same)"
  sub: status
  status: {count: 1}
  expect: 422
  says: 'status.count: Invalid value: "integer": failed rule: self >= oldSelf'
- stored: {size: 0}
  storedStatus: {}
  update: "$(same)"
  sub: status
  status: {level: 1}
  expect: ok
  says: 'spec.size: Invalid value: "integer": failed rule: self > 0'
- stored: {}
  storedStatus: {level: 6}
  update: "$(same)"
  sub: status
  status: {level: 6, note: a}
  expect: ok
  says: 'status.level: Invalid value: "integer": failed rule: self < 5'
