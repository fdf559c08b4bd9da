# Rules that a CRD refuses, and near misses.
cases:
# The rule
- {rule: "self.a > 0", type: {type: object, properties: {a: {type: integer}}}, expect: loads}
- {rule: "", type: {type: object, properties: {a: {type: integer}}}, expect: refused, says: rule is not specified}
- rule: "self.c > 0"
  type: {type: object, properties: {a: {type: integer}}}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:5: undefined field 'c'"
- {rule: self.a, type: {type: object, properties: {a: {type: integer}}}, expect: refused, says: cel expression must evaluate to a bool}
- {rule: "dyn(true)", type: {type: object, properties: {a: {type: integer}}}, expect: refused, says: cel expression must evaluate to a bool}
- rule: "self.a >"
  type: {type: object, properties: {a: {type: integer}}}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:9: Syntax error: mismatched input '<EOF>'"
- rule: 'self.a == "a"'
  type: {type: object, properties: {a: {type: integer}}}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:8: found no matching overload for '_==_' applied to '(int, string)'"
- rule: other
  type: {type: object, properties: {a: {type: integer}}}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:1: undeclared reference to 'other' (in container '')"
- rule: "int('a') == 1"
  type: {type: object, properties: {a: {type: integer}}}
  expect: refused
  says: "program instantiation failed: type conversion error from 'string' to 'int'"
- {rule: "true &&\ntrue", type: {type: object, properties: {a: {type: integer}}}, expect: refused, says: message must be specified if rule contains line breaks}
- {spec: {x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: "true"}]}, expect: refused, says: failed to construct type information}
- spec: {type: array, items: {x-kubernetes-preserve-unknown-fields: true}, x-kubernetes-validations: [{rule: "true"}]}
  expect: refused
  says: failed to construct type information
- spec: {type: object, properties: {a: {x-kubernetes-preserve-unknown-fields: true}}, x-kubernetes-validations: [{rule: "has(self.a)"}]}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:4: undefined field 'a'"
- spec: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: "has(self.a)"}]}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:4: undefined field 'a'"
- spec: {type: object, properties: {a-b: {type: integer}}, x-kubernetes-validations: [{rule: "self.a_b == 1"}]}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:5: undefined field 'a_b'"
- {schema: {type: object, properties: {spec: {type: string}}, x-kubernetes-validations: [{rule: "self.metadata.generateName == ''"}]}, expect: loads}
- schema: {type: object, properties: {spec: {type: string}}, x-kubernetes-validations: [{rule: "self.metadata.namespace == ''"}]}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:14: undefined field 'namespace'"
- spec: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true, x-kubernetes-validations: [{rule: "has(self.metadata.labels)"}]}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:4: undefined field 'labels'"
- spec: {type: object, properties: {apiVersion: {type: string}, kind: {type: string}, metadata: {type: object, properties: {name: {type: string}, generateName: {type: string}, labels: {type: object, additionalProperties: {type: string}}}}}, x-kubernetes-embedded-resource: true, x-kubernetes-validations: [{rule: "has(self.metadata.labels)"}]}
  expect: loads
- spec: {type: object, properties: {a: {type: integer}, b: {type: integer}}, x-kubernetes-validations: [{rule: "self.kind == ''"}]}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:5: undefined field 'kind'"

# Its options
- {rule: {rule: "self > 1", message: " "}, type: {type: integer}, expect: refused, says: must be non-empty if specified}
- {rule: {rule: "self > 1", message: "a\nb"}, type: {type: integer}, expect: refused, says: must not contain line breaks}
- {rule: {rule: "self > 1", messageExpression: " "}, type: {type: integer}, expect: refused, says: messageExpression must be non-empty if specified}
- {rule: {rule: "self > 1", messageExpression: "1"}, type: {type: integer}, expect: refused, says: messageExpression must evaluate to a string}
- rule: {rule: "self > 1", messageExpression: other}
  type: {type: integer}
  expect: refused
  says: "messageExpression compilation failed: ERROR: <input>:1:1: undeclared reference to 'other' (in container '')"
- rule: {rule: "self > 1", reason: FieldValueTooLong}
  type: {type: integer}
  expect: refused
  says: 'Unsupported value: "FieldValueTooLong": supported values: "FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"'
- rule: {rule: "self > 1", reason: ""}
  type: {type: integer}
  expect: refused
  says: 'Unsupported value: "": supported values: "FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"'
- {rule: {rule: "self > 1", optionalOldSelf: true}, type: {type: integer}, expect: refused, says: may not be set if oldSelf is not used in rule}
- {rule: {rule: "self > 1", optionalOldSelf: false}, type: {type: integer}, expect: refused, says: may not be set if oldSelf is not used in rule}
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: ".a"}]}
  expect: loads
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: "['a']"}]}
  expect: loads
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: a}]}
  expect: refused
  says: must be a valid path
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: ".z"}]}
  expect: refused
  says: must be a valid path
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: ".a.b"}]}
  expect: refused
  says: must be a valid path
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: ".l[0]"}]}
  expect: refused
  says: must be a valid path
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: ".l.a"}]}
  expect: refused
  says: must be a valid path
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: ".m['it\\'s']"}]}
  expect: loads
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: '.m["a"]'}]}
  expect: refused
  says: must be a valid path
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: "['a'"}]}
  expect: refused
  says: must be a valid path
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: "."}]}
  expect: refused
  says: must be a valid path
- spec: {type: object, properties: {a: {type: integer}, l: {type: array, items: {type: object, properties: {a: {type: integer}, b: {type: integer}}}}, m: {type: object, additionalProperties: {type: integer}}}, x-kubernetes-validations: [{rule: "true", fieldPath: " "}]}
  expect: refused
  says: must be non-empty if specified

# oldSelf
- spec: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}, maxItems: 4}
  expect: refused
  says: oldSelf cannot be used on the uncorrelatable portion of the schema within
- spec: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}, maxItems: 4, x-kubernetes-list-type: set}
  expect: refused
  says: oldSelf cannot be used on the uncorrelatable portion of the schema within
- spec: {type: array, items: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}, maxItems: 4}
  expect: refused
  says: oldSelf cannot be used on the uncorrelatable portion of the schema within
- spec: {type: array, items: {type: object, properties: {k: {type: string, maxLength: 8}, v: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}}, required: [k]}, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k]}
  expect: loads
- {spec: {type: object, additionalProperties: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf"}]}, maxProperties: 4}, expect: loads}
- spec: {type: array, items: {type: integer, x-kubernetes-validations: [{rule: "oldSelf.hasValue()", optionalOldSelf: true}]}, maxItems: 4}
  expect: refused
  says: oldSelf cannot be used on the uncorrelatable portion of the schema within
- spec: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf", optionalOldSelf: true}]}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:6: found no matching overload for '_>=_' applied to '(int, optional_type(int))'"
- spec: {type: integer, x-kubernetes-validations: [{rule: "oldSelf.hasValue()"}]}
  expect: refused
  says: "compilation failed: ERROR: <input>:1:17: found no matching overload for 'hasValue' applied to 'int.()'"

# Defaults
- {spec: {type: integer, default: 2, x-kubernetes-validations: [{rule: "self > 1"}]}, expect: loads}
- {spec: {type: integer, default: 1, x-kubernetes-validations: [{rule: "self > 1"}]}, expect: refused, says: "failed rule: self > 1"}
- {spec: {type: integer, default: 1, x-kubernetes-validations: [{rule: "self > oldSelf"}]}, expect: refused, says: "failed rule: self > oldSelf"}
- spec: {type: integer, default: 1, x-kubernetes-validations: [{rule: "oldSelf.hasValue()", optionalOldSelf: true}]}
  expect: refused
  says: "failed rule: oldSelf.hasValue()"
- spec: {type: object, properties: {a: {type: integer, x-kubernetes-validations: [{rule: "self > 1"}]}}, default: {a: 1}}
  expect: refused
  says: "failed rule: self > 1"
