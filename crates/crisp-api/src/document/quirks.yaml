# quirks.json is what kubectl 1.34 makes of this file, less the empty labels that it adds:
#   kubectl label --local -f quirks.yaml -o json a-
apiVersion: example.com/v1
kind: Quirks
metadata: {name: quirks}
booleans: [y, Y, yes, Yes, YES, yEs, on, ON, oN, n, no, NO, off, true, True, tRue, "yes"]
nulls: [~, null, Null, NULL, nUll, "", "~"]
empty:
integers: [0644, 0o17, 0O17, 089, 0x1F, 0X1f, -0x1F, 0b101, -0b11, 1_000, 1__0_, _1, +7, -0, 00, 0x, 0x+1, +-1]
large: [9223372036854775807, -9223372036854775808, 9223372036854775808, 0xFFFFFFFFFFFFFFFF, 0x1FFFFFFFFFFFFFFFF, 1e30]
floats: [1e3, 1E3, 1.0, 1., .5, -.5, +.5e1, 1_0.2_5, .5_0, ._5, 1e-7, 1e999, 1e, 1.2.3, 0x1p2, -inf, nan, 1.2345678901234567e18]
times: [2024-01-02, 2024-01-02T03:04:05Z, 2024-01-02 03:04:05, "12:30", 12:30:45]
tags: [!!str 1, !!int "2", !!float 3, !!bool "yes", !!null "", !!binary aGk=, !custom 4, ! 5]
keys: {on: a, no: b, 0644: c, 1.5: d, 1e3: e, 1e6: f, 1e-5: g, .inf: h, 0.1234567891: i, 2024-01-02: j, "<<": k, =: l}
first: &first {a: 1, b: 1}
second: &second {b: 2, c: 2}
mergeThenKey: {<<: *first, a: 3}
keyThenMerge: {a: 3, <<: *first}
mergeList: {<<: [*first, *second]}
mergeTwice: {<<: *first, <<: *second}
duplicate: {a: {x: 1}, a: {z: 2}}
flow: [a:b, {a: b:c}, http://example.com/a]
literal: |
  one
  two
folded: >-
  one
  two
