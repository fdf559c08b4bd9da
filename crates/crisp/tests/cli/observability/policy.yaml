apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  - {level: None, nonResourceURLs: ["/open*", /metrics]}
  - {level: None, verbs: [get], resources: [{group: notes.example.com, resources: [notes], resourceNames: [quiet]}]}
  - {level: RequestResponse, verbs: [create], namespaces: [red]}
  - {level: Request, verbs: [patch], userGroups: ["system:masters"]}
  - {level: Metadata}
