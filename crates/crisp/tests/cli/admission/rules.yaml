# One rule of each kind, all about v1. The webhooks' addresses and CA are filled in.
apiVersion: v1
kind: Service
metadata: {name: crisp, namespace: default}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: stamp}
webhooks:
  - name: stamp.example.com
    clientConfig: {service: {namespace: default, name: crisp, port: $PORT, path: $STAMP}, caBundle: $CA}
    rules: [{apiGroups: [post.example.com], apiVersions: [v1], resources: [parcels], operations: [CREATE]}]
    sideEffects: None
    admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: inspect}
webhooks:
  - name: keep.example.com
    clientConfig: {url: "$REFUSE", caBundle: $CA}
    rules: [{apiGroups: [post.example.com], apiVersions: [v1], resources: [parcels], operations: [DELETE]}]
    sideEffects: None
    admissionReviewVersions: [v1]
  - name: slow.example.com
    clientConfig: {url: "$HANG", caBundle: $CA}
    rules: [{apiGroups: [post.example.com], apiVersions: [v1], resources: [parcels], operations: [UPDATE]}]
    matchConditions: [{name: weight, expression: object.spec.grams != oldObject.spec.grams}]
    timeoutSeconds: 30
    sideEffects: None
    admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: sender}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [post.example.com], apiVersions: [v1], resources: [parcels], operations: [CREATE]}]
  reinvocationPolicy: Never
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: "Object{spec: Object.spec{sender: request.userInfo.username + '@' + namespaceObject.metadata.name}}"
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: sender}
spec: {policyName: sender}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: limit, namespace: default}
data: {grams: "1000"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: weight}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [post.example.com], apiVersions: [v1], resources: [parcels], operations: [CREATE]}]
  validations:
    - {expression: "authorizer.requestResource.check('delete').allowed()"}
    - {expression: "object.spec.grams <= int(params.data.grams)", message: too heavy}
  auditAnnotations: [{key: grams, valueExpression: string(object.spec.grams)}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: weight}
spec:
  policyName: weight
  paramRef: {name: limit, namespace: default, parameterNotFoundAction: Deny}
  validationActions: [Deny, Audit]
