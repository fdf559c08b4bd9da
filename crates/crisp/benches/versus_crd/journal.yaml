apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: items}
spec:
  dataSource: {driver: postgres, secretRef: {name: items, namespace: kube-crisp}}
  resource: {group: bench.example.com, version: v1, kind: Item, plural: items, scope: Cluster}
  table: {name: items, journal: true}
