# `oldSelf`, and the ratcheting of rules.
cases:
- {rule: "self >= oldSelf", type: {type: integer}, value: 1, expect: ok}
- {rule: "self >= oldSelf", type: {type: integer}, old: 1, value: 2, expect: ok}
- {rule: "self >= oldSelf", type: {type: integer}, old: 2, value: 1, expect: 422, says: 'Invalid value: "integer": failed rule: self >= oldSelf'}
- {rule: "self >= oldSelf", type: {type: integer}, old: 2, value: null, expect: ok}
- {type: {type: object, properties: {a: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}}}, old: {}, value: {a: 1}, expect: ok}
- type: {type: object, properties: {a: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}}}
  old: {a: 2}
  value: {a: 1}
  expect: 422
  says: 'Invalid value: "integer": failed rule: self >= oldSelf'
- {rule: "self >= oldSelf", type: {type: integer, nullable: true}, old: null, value: 1, expect: ok}
- {rule: "self != oldSelf", type: {type: integer}, old: 1, value: 1, expect: 422, says: 'Invalid value: "integer": failed rule: self != oldSelf'}
- type: {type: object, additionalProperties: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}, maxProperties: 4}
  old: {a: 2}
  value: {b: 1}
  expect: ok
- type: {type: object, additionalProperties: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}, maxProperties: 4}
  old: {a: 2}
  value: {a: 1}
  expect: 422
  says: 'Invalid value: "integer": failed rule: self >= oldSelf'
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  old: [{k: a, v: 2}, {k: b, v: 1}]
  value: [{k: b, v: 1}, {k: a, v: 2}]
  expect: ok
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  old: [{k: a, v: 2}]
  value: [{k: b, v: 0}, {k: a, v: 1}]
  expect: 422
  says: 'Invalid value: "integer": failed rule: self >= oldSelf'
- {rule: "self == oldSelf", type: {type: array, items: {type: integer}, maxItems: 4, x-kubernetes-list-type: set}, old: [1, 2], value: [2, 1], expect: ok}
- rule: "self == oldSelf"
  type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  old: [{k: a, v: 1}, {k: b, v: 2}]
  value: [{k: b, v: 2}, {k: a, v: 1}]
  expect: ok
- rule: "self == oldSelf"
  type: {type: array, items: {type: integer}, maxItems: 4}
  old: [1, 2]
  value: [2, 1]
  expect: 422
  says: 'Invalid value: "array": failed rule: self == oldSelf'
- rule: {rule: "self >= oldSelf", messageExpression: "'was %d'.format([oldSelf])"}
  type: {type: integer}
  old: 2
  value: 1
  expect: 422
  says: 'Invalid value: "integer": was 2'
- {rule: {rule: "self >= oldSelf", optionalOldSelf: false}, type: {type: integer}, value: 1, expect: ok}

# optionalOldSelf
- {rule: {rule: "oldSelf.hasValue() || self == 0", optionalOldSelf: true}, type: {type: integer}, value: 0, expect: ok}
- rule: {rule: "oldSelf.hasValue() || self == 0", optionalOldSelf: true}
  type: {type: integer}
  value: 1
  expect: 422
  says: 'Invalid value: "integer": failed rule: oldSelf.hasValue() || self == 0'
- {rule: {rule: "oldSelf.hasValue() || self == 0", optionalOldSelf: true}, type: {type: integer}, old: 0, value: 1, expect: ok}
- rule: {rule: "self >= oldSelf.orValue(5)", optionalOldSelf: true}
  type: {type: integer}
  value: 4
  expect: 422
  says: 'Invalid value: "integer": failed rule: self >= oldSelf.orValue(5)'
- rule: {rule: "self >= oldSelf.orValue(5)", optionalOldSelf: true}
  type: {type: integer}
  old: 6
  value: 5
  expect: 422
  says: 'Invalid value: "integer": failed rule: self >= oldSelf.orValue(5)'
- rule: {rule: "oldSelf.value() == 1", optionalOldSelf: true}
  type: {type: integer}
  value: 1
  expect: 422
  says: 'Invalid value: "integer": optional.none() dereference evaluating rule: oldSelf.value() =='
- type: {type: object, properties: {a: {type: integer, x-kubernetes-validations: [{rule: "oldSelf.hasValue()", optionalOldSelf: true}]}}}
  old: {}
  value: {a: 1}
  expect: 422
  says: 'Invalid value: "integer": failed rule: oldSelf.hasValue()'
- rule: {rule: "oldSelf.orValue(0) == 0", optionalOldSelf: true, messageExpression: "oldSelf.hasValue() ? 'had one' : 'had none'"}
  type: {type: integer}
  old: 1
  value: 2
  expect: 422
  says: 'Invalid value: "integer": failed rule: oldSelf.orValue(0) == 0'
- rule: {rule: "oldSelf.hasValue()", optionalOldSelf: true, messageExpression: "oldSelf.hasValue() ? 'had one' : 'had none'"}
  type: {type: integer}
  value: 1
  expect: 422
  says: 'Invalid value: "integer": failed rule: oldSelf.hasValue()'

# Inside the optional, an object or a list has no schema.
- rule: {rule: "!oldSelf.hasValue() || type(oldSelf.value().t) == string", optionalOldSelf: true}
  type: {type: object, properties: {t: {type: string, format: date}}}
  old: {t: "2024-01-01"}
  value: {t: "2024-01-01"}
  expect: ok
- rule: {rule: "!oldSelf.hasValue() || oldSelf.value() == self", optionalOldSelf: true}
  type: {type: object, properties: {a: {type: integer}}}
  old: {a: 1}
  value: {a: 1}
  expect: ok
- rule: {rule: "!oldSelf.hasValue() || self == oldSelf.value()", optionalOldSelf: true}
  type: {type: object, properties: {a: {type: integer}}}
  old: {a: 1}
  value: {a: 1}
  expect: ok
- rule: {rule: "!oldSelf.hasValue() || self == oldSelf.value()", optionalOldSelf: true}
  type: {type: object, properties: {namespace: {type: string}, max-size: {type: integer}}}
  old: {namespace: x, max-size: 1}
  value: {namespace: x, max-size: 1}
  expect: ok
- rule: {rule: "!oldSelf.hasValue() || type(oldSelf.value()[0]) == double", optionalOldSelf: true}
  type: {type: array, items: {type: number}, maxItems: 2}
  old: [1]
  value: [1]
  expect: 422
  says: 'Invalid value: "array": failed rule: !oldSelf.hasValue() || type(oldSelf.value()[0]) =='
- rule: {rule: "!oldSelf.hasValue() || oldSelf.value() == [2, 1]", optionalOldSelf: true}
  type: {type: array, items: {type: integer}, maxItems: 2, x-kubernetes-list-type: set}
  old: [1, 2]
  value: [1, 2]
  expect: 422
  says: 'Invalid value: "array": failed rule: !oldSelf.hasValue() || oldSelf.value() == [2, 1]'
- {rule: {rule: "!oldSelf.hasValue() || type(oldSelf.value()) == double", optionalOldSelf: true}, type: {type: number}, old: 1, value: 1, expect: ok}
- {rule: {rule: "oldSelf.hasValue()", optionalOldSelf: true}, type: {type: integer}, stored: a, value: 1, expect: ok}

# A rule that fails on an unchanged value only warns.
- {rule: "self > 1", type: {type: integer}, stored: 1, value: 1, expect: ok, says: 'Invalid value: "integer": failed rule: self > 1'}
- {rule: "self > 1", type: {type: integer}, stored: 1, value: 0, expect: 422, says: 'Invalid value: "integer": failed rule: self > 1'}
- rule: "self.a > 1"
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
  stored: {a: 1}
  value: {a: 1}
  expect: ok
  says: 'Invalid value: "object": failed rule: self.a > 1'
- rule: "self.a > 1"
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
  stored: {a: 1}
  value: {a: 1, b: 1}
  expect: 422
  says: 'Invalid value: "object": failed rule: self.a > 1'
- type: {type: object, properties: {a: {type: integer, x-kubernetes-validations: [{rule: "self > 1"}]}, b: {type: integer}}}
  stored: {a: 1}
  value: {a: 1, b: 1}
  expect: ok
  says: 'Invalid value: "integer": failed rule: self > 1'
- type: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: "self > 1"}]}, maxItems: 4}
  stored: [1]
  value: [1]
  expect: ok
  says: 'Invalid value: "integer": failed rule: self > 1'
- type: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: "self > 1"}]}, maxItems: 4}
  stored: [1]
  value: [1, 2]
  expect: 422
  says: 'Invalid value: "integer": failed rule: self > 1'
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer, x-kubernetes-validations: [{rule: "self > 1"}]}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  stored: [{k: a, v: 1}]
  value: [{k: b, v: 2}, {k: a, v: 1}]
  expect: ok
  says: 'Invalid value: "integer": failed rule: self > 1'
- type: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer, x-kubernetes-validations: [{rule: "self > 1"}]}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  stored: [{k: a, v: 1}]
  value: [{k: b, v: 1}]
  expect: 422
  says: 'Invalid value: "integer": failed rule: self > 1'
- rule: {rule: "self > 1", reason: FieldValueForbidden, messageExpression: "'low'"}
  type: {type: integer}
  stored: 1
  value: 1
  expect: ok
  says: "Forbidden: low"
- rule: "1 / self > 0"
  type: {type: integer}
  stored: 0
  value: 0
  expect: 422
  says: 'Invalid value: "integer": division by zero evaluating rule: 1 / self > 0'
- rule: {rule: "oldSelf.hasValue() && self > 1", optionalOldSelf: true}
  type: {type: integer}
  stored: 1
  value: 1
  expect: 422
  says: 'Invalid value: "integer": failed rule: oldSelf.hasValue() && self > 1'
- rule: "self > 1"
  type: {type: integer}
  stored: a
  value: a
  expect: 422
  says: 'Invalid value: "integer": invalid data, expected int, got string evaluating rule: self >'
- rule: "self.a > 1"
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
  stored: {a: x}
  value: {a: x}
  expect: 422
  says: 'Invalid value: "object": invalid data, expected int, got string evaluating rule: self.a >'
