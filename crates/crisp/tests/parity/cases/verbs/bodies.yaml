# Request bodies: their content types, their faults and their limits.
cases:
- {create: {a: 1}, contentType: "", expect: 201}
- {create: {a: 1}, contentType: application/json; charset=utf-8, expect: 201}
- {create: {a: 1}, contentType: Application/JSON, expect: 201}
- {create: {a: 1}, contentType: application/yaml, expect: 201}
- {create: {a: 1}, contentType: text/plain, expect: 415, differs: media-types}
- {create: {a: 1}, contentType: application/x-www-form-urlencoded, expect: 415, differs: media-types}
- {create: {a: 1}, contentType: application/x-yaml, expect: 415, differs: media-types}
- {create: {a: 1}, contentType: application/merge-patch+json, expect: 415, differs: media-types}
- {create: {a: 1}, contentType: "*/*", expect: 415, differs: media-types}
- {create: {a: 1}, contentType: nonsense, expect: 415, differs: media-types}
- {create: {a: 1}, contentType: application/json; charset, expect: 415, differs: media-types}
- {given: {}, update: {a: 1}, contentType: "", expect: 200}
- {given: {}, update: {a: 1}, contentType: text/plain, expect: 415, differs: media-types}
- {given: {}, update: {a: 1}, as: yaml, expect: 200}
- {given: {}, update: {a: 1}, as: cbor, expect: 200}
- {given: {}, delete: {dryRun: [All]}, as: yaml, expect: 200}
- {given: {}, delete: {dryRun: [All]}, as: cbor, expect: 200}
- {given: {}, delete: {}, contentType: "", expect: 200}
- {given: {}, delete: {}, contentType: text/plain, expect: 415, differs: media-types}
- {given: {}, delete: null, contentType: text/plain, expect: 200}
- {given: {}, get: "", contentType: text/plain, expect: 200}

- {create: {}, text: "", expect: 400, differs: parser-wording}
- {create: {}, text: " ", expect: 400, differs: parser-wording}
- {create: {}, text: "{", expect: 400, differs: parser-wording}
- {create: {}, text: "{}", expect: 400, differs: parser-wording}
- {create: {}, text: "[]", expect: 400, differs: parser-wording}
- {create: {}, text: "null", expect: 400, differs: parser-wording}
- {create: {}, text: '"a"', expect: 400, differs: parser-wording}
- {create: {}, text: "7", expect: 400, differs: parser-wording}
- {create: '$(json {"a":1,})', expect: 400, differs: parser-wording}
- {create: '$(json {a:1})', expect: 400, differs: parser-wording}
- {create: {a: $(json 01)}, expect: 400, differs: parser-wording}
- {create: {a: $(json NaN)}, expect: 400, differs: parser-wording}
- {create: {a: $(json 1e999)}, expect: 400, differs: parser-wording}
- {create: {a: '$(json "\x")'}, expect: 400, differs: parser-wording}
- {create: {a: "$(json \"a\nb\")"}, expect: 400, differs: parser-wording}
- {create: {a: '$(json "\ud800")'}, expect: 201, differs: lone-surrogate}
- {create: {a: '$(json "\ud83d\ude00\/")'}, expect: 201}
- {create: '$(json {}} {"b":{})', expect: 400, differs: parser-wording}
- {create: {a: 1}, as: yaml, contentType: application/json, expect: 400, differs: parser-wording}
- {create: {}, text: "\n {\"apiVersion\": \"$(apiVersion)\", \"kind\": \"Widget\",\r\n\"metadata\": {\"name\": \"a\"}}\n\n", expect: 201}
- {create: {}, text: "\uFEFF{\"apiVersion\": \"$(apiVersion)\", \"kind\": \"Widget\", \"metadata\": {\"name\": \"a\"}}", expect: 400, differs: parser-wording}
- {given: {}, update: {}, text: "{", expect: 400, differs: parser-wording}
- {given: {}, update: {}, text: "", expect: 400, differs: parser-wording}

- {create: {a: $(repeat 1000000 x)}, query: dryRun=All, expect: 201}
- {create: {a: $(repeat 3145728 x)}, expect: 413}
- {given: {}, update: {a: $(repeat 3145728 x)}, expect: 413}
- {given: {}, merge: {spec: {a: $(repeat 3145728 x)}}, expect: 413}
- {given: {}, delete: {kind: $(repeat 3145728 x)}, expect: 413}
- {create: {a: $(repeat 2000000 x)}, expect: 500, differs: large-objects}
- {create: {}, text: '{"apiVersion":"$(apiVersion)","kind":"Widget","metadata":{"name":"a"},"spec":{"a":$(repeat 50 [)$(repeat 50 ])}}', expect: 201}
- {create: {}, text: '{"apiVersion":"$(apiVersion)","kind":"Widget","metadata":{"name":"a"},"extra":$(repeat 300 [)$(repeat 300 ])}', query: fieldValidation=Ignore, expect: 201, differs: nesting}
- {create: {}, text: '{"spec":$(repeat 20000 [)$(repeat 20000 ])}', expect: 400, differs: parser-wording}

- {create: {a: [1, 1.5, true, null, "", "1", "no", {b: c}]}, as: yaml, expect: 201}
- {create: {}, as: yaml, expect: 201, text: "apiVersion: $(apiVersion)\nkind: Widget\nmetadata: {name: a}\nspec: {a: yes, b: 0o17, c: 017, d: 0x1f, e: 1_000, f: ~, g: 1e3, h: 2001-02-03, i: 1:30, 1: a, true: b}"}
- {create: {}, as: yaml, expect: 201, text: "---\napiVersion: $(apiVersion) # note\nkind: Widget\nmetadata: {name: a}\nspec:\n  a: &x {b: 1}\n  c: *x\n  d: {<<: *x, e: 2}\n  f: |\n    one\n    two\n  g: !!str 1\n  h: !!binary aGk=\n"}
- {create: {}, as: yaml, expect: 201, text: "\uFEFFapiVersion: $(apiVersion)\r\nkind: Widget\r\nmetadata: {name: a}\r\n"}
- {create: {}, as: yaml, expect: 201, text: "apiVersion: $(apiVersion)\nkind: Widget\nmetadata: {name: a}\n---\nkind: Other\n", differs: several-documents}
- {create: {}, as: yaml, expect: 201, text: "apiVersion: $(apiVersion)\nkind: Widget\nmetadata: {name: a}\nspec: {a: 1, a: 2}", differs: yaml-duplicate-warning}
- {create: {}, as: yaml, expect: 400, text: "apiVersion: $(apiVersion)\nkind: Widget\nmetadata: {name: a}\nspec: {a: 1, a: 2}", query: fieldValidation=Strict, differs: parser-wording}
- {create: {}, as: yaml, expect: 400, text: "apiVersion: $(apiVersion)\nkind: Widget\nmetadata: {name: a}\nspec: {a: .inf}", differs: parser-wording}
- {create: {}, as: yaml, expect: 400, differs: parser-wording, text: "apiVersion: $(apiVersion)\nkind: Widget\nmetadata: {name: 007}"}
- {create: {}, as: yaml, text: "a: [", expect: 400, differs: parser-wording}
- {create: {}, as: yaml, text: "a:\n\tb: 1", expect: 400, differs: parser-wording}
- {create: {}, as: yaml, text: "a: *nowhere", expect: 400, differs: parser-wording}
- {create: {}, as: yaml, text: "- a", expect: 400, differs: parser-wording}
- {create: {}, as: yaml, text: "# nothing", expect: 400, differs: parser-wording}
- create: {}
  as: yaml
  text: "a: &a [$(repeat 50 1,)]\nb: &b [$(repeat 50 *a ,)]\nc: &c [$(repeat 50 *b ,)]\nd: &d [$(repeat 50 *c ,)]\ne: [$(repeat 50 *d ,)]"
  expect: 400
  differs: parser-wording

- {create: {a: [1, -1, 1.5, true, null, "", é, {b: c}, 9223372036854775807]}, as: cbor, expect: 201}
- {create: {a: $(json 2.0)}, as: cbor, expect: 201}
- {create: {a: $(json 18446744073709551615)}, as: cbor, expect: 400, differs: parser-wording}
- {create: {}, with: {extra: 1}, as: cbor, expect: 201, differs: cbor-unknown-fields}
- {create: {}, with: {extra: 1}, as: cbor, query: fieldValidation=Strict, expect: 201, differs: cbor-strict}
- {create: {}, contentType: application/cbor, expect: 400, differs: parser-wording}
- {create: {}, as: cbor, contentType: application/json, expect: 400, differs: parser-wording}
- {name: cut short, create: {}, as: cbor, hex: d9d9f7 a1 6161, expect: 400, differs: parser-wording}
- {name: a number as a key, create: {}, as: cbor, hex: a1 01 01, expect: 400, differs: parser-wording}
- {name: a key twice, create: {}, as: cbor, hex: a2 6161 01 6161 02, expect: 400, differs: parser-wording}
- {name: a list, create: {}, as: cbor, hex: "80", expect: 400, differs: parser-wording}
- {name: byte strings with no tag, given: {}, delete: {}, as: cbor, hex: a1 46 64727952756e 81 43 416c6c, expect: 200}
