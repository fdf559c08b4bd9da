# One case for each thing that a controller does. These also run through the aggregator.
spec:
  type: object
  properties:
    size: {type: integer, minimum: 0}
    colour: {type: string, default: grey}
status: {type: object, properties: {size: {type: integer}}}
subresources:
  status: {}
  scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
cases:
- {create: {size: 1}, expect: 201, says: grey}
- {create: {size: -1}, expect: 422}
- {create: {size: 1, extra: 1}, expect: 201, says: unknown field}
- {create: {size: 1, extra: 1}, query: fieldValidation=Strict, expect: 400}
- {create: {size: 1}, as: cbor, accept: application/cbor, expect: 201}
- {create: {size: 1}, as: yaml, accept: application/yaml, expect: 201}
- {given: {size: 1}, create: {size: 1}, expect: 409}
- {given: {size: 1}, get: "", expect: 200}
- {get: "", expect: 404}
- {given: {size: 1}, list: limit=500, expect: 200}
- {given: {size: 1}, list: "", accept: "application/json;as=Table;v=v1;g=meta.k8s.io", expect: 200, differs: column-descriptions}
- {given: {size: 1}, update: {size: 2}, expect: 200}
- {given: {size: 1}, update: {size: 2}, metadata: {resourceVersion: "1"}, expect: 409}
- {given: {size: 1}, merge: {spec: {size: 2}}, expect: 200}
- {given: {size: 1}, jsonPatch: [{op: remove, path: /spec/size}], expect: 200}
- {apply: {size: 1}, expect: 201}
- {given: {size: 1}, apply: {size: 2}, expect: 409}
- {given: {size: 1}, merge: {status: {size: 1}}, sub: status, expect: 200}
- {given: {size: 1}, merge: {spec: {replicas: 3}}, sub: scale, expect: 200}
- {given: {size: 1}, delete: {propagationPolicy: Background}, expect: 200}
- {given: {size: 1}, deleteCollection: null, expect: 200}
- given: {size: 1}
  steps:
  - {list: ""}
  - {watch: resourceVersion=$(last.metadata.resourceVersion)}
  - {merge: {spec: {size: 2}}}
  - {events: 1, expect: 200, says: MODIFIED}
