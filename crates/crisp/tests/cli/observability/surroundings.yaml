apiVersion: v1
kind: Namespace
metadata: {name: red}
---
# A webhook that cannot answer: the port speaks no TLS.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: notes}
webhooks:
  - name: check.example.com
    clientConfig: {url: "https://ADDRESS/"}
    rules: [{apiGroups: [notes.example.com], apiVersions: [v1], resources: [notes], operations: [CREATE]}]
    failurePolicy: Ignore
    timeoutSeconds: 1
    sideEffects: None
    admissionReviewVersions: [v1]
---
# Another server has this group.
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.taken.example.com}
spec:
  group: taken.example.com
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {name: absent, namespace: default}
