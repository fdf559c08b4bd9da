# For a cluster: put in your own DSN. With --local-dsn-from-env, PAGILA_DB_DSN takes its place.
apiVersion: v1
kind: Secret
metadata:
  name: pagila-db
  namespace: kube-crisp
  labels:
    crisp.kubecrisp.io/allow-projection: "true"
stringData:
  dsn: postgres://pagila:change-me@pagila.example.com:5432/pagila?sslmode=verify-full
