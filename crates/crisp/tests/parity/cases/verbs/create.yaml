# create: type fields, options, field validation and field managers.
spec:
  type: object
  properties:
    size: {type: integer}
    ratio: {type: number}
    note: {type: string}
    ports: {type: array, items: {type: object, properties: {port: {type: integer}}}}
    free: {x-kubernetes-preserve-unknown-fields: true}
cases:
- {create: {}, expect: 201}
- {create: $(absent), expect: 201}
- {create: null, expect: 201}
- {create: {note: "<a> & \u2028 \u00e9 \U0001F600 \t \" \\"}, expect: 201}
- {create: {note: "\0"}, expect: 201, notOnTable: PostgreSQL's text holds no NUL}
- {create: {size: 9223372036854775807}, expect: 201}
- {create: {size: -9223372036854775808}, expect: 201}
- {create: {size: $(json 9223372036854775808)}, expect: 422}
- {create: {size: $(json 1.0)}, expect: 201}
- {create: {size: $(json 1e3)}, expect: 201}
- {create: {size: $(json -0)}, expect: 201}
- {create: {ratio: $(json 1e21)}, expect: 201}
- {create: {ratio: $(json 1e-7)}, expect: 201}
- {create: {ratio: $(json 0.10000000000000000001)}, expect: 201}
- {create: {free: $(json 18446744073709551615)}, expect: 201}
- {create: {free: [null, {a: null}, [], {}]}, expect: 201}
- {create: {}, status: {ready: true}, expect: 201, says: unknown field}
- {given: {size: 1}, create: {size: 2}, expect: 409, says: already exists}
- {given: {size: 1}, create: {size: a}, expect: 422}
- {given: {size: 1}, create: {size: 2}, namespace: $(namespace)-b, expect: 201}

- {create: {}, with: {kind: Gadget}, expect: 422}
- {create: {}, with: {kind: widget}, expect: 422}
- {create: {size: a}, with: {kind: Gadget}, expect: 422}
- {create: {}, with: {kind: $(absent)}, expect: 400, differs: parser-wording}
- {create: {}, with: {kind: ""}, expect: 400, differs: parser-wording}
- {create: {}, with: {kind: 1}, expect: 400, differs: parser-wording}
- {create: {}, with: {apiVersion: $(absent)}, expect: 400}
- {create: {}, with: {apiVersion: $(group)/v2}, expect: 400, differs: wrong-version-warning}
- {create: {}, with: {apiVersion: other.example.com/v1}, expect: 400}
- {create: {}, with: {apiVersion: v1}, expect: 400}
- {create: {}, with: {apiVersion: a/b/c}, expect: 400, differs: parser-wording}
- {create: {}, with: {apiVersion: 1}, expect: 400, differs: parser-wording}
- {create: {}, with: {apiVersion: $(absent), kind: $(absent)}, expect: 400, differs: parser-wording}

- steps: [{create: {size: 1}, query: dryRun=All, expect: 201}, {get: "", expect: 404}]
- {create: {size: a}, query: dryRun=All, expect: 422}
- {given: {}, create: {}, query: dryRun=All, expect: 409}
- {create: {}, query: dryRun=All&dryRun=All, expect: 201}
- {create: {}, query: dryRun=all, expect: 422}
- {create: {}, query: dryRun=true, expect: 422}
- {create: {}, query: dryRun=, expect: 422}
- {create: {}, query: dryRun=All&dryRun=Some, expect: 422}
- {create: {}, query: dryRun=No&fieldValidation=No&fieldManager=%01, expect: 422}
- {create: {}, query: fieldManager=a%C2%A0b, expect: 422}
- {create: {}, query: pretty=true, expect: 201}
- {create: {}, query: unheard=of, expect: 201}
- {create: {}, query: force=true, expect: 201}
- {create: {}, query: timeout=30s, expect: 201}
- {create: {}, query: timeout=soon, expect: 400, differs: parser-wording}

- {create: {extra: 1}, expect: 201, says: unknown field "spec.extra"}
- {create: {extra: 1}, query: fieldValidation=Warn, expect: 201}
- {create: {extra: 1}, query: fieldValidation=Ignore, expect: 201}
- {create: {extra: 1}, query: fieldValidation=Strict, expect: 400}
- {create: {extra: 1}, query: fieldValidation=, expect: 201}
- {create: {}, query: fieldValidation=strict, expect: 422}
- {create: {extra: 1}, query: fieldValidation=Ignore&fieldValidation=Strict, expect: 201}
- {create: {z: 1, a: 1, ports: [{b: 1}, {port: 1, c: 1}]}, with: {top: 1}, metadata: {odd: 1}, expect: 201}
- {create: {z: 1, a: 1, ports: [{b: 1}]}, with: {top: 1}, metadata: {odd: 1}, query: fieldValidation=Strict, expect: 400}
- {create: {extra: 1, size: a}, expect: 422, says: unknown field}
- {create: {extra: 1, size: a}, query: fieldValidation=Strict, expect: 400}
- {create: {"a\"b": 1, "é": 1, 'a\b': 1}, expect: 201}
- {create: {$(repeat 300 x): 1}, expect: 201}
- {create: {$(repeat 3000 x): 1, $(repeat 3000 y): 1, z: 1}, expect: 201}
- {create: {Size: 1}, expect: 201, says: unknown field}
- {create: '$(json {"size":1,"size":2})', expect: 201, says: duplicate field}
- {create: '$(json {"size":1,"size":2})', query: fieldValidation=Strict, expect: 400}
- {create: '$(json {"size":1,"size":2})', query: fieldValidation=Ignore, expect: 201}
- {create: '$(json {"size":1,"size":2,"size":3,"x":1,"x":2})', expect: 201}
- {create: '$(json {"ports":[{"port":1,"port":2}],"free":{"a":1,"a":2}})', expect: 201}
- {create: '$(json {"free":{"a":1},"free":{"b":2}})', expect: 201}

- {create: {size: 1}, manager: alice, expect: 201, says: alice}
- {create: {size: 1}, manager: "Alice B. %C3%A9", expect: 201}
- {create: {size: 1}, manager: "", expect: 201}
- {create: {size: 1}, manager: $(repeat 128 m), expect: 201}
- {create: {size: 1}, manager: $(repeat 129 m), expect: 422}
- {create: {size: 1}, manager: a%0Ab, expect: 422}
- {create: {size: 1}, manager: a%00%7Fb, expect: 422}
- {create: {size: 1}, headers: {User-Agent: kubectl/v1.34.0 (linux/amd64)}, expect: 201, says: kubectl}
- {create: {size: 1}, headers: {User-Agent: my controller}, expect: 201}
- {create: {size: 1}, headers: {User-Agent: $(repeat 200 u)}, expect: 201}
- {create: {size: 1}, headers: {User-Agent: /1.0}, expect: 201}
