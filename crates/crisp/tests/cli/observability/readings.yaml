apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: readings}
spec:
  dataSource: {driver: sqlite, secretRef: {name: meters, namespace: kube-crisp}}
  resource: {group: meters.example.com, version: v1, kind: Reading, plural: readings, scope: Cluster}
  table: {name: readings}
