apiVersion: v1
kind: List
items:
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: {name: dangling}
    spec:
      matchingPrecedence: 300
      priorityLevelConfiguration: {name: missing}
      rules:
        - subjects: [{kind: Group, group: {name: "*"}}]
          nonResourceRules: [{verbs: ["*"], nonResourceURLs: ["*"]}]
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: {name: b-team}
    spec:
      matchingPrecedence: 400
      priorityLevelConfiguration: {name: workload-high}
      rules:
        - subjects: [{kind: Group, group: {name: team}}]
          resourceRules:
            - {verbs: ["*"], apiGroups: [shop.example.com], resources: [orders], namespaces: ["*"]}
          nonResourceRules: [{verbs: [delete], nonResourceURLs: ["/*"]}]
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: {name: a-ann}
    spec:
      matchingPrecedence: 400
      priorityLevelConfiguration: {name: node-high}
      rules:
        - subjects: [{kind: User, user: {name: ann}}]
          resourceRules:
            - {verbs: [list, update], apiGroups: ["*"], resources: [orders, orders/status], namespaces: [east]}
          nonResourceRules: [{verbs: [get], nonResourceURLs: [/plain, /starred/*]}]
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: {name: accounts}
    spec:
      matchingPrecedence: 500
      priorityLevelConfiguration: {name: exempt}
      rules:
        - subjects:
            - {kind: ServiceAccount, serviceAccount: {namespace: east, name: "*"}}
            - {kind: ServiceAccount, serviceAccount: {namespace: west, name: robot}}
          resourceRules: [{verbs: [get, watch], apiGroups: ["*"], resources: ["*"], clusterScope: true}]
  - apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    metadata: {name: anyone}
    spec:
      matchingPrecedence: 600
      priorityLevelConfiguration: {name: system}
      rules:
        - subjects: [{kind: User, user: {name: "*"}}]
          nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/last]}]
