type: object
properties:
  spec:
    type: object
    properties:
      size: {type: integer}
      colour: {type: string}
      box: {type: object, properties: {width: {type: integer}}}
      free: {type: object, x-kubernetes-preserve-unknown-fields: true}
      tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
      env:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [name]
        items:
          type: object
          required: [name]
          properties: {name: {type: string}, value: {type: string}}
