apiVersion: store.example.com/v1alpha1
kind: Order
metadata:
  name: order-2001
  namespace: default
  labels:
    store.example.com/region: eu
    team: logistics
spec:
  customer: acme
  item: ladder
  quantity: 3
  priceCents: 8950
  notes: Call before delivery
