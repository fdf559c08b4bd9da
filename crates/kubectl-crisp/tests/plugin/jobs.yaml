apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: jobs}
spec:
  dataSource: {driver: sqlite, secretRef: {name: works, namespace: kube-crisp}}
  resource: {group: works.example.com, version: v1, kind: Job, plural: jobs, scope: Namespaced}
  table: {name: jobs, namespaceColumn: team, writable: [update, status]}
---
# It puts the kind in discovery, as a server does that has found a generated column.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: jobs.works.example.com}
spec:
  group: works.example.com
  names: {kind: Job, plural: jobs}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object}}
      subresources: {status: {}}
