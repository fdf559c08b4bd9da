# Which libraries and macros a new rule may use.
cases:
- {rule: "[2,1].sortBy(x,x)==[1,2]", expect: refused, says: "undeclared reference to 'sortBy' (in container '')"}
- {rule: "[1].first().hasValue()", expect: ok}
- {rule: "optional.unwrap([optional.of(1)])==[1]", expect: ok}
- {rule: "[optional.of(1)].unwrapOpt()==[1]", expect: ok}
- {rule: "isSemver('v1',true)", expect: ok}
- {rule: "[1].all(i,v,v>0)", expect: ok}
- {rule: "[1].exists_one(i,v,v>0)", expect: ok}
- {rule: "self.`a-b`==1", type: &i-type {type: object, properties: {i: {type: integer}}}, expect: refused, says: "unsupported syntax: '`'"}
