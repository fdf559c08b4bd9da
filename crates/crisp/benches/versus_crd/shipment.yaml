kind: Shipment
metadata: {name: shipment-1}
spec:
  customer: acme
  carrier: air
  email: orders@acme.example
  street: 1 Example Street
  city: Exampleton
  postcode: "1234"
  country: NL
  currency: EUR
  parcels: 3
  minGrams: 200
  maxGrams: 900
  priceCents: 12900
  insuredCents: 50000
  discount: 0.1
  express: true
  fragile: true
  pickUp: "2030-01-02T03:04:05Z"
  deliverBy: "2030-01-04T12:00:00Z"
  tags: [gift, heavy, priority]
  references: {order: order-1001, invoice: invoice-77}
