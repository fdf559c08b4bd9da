apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lenders.example.org}
spec:
  group: example.org
  scope: Cluster
  names: {kind: Lender, plural: lenders}
  versions:
  - name: v1
    served: true
    storage: false
    schema:
      openAPIV3Schema: {type: object}
  - name: v2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: "self.topic != 'secret'", message: is not for tickets}
            properties:
              topic: {type: string, maxLength: 9}
