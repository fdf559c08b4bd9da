# How a rule sees the values of each schema.
cases:
- {rule: "type(self) == double", type: {type: number}, value: 1, expect: ok}
- {rule: "type(self) == double", type: {type: number}, value: 1.5, expect: ok}
- {rule: self, type: {type: boolean}, value: true, expect: ok}
- {rule: self, type: {type: boolean}, value: false, expect: 422, says: 'Invalid value: "boolean": failed rule: self'}
- {rule: "type(self) == int ? self > 1 : self == 'a'", type: {x-kubernetes-int-or-string: true}, value: 2, expect: ok}
- {rule: "type(self) == int ? self > 1 : self == 'a'", type: {x-kubernetes-int-or-string: true}, value: a, expect: ok}
- rule: "type(self) == int ? self > 1 : self == 'a'"
  type: {x-kubernetes-int-or-string: true}
  value: b
  expect: 422
  says: "Invalid value: \"\": failed rule: type(self) == int ? self > 1 : self == 'a'"
- {rule: "self == b'a'", type: {type: string, format: byte, maxLength: 8}, value: "YQ==", expect: ok}
- rule: "self == b'a'"
  type: {type: string, format: byte, maxLength: 8}
  value: "Yg=="
  expect: 422
  says: "Invalid value: \"string\": failed rule: self == b'a'"
- {rule: "self.getFullYear() == 2024", type: {type: string, format: date}, value: "2024-02-29", expect: ok}
- {rule: "self < timestamp('2024-01-01T00:00:00Z')", type: {type: string, format: date-time}, value: "2024-01-01T00:30:00+01:00", expect: ok}
- rule: "self < timestamp('2024-01-01T00:00:00Z')"
  type: {type: string, format: date-time}
  value: "2024-01-01T00:30:00Z"
  expect: 422
  says: "Invalid value: \"string\": failed rule: self < timestamp('2024-01-01T00:00:00Z')"
- {rule: "self > duration('1h')", type: {type: string, format: duration}, value: "2 days", expect: ok}
- rule: "self > duration('1h')"
  type: {type: string, format: duration}
  value: "30m"
  expect: 422
  says: "Invalid value: \"string\": failed rule: self > duration('1h')"
- {rule: "type(self) == string", type: {type: string, format: datetime, maxLength: 30}, value: "2024-01-01T00:30:00Z", expect: ok}
- {rule: "'a-b' in self", type: {type: object, additionalProperties: {type: integer}, maxProperties: 4}, value: {a-b: 1}, expect: ok}
- rule: "'a-b' in self"
  type: {type: object, additionalProperties: {type: integer}, maxProperties: 4}
  value: {}
  expect: 422
  says: "Invalid value: \"object\": failed rule: 'a-b' in self"
- rule: "has(self.a)"
  type: {type: object, properties: {a: {type: integer, nullable: true}}}
  value: {a: null}
  expect: 422
  says: 'Invalid value: "object": failed rule: has(self.a)'
- {rule: "has(self.a)", type: {type: object, properties: {a: {type: integer, nullable: true}}}, value: {a: 1}, expect: ok}
- rule: "self.a == self.b"
  type: {type: object, properties: {a: {type: array, items: {type: integer}, maxItems: 4, x-kubernetes-list-type: set}, b: {type: array, items: {type: integer}, maxItems: 4, x-kubernetes-list-type: set}}}
  value: {a: [1, 2], b: [2, 1]}
  expect: ok
- rule: "self.a == [2, 1]"
  type: {type: object, properties: {a: {type: array, items: {type: integer}, maxItems: 4}}}
  value: {a: [1, 2]}
  expect: 422
  says: 'Invalid value: "object": failed rule: self.a == [2, 1]'
- {rule: "self.a == 1", type: {type: object, properties: {a: {type: integer}}, x-kubernetes-preserve-unknown-fields: true}, value: {a: 1, b: 2}, expect: ok}

# Escaped names
- {rule: "self.a__dash__b == 1", type: {type: object, properties: {a-b: {type: integer}}}, value: {a-b: 1}, expect: ok}
- {rule: "self.a__dot__b == 1", type: {type: object, properties: {a.b: {type: integer}}}, value: {a.b: 1}, expect: ok}
- {rule: "self.a__slash__b == 1", type: {type: object, properties: {a/b: {type: integer}}}, value: {a/b: 1}, expect: ok}
- {rule: "self.a__underscores__b == 1", type: {type: object, properties: {a__b: {type: integer}}}, value: {a__b: 1}, expect: ok}
- {rule: "self.a_b == 1", type: {type: object, properties: {a_b: {type: integer}}}, value: {a_b: 1}, expect: ok}
- {rule: "self.__namespace__ == 1", type: {type: object, properties: {namespace: {type: integer}}}, value: {namespace: 1}, expect: ok}
- {rule: "self.namespace == 1", type: {type: object, properties: {namespace: {type: integer}}}, value: {namespace: 1}, expect: ok}

# Embedded resources
- rule: "self.kind == 'K' && self.apiVersion == 'v1' && self.metadata.name == 'a'"
  type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {name: a}}
  expect: ok
- rule: "self.kind == 'K' && self.apiVersion == 'v1' && self.metadata.name == 'a'"
  type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {name: b}}
  expect: 422
  says: "Invalid value: \"object\": failed rule: self.kind == 'K' && self.apiVersion == 'v1' &&"
- rule: "self.kind == 'K' && self.apiVersion == 'v1' && self.metadata.name == 'a'"
  type: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
  value: {apiVersion: v1, kind: K, metadata: {}}
  expect: 422
  says: "Invalid value: \"object\": no such key: name evaluating rule: self.kind == 'K' &&"
- rule: "has(self.e.metadata.generateName)"
  type: {type: object, properties: {e: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}}}
  value: {e: {apiVersion: v1, kind: K, metadata: {generateName: a}}}
  expect: ok
---
spec:
  type: object
  properties:
    at: {type: string, format: date-time, x-kubernetes-validations: [{rule: "self > timestamp('2000-01-01T00:00:00Z')"}]}
cases:
- {name: a stored time with no zone, stored: {at: "2024-01-02T03:04:05"}, update: {at: "2024-01-02T03:04:05"}, expect: ok}
- {name: a stored time with a bad zone, stored: {at: "2024-01-02T03:04:05x"}, update: {at: "2024-01-02T03:04:05x"}, expect: 422}
