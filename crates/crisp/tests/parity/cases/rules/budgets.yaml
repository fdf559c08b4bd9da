# The budgets of one rule and of one object. A match costs the product of two lengths.
spec:
  type: object
  properties:
    one:
      type: string
      maxLength: 400000
      x-kubernetes-validations:
      - {rule: "!self.matches('^(b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|0|1|2|3|4|5|6|7)$')", message: costly}
      - {rule: "false"}
    many:
      type: array
      items:
        type: string
        maxLength: 300000
        x-kubernetes-validations:
        - {rule: "!self.matches('^(b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|0|1|2|3|4|5|6|7)$')"}
        - {rule: "!self.matches('^(b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|0|1|2|3|4|5|6|7)$')"}
        - {rule: "!self.matches('^(b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|0|1|2|3|4|5|6|7)$')"}
        - {rule: "!self.matches('^(b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|0|1|2|3|4|5|6|7)$')"}
        - {rule: "!self.matches('^(b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|0|1|2|3|4|5|6|7)$')"}
        - {rule: "!self.matches('^(b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|0|1|2|3|4|5|6|7)$')"}
      maxItems: 2
    text:
      type: string
      maxLength: 400000
      x-kubernetes-validations:
      - {rule: "false", messageExpression: "!self.matches('^(b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z|B|C|D|E|F|G|H|I|J|K|L|M|N|O|P|Q|R|S|T|U|V|W|X|Y|Z|0|1|2|3|4|5|6|7)$') ? 'a' : 'b'"}
      - {rule: "false"}
cases:
- {create: {one: "$(repeat 1000 a)"}, expect: 422, says: 'spec.one: Invalid value: "string": failed rule: false'}
- {create: {one: "$(repeat 400000 a)"}, expect: 422, says: "spec.one: Invalid value: \"string\": 'operation cancelled: actual cost limit exceeded': no"}
- {create: {many: ["$(repeat 300000 a)"]}, expect: ok}
- create: {many: ["$(repeat 300000 a)", "$(repeat 300000 a)"]}
  expect: 422
  says: 'spec.many[1]: Invalid value: "string": validation failed due to running out of cost'
- {create: {text: "$(repeat 1000 a)"}, expect: 422, says: 'spec.text: Invalid value: "string": a'}
- {create: {text: "$(repeat 400000 a)"}, expect: 422, says: 'spec.text: Invalid value: "string": no further validation rules will be run due to call'}
