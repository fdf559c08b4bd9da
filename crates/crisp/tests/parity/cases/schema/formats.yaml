# Every format that a CRD checks, and some that it does not.
cases:
- {type: {type: string, format: bsonobjectid}, value: "507f1f77bcf86cd799439011", expect: ok}
- {type: {type: string, format: bsonobjectid}, value: "507f1f77bcf86cd79943901", expect: 422, says: 'must be of type bsonobjectid: "507f1f77bcf86cd79943901"'}
- {type: {type: string, format: uri}, value: "https://example.com/a?b=c", expect: ok}
- {type: {type: string, format: uri}, value: "/a", expect: ok}
- {type: {type: string, format: uri}, value: a/b, expect: 422, says: 'must be of type uri: "a/b"'}
- {type: {type: string, format: uri}, value: "", expect: 422, says: 'must be of type uri: ""'}
- {type: {type: string, format: email}, value: "a@example.com", expect: ok}
- {type: {type: string, format: email}, value: "Ann Lee <a@example.com>", expect: ok}
- {type: {type: string, format: email}, value: '"a b"@c (note)', expect: ok}
- {type: {type: string, format: email}, value: a, expect: 422, says: 'must be of type email: "a"'}
- {type: {type: string, format: email}, value: "a..b@c", expect: 422, says: 'must be of type email: "a..b@c"'}
- {type: {type: string, format: email}, value: "a@b, c@d", expect: 422, says: 'must be of type email: "a@b, c@d"'}
- {type: {type: string, format: hostname}, value: a.example.com, expect: ok}
- {type: {type: string, format: hostname}, value: a-b, expect: ok}
- {type: {type: string, format: hostname}, value: ab-c, expect: 422, says: 'must be of type hostname: "ab-c"'}
- {type: {type: string, format: hostname}, value: "é.example", expect: ok}
- {type: {type: string, format: hostname}, value: a.b, expect: 422, says: 'must be of type hostname: "a.b"'}
- {type: {type: string, format: hostname}, value: "-a.com", expect: 422, says: 'must be of type hostname: "-a.com"'}
- {type: {type: string, format: ipv4}, value: "192.0.2.1", expect: ok}
- {type: {type: string, format: ipv4}, value: "192.0.02.1", expect: ok}
- {type: {type: string, format: ipv4}, value: "::ffff:192.0.2.1", expect: ok}
- {type: {type: string, format: ipv4}, value: "192.0.2.256", expect: 422, says: 'must be of type ipv4: "192.0.2.256"'}
- {type: {type: string, format: ipv4}, value: "::1", expect: 422, says: 'must be of type ipv4: "::1"'}
- {type: {type: string, format: ipv6}, value: "2001:db8::1", expect: ok}
- {type: {type: string, format: ipv6}, value: "::ffff:192.0.2.1", expect: ok}
- {type: {type: string, format: ipv6}, value: "192.0.2.1", expect: 422, says: 'must be of type ipv6: "192.0.2.1"'}
- {type: {type: string, format: ipv6}, value: "fe80::1%eth0", expect: 422, says: 'must be of type ipv6: "fe80::1%eth0"'}
- {type: {type: string, format: cidr}, value: "192.0.2.0/24", expect: ok}
- {type: {type: string, format: cidr}, value: "2001:db8::/32", expect: ok}
- {type: {type: string, format: cidr}, value: "192.0.2.0/33", expect: 422, says: 'must be of type cidr: "192.0.2.0/33"'}
- {type: {type: string, format: cidr}, value: "192.0.2.0", expect: 422, says: 'must be of type cidr: "192.0.2.0"'}
- {type: {type: string, format: mac}, value: "02:00:5e:10:00:01", expect: ok}
- {type: {type: string, format: mac}, value: "0200.5e10.0001", expect: ok}
- {type: {type: string, format: mac}, value: "02-00-5e-10-00-00-00-01", expect: ok}
- {type: {type: string, format: mac}, value: "02:00:5e:10:00", expect: 422, says: 'must be of type mac: "02:00:5e:10:00"'}
- {type: {type: string, format: uuid}, value: a987fbc9-4bed-3078-cf07-9141ba07c9f3, expect: ok}
- {type: {type: string, format: uuid}, value: A987FBC94BED3078CF079141BA07C9F3, expect: ok}
- {type: {type: string, format: uuid}, value: a987fbc9, expect: 422, says: 'must be of type uuid: "a987fbc9"'}
- {type: {type: string, format: uuid3}, value: a987fbc9-4bed-3078-cf07-9141ba07c9f3, expect: ok}
- type: {type: string, format: uuid3}
  value: a987fbc9-4bed-4078-8f07-9141ba07c9f3
  expect: 422
  says: 'must be of type uuid3: "a987fbc9-4bed-4078-8f07-9141ba07c9f3"'
- {type: {type: string, format: uuid4}, value: a987fbc9-4bed-4078-8f07-9141ba07c9f3, expect: ok}
- type: {type: string, format: uuid4}
  value: a987fbc9-4bed-4078-cf07-9141ba07c9f3
  expect: 422
  says: 'must be of type uuid4: "a987fbc9-4bed-4078-cf07-9141ba07c9f3"'
- {type: {type: string, format: uuid5}, value: a987fbc9-4bed-5078-bf07-9141ba07c9f3, expect: ok}
- type: {type: string, format: uuid5}
  value: a987fbc9-4bed-4078-bf07-9141ba07c9f3
  expect: 422
  says: 'must be of type uuid5: "a987fbc9-4bed-4078-bf07-9141ba07c9f3"'
- {type: {type: string, format: isbn}, value: "0-321-75104-3", expect: ok}
- {type: {type: string, format: isbn}, value: "978-0321751041", expect: ok}
- {type: {type: string, format: isbn}, value: "0321751044", expect: 422, says: 'must be of type isbn: "0321751044"'}
- {type: {type: string, format: isbn10}, value: "080442957X", expect: ok}
- {type: {type: string, format: isbn10}, value: "9780321751041", expect: 422, says: 'must be of type isbn10: "9780321751041"'}
- {type: {type: string, format: isbn13}, value: "978 0321751041", expect: ok}
- {type: {type: string, format: isbn13}, value: "9780321751042", expect: 422, says: 'must be of type isbn13: "9780321751042"'}
- {type: {type: string, format: creditcard}, value: "4111 1111 1111 1111", expect: ok}
- {type: {type: string, format: creditcard}, value: "378282246310005", expect: ok}
- {type: {type: string, format: creditcard}, value: "4111111111111112", expect: 422, says: 'must be of type creditcard: "4111111111111112"'}
- {type: {type: string, format: ssn}, value: "111-11-1111", expect: ok}
- {type: {type: string, format: ssn}, value: "111111111", expect: 422, says: 'must be of type ssn: "111111111"'}
- {type: {type: string, format: hexcolor}, value: "#fff", expect: ok}
- {type: {type: string, format: hexcolor}, value: A0b1c2, expect: ok}
- {type: {type: string, format: hexcolor}, value: "#ffff", expect: 422, says: 'must be of type hexcolor: "#ffff"'}
- {type: {type: string, format: rgbcolor}, value: "rgb(0, 10,255)", expect: ok}
- {type: {type: string, format: rgbcolor}, value: "rgb(0,0,256)", expect: 422, says: 'must be of type rgbcolor: "rgb(0,0,256)"'}
- {type: {type: string, format: rgbcolor}, value: "rgb(00,0,0)", expect: 422, says: 'must be of type rgbcolor: "rgb(00,0,0)"'}
- {type: {type: string, format: byte}, value: "YQ==", expect: ok}
- {type: {type: string, format: byte}, value: YQ, expect: 422, says: 'must be of type byte: "YQ"'}
- {type: {type: string, format: byte}, value: "", expect: 422, says: 'must be of type byte: ""'}
- {type: {type: string, format: byte}, value: a-b_, expect: 422, says: 'must be of type byte: "a-b_"'}
- {type: {type: string, format: password}, value: anything, expect: ok}
- {type: {type: string, format: date}, value: "2024-02-29", expect: ok}
- {type: {type: string, format: date}, value: "2023-02-29", expect: 422, says: 'must be of type date: "2023-02-29"'}
- {type: {type: string, format: date}, value: "2024-2-9", expect: 422, says: 'must be of type date: "2024-2-9"'}
- {type: {type: string, format: date-time}, value: "2024-02-29T01:02:03Z", expect: ok}
- {type: {type: string, format: date-time}, value: "2024-02-29t01:02:03.5+01:00", expect: ok}
- {type: {type: string, format: date-time}, value: "2024-02-29T01:02:03", expect: 422, says: 'must be of type date-time: "2024-02-29T01:02:03"'}
- {type: {type: string, format: date-time}, value: "2024-02-29T24:00:00Z", expect: 422, says: 'must be of type date-time: "2024-02-29T24:00:00Z"'}
- {type: {type: string, format: datetime}, value: "2024-02-29T01:02:03Z", expect: ok}
- {type: {type: string, format: datetime}, value: x, expect: 422, says: 'must be of type datetime: "x"'}
- {type: {type: string, format: duration}, value: "1h30m", expect: ok}
- {type: {type: string, format: duration}, value: "3 days", expect: ok}
- {type: {type: string, format: duration}, value: "1", expect: 422, says: 'must be of type duration: "1"'}
- {type: {type: string, format: duration}, value: soon, expect: 422, says: 'must be of type duration: "soon"'}
- {type: {type: string, format: k8s-short-name}, value: a-b, expect: ok}
- {type: {type: string, format: k8s-short-name}, value: a.b, expect: ok}
- {type: {type: string, format: k8s-long-name}, value: a.b-c, expect: ok}
- {type: {type: string, format: k8s-long-name}, value: A, expect: ok}
- {type: {type: string, format: colour}, value: x, expect: ok}

# A format changes what a wrong type is called.
- {type: {type: string, format: date}, value: 1, expect: 422, says: 'must be of type date: "int64"'}
- {type: {type: string, format: date}, value: 1.5, expect: 422, says: 'must be of type date: "float64"'}
- {type: {type: string, format: date}, value: true, expect: 422, says: 'must be of type date: ""'}
- {type: {type: string, format: date}, value: {}, expect: 422, says: 'must be of type date: ""'}
- {type: {type: string, format: date}, value: [], expect: ok}
- {type: {type: string, format: k8s-short-name}, value: 1, expect: 422, says: 'must be of type string: "integer"'}
- {type: {type: string, format: password}, value: 1, expect: 422, says: 'must be of type password: "int64"'}
- {type: {type: integer, format: date}, value: x, expect: 422, says: 'must be of type integer: "string"'}
- {type: {type: integer, format: date}, value: 1, expect: ok}
- {type: {x-kubernetes-int-or-string: true, format: date}, value: x, expect: 422, says: 'must be of type date: "x"'}
- {type: {x-kubernetes-int-or-string: true, format: date}, value: 1, expect: ok}
