# What a failed rule says.
cases:
- {rule: "self > 1", type: {type: integer}, value: 2, expect: ok}
- {rule: "self > 1", type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": failed rule: self > 1'}
- {rule: "self > 1", type: {type: integer}, expect: ok}
- {rule: "self > 1", type: {type: integer}, value: null, expect: ok}
- {rule: "  self > 1 ", type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": failed rule: self > 1'}
- rule: [{rule: "self > 1"}, {rule: "self > 2"}, {rule: "self < 9"}]
  type: {type: integer}
  value: 0
  expect: 422
  says: 'Invalid value: "integer": failed rule: self > 1'
- {rule: {rule: "self > 1", message: " too low "}, type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": too low'}
- {rule: {rule: "self >\n1", message: low}, type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": low'}
- {rule: "false", type: {type: integer, nullable: true}, value: null, expect: ok}
- {rule: "self > 1", type: {type: integer, default: 2}, expect: ok}

# Errors
- {rule: "1 / self > 0", type: {type: integer}, value: 0, expect: 422, says: 'Invalid value: "integer": division by zero evaluating rule: 1 / self > 0'}
- rule: {rule: "1 / self > 0", message: no zero, messageExpression: "'unused'", reason: FieldValueForbidden}
  type: {type: integer}
  value: 0
  expect: 422
  says: 'Invalid value: "integer": division by zero evaluating rule: no zero'
- rule: "self + 1 > 0"
  type: {x-kubernetes-int-or-string: true}
  value: a
  expect: 422
  says: "Invalid value: \"\": 'no such overload': call arguments did not match a supported operator,"
- {rule: "self + 1 > 0", type: {x-kubernetes-int-or-string: true}, value: 1, expect: ok}
- rule: "self.a > 0"
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}}}
  value: {}
  expect: 422
  says: 'Invalid value: "object": no such key: a evaluating rule: self.a > 0'

# messageExpression
- rule: {rule: "self > 1", messageExpression: "'got %d'.format([self])"}
  type: {type: integer}
  value: 1
  expect: 422
  says: 'Invalid value: "integer": got 1'
- {rule: {rule: "self > 1", messageExpression: "' padded '"}, type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": padded'}
- {rule: {rule: "self > 1", messageExpression: "''"}, type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": failed rule: self > 1'}
- {rule: {rule: "self > 1", messageExpression: "' '"}, type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": failed rule: self > 1'}
- rule: {rule: "self > 1", messageExpression: "'a\\nb'"}
  type: {type: integer}
  value: 1
  expect: 422
  says: 'Invalid value: "integer": failed rule: self > 1'
- rule: {rule: "self > 1", messageExpression: "string(1 / (self - 1))"}
  type: {type: integer}
  value: 1
  expect: 422
  says: 'Invalid value: "integer": failed rule: self > 1'
- rule: {rule: "self > 1", messageExpression: "string(oldSelf)"}
  type: {type: integer}
  value: 1
  expect: 422
  says: 'Invalid value: "integer": failed rule: self > 1'
- rule: {rule: "self > 1", message: fixed, messageExpression: "'computed'"}
  type: {type: integer}
  value: 1
  expect: 422
  says: 'Invalid value: "integer": computed'
- {rule: {rule: "self > 1", message: fixed, messageExpression: "''"}, type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": fixed'}
- rule: {rule: "false", messageExpression: self}
  type: {type: string, maxLength: 6000}
  value: "$(repeat 5120 a)"
  expect: 422
  says: 'Invalid value: "string":'
- rule: {rule: "false", messageExpression: self}
  type: {type: string, maxLength: 6000}
  value: "$(repeat 5121 a)"
  expect: 422
  says: 'Invalid value: "string": failed rule: false'

# reason
- {rule: {rule: "self > 1", reason: FieldValueInvalid, message: low}, type: {type: integer}, value: 1, expect: 422, says: 'Invalid value: "integer": low'}
- {rule: {rule: "self > 1", reason: FieldValueForbidden, message: low}, type: {type: integer}, value: 1, expect: 422, says: "Forbidden: low"}
- {rule: {rule: "self > 1", reason: FieldValueRequired, message: low}, type: {type: integer}, value: 1, expect: 422, says: "Required value: low"}
- {rule: {rule: "self > 1", reason: FieldValueDuplicate, message: low}, type: {type: integer}, value: 1, expect: 422, says: 'Duplicate value: "integer"'}
- {rule: {rule: "self > 1", reason: FieldValueForbidden}, type: {type: integer}, value: 1, expect: 422, says: "Forbidden: failed rule: self > 1"}

# fieldPath
- rule: {rule: "false", fieldPath: ".a"}
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}, a.b: {type: integer}, m: {type: object, additionalProperties: {type: integer}, maxProperties: 4}, o: {type: object, properties: {p: {type: integer}}}}}
  value: {}
  expect: 422
  says: 'Invalid value: "object": failed rule: false'
- rule: {rule: "false", fieldPath: ".o.p"}
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}, a.b: {type: integer}, m: {type: object, additionalProperties: {type: integer}, maxProperties: 4}, o: {type: object, properties: {p: {type: integer}}}}}
  value: {}
  expect: 422
  says: 'Invalid value: "object": failed rule: false'
- rule: {rule: "false", fieldPath: "['a.b']"}
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}, a.b: {type: integer}, m: {type: object, additionalProperties: {type: integer}, maxProperties: 4}, o: {type: object, properties: {p: {type: integer}}}}}
  value: {}
  expect: 422
  says: 'Invalid value: "object": failed rule: false'
- rule: {rule: "false", fieldPath: ".m['x.y']"}
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}, a.b: {type: integer}, m: {type: object, additionalProperties: {type: integer}, maxProperties: 4}, o: {type: object, properties: {p: {type: integer}}}}}
  value: {}
  expect: 422
  says: 'Invalid value: "object": failed rule: false'
- rule: {rule: "false", fieldPath: ".m.x"}
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}, a.b: {type: integer}, m: {type: object, additionalProperties: {type: integer}, maxProperties: 4}, o: {type: object, properties: {p: {type: integer}}}}}
  value: {}
  expect: 422
  says: 'Invalid value: "object": failed rule: false'
- rule: {rule: "false", fieldPath: ".a", reason: FieldValueRequired}
  type: {type: object, properties: {a: {type: integer}, b: {type: integer}, a.b: {type: integer}, m: {type: object, additionalProperties: {type: integer}, maxProperties: 4}, o: {type: object, properties: {p: {type: integer}}}}}
  value: {}
  expect: 422
  says: "Required value: failed rule: false"
- rule: {rule: "false", fieldPath: ".x"}
  type: {type: object, additionalProperties: {type: integer}, maxProperties: 4}
  value: {}
  expect: 422
  says: 'Invalid value: "object": failed rule: false'

# Where rules stand
- type: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: "self > 1"}]}, maxItems: 4}
  value: [2, 1, 0]
  expect: 422
  says: 'Invalid value: "integer": failed rule: self > 1'
- type: {type: object, additionalProperties: {type: integer, x-kubernetes-validations: [{rule: "self > 1"}]}, maxProperties: 4}
  value: {a: 1, b.c: 0}
  expect: 422
  says: 'Invalid value: "integer": failed rule: self > 1'
- rule: "false"
  type: {type: object, properties: {a: {type: integer, x-kubernetes-validations: [{rule: "false"}]}}}
  value: {a: 1}
  expect: 422
  says: 'Invalid value: "integer": failed rule: false'

# Faults that keep rules from running, and faults that do not
- {rule: "false", type: {type: object, properties: {a: {type: integer}}}, value: {a: x}, expect: 422, says: 'must be of type integer: "string"'}
- rule: "false"
  type: {type: object, properties: {a: {type: string, maxLength: 1}}}
  value: {a: ab}
  expect: 422
  says: "Too long: may not be more than 1 byte"
- rule: "false"
  type: {type: object, properties: {a: {type: string, enum: [b]}}}
  value: {a: a}
  expect: 422
  says: 'Unsupported value: "a": supported values: "b"'
- rule: "false"
  type: {type: object, properties: {a: {type: array, items: {type: integer}, maxItems: 0}}}
  value: {a: [1]}
  expect: 422
  says: "Too many: 1: must have at most 0 items"
- rule: "false"
  type: {type: object, properties: {a: {type: object, properties: {a: {type: integer}, b: {type: integer}}, required: [a]}}}
  value: {a: {}}
  expect: 422
  says: Required value
- {rule: "false", type: {type: object, properties: {a: {type: string, format: date}}}, value: {a: x}, expect: 422, says: 'must be of type date: "x"'}
- rule: "false"
  type: {type: object, properties: {a: {type: integer, minimum: 2}}}
  value: {a: 1}
  expect: 422
  says: 'Invalid value: "object": failed rule: false'
- {rule: "false", type: {type: object, properties: {a: {type: string, pattern: b}}}, value: {a: a}, expect: 422, says: "should match 'b'"}
- rule: "false"
  type: {type: object, properties: {a: {type: array, items: {type: integer}, x-kubernetes-list-type: set}}}
  value: {a: [1, 1]}
  expect: 422
  says: "Duplicate value: 1"
---
# The warning for a ratcheted rule comes with a refusal too.
spec:
  type: object
  properties:
    old: {type: integer, x-kubernetes-validations: [{rule: self < 10}]}
    new: {type: integer, minimum: 1}
cases:
- {stored: {old: 10}, update: {old: 10, new: 0}, expect: 422, says: "failed rule: self < 10"}
