# Lengths, patterns, counts and required fields.
cases:
- {type: {type: string, minLength: 2}, value: ab, expect: ok}
- {type: {type: string, minLength: 2}, value: a, expect: 422, says: should be at least 2 chars long}
- {type: {type: string, minLength: 2}, value: "é", expect: 422, says: should be at least 2 chars long}
- {type: {type: string, maxLength: 2}, value: "éé", expect: ok}
- {type: {type: string, maxLength: 2}, value: abc, expect: 422, says: "Too long: may not be more than 2 bytes"}
- {type: {type: string, maxLength: 1}, value: ab, expect: 422, says: "Too long: may not be more than 1 byte"}
- {type: {type: string, maxLength: 0}, value: "", expect: ok}
- {type: {type: string, maxLength: 0}, value: a, expect: 422, says: "Too long: may not be more than 0 bytes"}
- {type: {type: string, maxLength: 1, pattern: "^b"}, value: aa, expect: 422, says: "Too long: may not be more than 1 byte"}
- {type: {type: string, minLength: 3, format: date}, value: a, expect: 422, says: 'must be of type date: "a"'}
- {type: {type: string, pattern: "^[a-z]+$"}, value: abc, expect: ok}
- {type: {type: string, pattern: "^[a-z]+$"}, value: "abc\n", expect: 422, says: "should match '^[a-z]+$'"}
- {type: {type: string, pattern: "^[a-z]+$"}, value: A, expect: 422, says: "should match '^[a-z]+$'"}
- {type: {type: string, pattern: b}, value: abc, expect: ok}
- {type: {type: string, pattern: "^\\d+$"}, value: "12", expect: ok}
- {type: {type: string, pattern: "^\\d+$"}, value: "٣", expect: 422, says: "should match '^\\d+$'"}
- {type: {type: string, pattern: "(?i)^abc$"}, value: ABC, expect: ok}
- {type: {type: string, pattern: "^\\pL$"}, value: "é", expect: ok}
- {type: {type: string, pattern: "^[[:alpha:]]$"}, value: a, expect: ok}
- {type: {type: string, pattern: "^[[:alpha:]]$"}, value: "é", expect: 422, says: "should match '^[[:alpha:]]$'"}
- {type: {type: array, items: {type: integer}, minItems: 1}, value: [1], expect: ok}
- {type: {type: array, items: {type: integer}, minItems: 1}, value: [], expect: 422, says: should have at least 1 items}
- {type: {type: array, items: {type: integer}, maxItems: 1}, value: [1], expect: ok}
- {type: {type: array, items: {type: integer}, maxItems: 1}, value: [1, 2], expect: 422, says: "Too many: 2: must have at most 1 item"}
- {type: {type: array, items: {type: integer, minimum: 1}, maxItems: 2}, value: [0, 0, 0], expect: 422, says: should be greater than or equal to 1}
- {type: {type: array, items: {type: integer}, uniqueItems: false}, value: [1, 1], expect: ok}
- {type: {type: object, additionalProperties: {type: integer}, minProperties: 1}, value: {a: 1}, expect: ok}
- {type: {type: object, additionalProperties: {type: integer}, minProperties: 1}, value: {}, expect: 422, says: should have at least 1 properties}
- {type: {type: object, additionalProperties: {type: integer}, maxProperties: 1}, value: {a: 1}, expect: ok}
- {type: {type: object, additionalProperties: {type: integer}, maxProperties: 1}, value: {a: 1, b: x}, expect: 422, says: 'must be of type integer: "string"'}
- {type: {type: object, additionalProperties: {type: integer, maximum: 1}}, value: {a.b: 2, "": 3}, expect: 422, says: should be less than or equal to 1}
- {type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, required: [a, b]}, value: {a: 1, b: 2}, expect: ok}
- {type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, required: [a, b]}, value: {a: 1}, expect: 422, says: Required value}
- {type: {type: object, properties: {a: {type: integer}, b: {type: integer}}, required: [a, b]}, value: {}, expect: 422, says: Required value}
- {type: {type: object, required: [a]}, value: {a: 1}, expect: 422, says: Required value}
- {type: {type: object, additionalProperties: false}, value: {}, expect: ok}
- {type: {type: object, additionalProperties: false}, value: {a: 1}, expect: 422, says: is a forbidden property}
- type: {type: array, items: {type: array, items: {type: object, properties: {a: {type: integer}}, required: [a]}}}
  value: [[{a: 1}, {}]]
  expect: 422
  says: Required value
