# Several versions of one kind.
spec: {type: object, properties: {size: {type: integer, maximum: 10}, note: {type: string}}}
subresources: {status: {}}
versions:
- name: v2
  schema:
    type: object
    properties:
      spec: {type: object, properties: {size: {type: integer, maximum: 5}, note: {type: string}}}
      status: {type: object, x-kubernetes-preserve-unknown-fields: true}
  additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
- {name: v1beta1}
- {name: v1alpha1, served: false}
cases:
- {given: {size: 1}, get: "", version: v2, expect: 200}
- {given: {size: 9}, list: "", version: v2, expect: 200}
- {given: {size: 1}, list: "", version: v2, accept: "application/json;as=Table;v=v1;g=meta.k8s.io", expect: 200, differs: column-descriptions, says: Size}
- {given: {size: 1}, watch: resourceVersion=0, version: v1beta1, events: 1, expect: 200}
- steps: [{create: {size: 1}, version: v2}, {get: "", expect: 200}]
- {create: {size: 9}, version: v2, expect: 422}
- {create: {size: 9}, version: v1beta1, expect: 201}
- {given: {size: 1}, create: {size: 1}, version: v2, expect: 409}
- {create: {size: 1}, version: v2, with: {apiVersion: $(apiVersion)}, expect: 400}
- {given: {size: 1}, update: {size: 2}, version: v2, expect: 200}
- {given: {size: 1}, update: $(same), version: v2, expect: 200}
- {given: {size: 9}, update: {size: 9, note: a}, version: v2, expect: 200}
- {given: {size: 9}, update: {size: 8}, version: v2, expect: 422}
- {given: {size: 1}, merge: {spec: {note: a}}, version: v2, expect: 200}
- {given: {size: 1}, merge: {status: {a: 1}}, sub: status, version: v2, expect: 200}
- {given: {size: 1}, apply: {size: 2}, version: v2, expect: 409}
- {given: {size: 1}, steps: [{delete: null, version: v2}, {get: "", expect: 404}]}
- {given: {size: 1}, deleteCollection: null, version: v2, expect: 200}
- {given: {size: 1}, get: "", version: v1alpha1, expect: 404, differs: unknown-path}
- {given: {size: 1}, get: "", version: v3, expect: 404, differs: unknown-path}
- {create: {}, version: v1alpha1, expect: 404, differs: unknown-path}
- {path: /apis/$(group), expect: 200}
- {path: /apis/$(group)/v2, expect: 200, differs: storage-version}
- {path: /apis/$(group)/v1alpha1, expect: 404, differs: unknown-path}
