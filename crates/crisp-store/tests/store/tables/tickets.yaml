name: tickets
namespaceColumn: team
namespacePrefix: team-
columns: [{column: Topic, field: subject}, state, limit, name, doubled]
labels: {state: state, limit: limit}
references: {customer_id: {kind: Customer}}
createdColumn: created_at
updatedColumn: updated_at
lockColumn: lock_version
writable: true
