# Its source gives the row's key, and not the object's name.
apiVersion: merger.fn.canilho.net/v1beta1
kind: Merge
target: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: web}
sources:
  - name: tenant
    ref: {apiVersion: accounts.example.com/v1, kind: Tenant, name: acme_eu}
