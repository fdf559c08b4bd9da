# The policy is filled in, and names the group and the table.
apiVersion: crisp.kubecrisp.io/v1alpha1
kind: CustomResourceProjection
metadata: {name: $NAME-memos}
spec:
  onNamespaceDelete: $POLICY
  dataSource:
    driver: sqlite
    secretRef: {name: memos, namespace: kube-crisp}
  resource:
    group: $NAME.memos.example.com
    version: v1
    kind: Memo
    plural: memos
    scope: Namespaced
    schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  queries:
    list: {sql: "select * from $NAME_memos where :namespace is null or team = :namespace"}
    create: {sql: "insert into $NAME_memos values (:team, :ref)"}
    delete: {sql: "delete from $NAME_memos where team = :namespace and ref = :name"}
  mapping: {name: ref, namespace: team}
