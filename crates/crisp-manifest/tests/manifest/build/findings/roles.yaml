# case: good intents
kind: RoleSet
metadata: {name: web}
spec:
  subjects: [default, other/default, {kind: User, name: ada}]
  roles:
    a: [{watch: [pods, deployments.apps]}, {allow: {verbs: [get], targets: pods/log}}]
    b: {rules: [{emit: events.events.k8s.io}], bindingName: c}

# case: findings about the output point at the intent
kind: RoleSet
metadata: {name: web}
spec:
  subjects: [default]
  roles:
    a:
      - watch:
          - daemonsets.apps
          - deployment.apps #! warning[rbac-rule] apps has no "deployment"

# case: intents and targets
kind: RoleSet
metadata: {name: web}
spec:
  subjects: [a/b/c] #! error[authoring] is not a ServiceAccount
  roles:
    a:
      - {} #! error[authoring] give an intent
      - watch: [] #! error[authoring] at least one target
      - watch: Pods #! error[authoring] is not a target
      - watch: deployments/scale.apps #! error[authoring] is not a target
      - reconcile: pods/status #! error[authoring] adds /status itself
      - own: {resource: secrets, names: []} #! error[authoring] would mean all
      - own: {resource: secrets, names: null} #! error[authoring] would mean all
      - allow: {verbs: [], targets: [pods]} #! error[authoring] at least one verb

# case: shapes
kind: ClusterRoleSet
metadata: {name: a}
spec:
  subjects: [default]
  roles:
    a:
      - wach: pods #! error[authoring] did you mean "watch"
      - watch: {resource: pods, name: [a]} #! error[authoring] did you mean "names"
---
kind: ClusterRoleSet
metadata: {name: b}
spec: {subjects: [], roles: {}} #! error[authoring] spec.subjects #! error[authoring] spec.roles

# case: one name for two bindings --level=duplicate=off
kind: RoleSet
metadata: {name: web}
spec:
  subjects: [default]
  roles:
    a: [{watch: pods}]
    b: {rules: [{watch: pods}], bindingName: a} #! error[authoring] give another bindingName
