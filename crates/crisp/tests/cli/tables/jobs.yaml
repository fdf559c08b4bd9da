apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: jobs}
spec:
  dataSource: {driver: sqlite, secretRef: {name: works, namespace: kube-crisp}}
  resource: {group: works.example.com, version: v1, kind: Job, plural: jobs, scope: Namespaced}
  table: {name: jobs, namespaceColumn: team, statusColumns: [phase], writable: true}
  watch: {maxObjects: 20000}
