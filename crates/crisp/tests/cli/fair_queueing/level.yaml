# One seat, for $USER alone.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: $USER}
spec:
  type: Limited
  limited: {nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: $RESPONSE}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: $USER}
spec:
  matchingPrecedence: 200
  priorityLevelConfiguration: {name: $USER}
  rules:
    - subjects: [{kind: User, user: {name: $USER}}]
      resourceRules: [{verbs: ["*"], apiGroups: ["*"], resources: ["*"], clusterScope: true}]
