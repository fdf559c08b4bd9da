# Every way to get a finding near a Secret's value.
{apiVersion: v1, kind: Secret, metadata: {name: Bad_Name}, stringData: {a: hunter2}}
---
{apiVersion: v1, kind: Secret, metadata: {name: types}, data: {a: hunter2!}, stringData: {pin: 271828}}
---
{apiVersion: v1, kind: Secret, metadata: {name: shape}, stringData: hunter2}
---
{apiVersion: v1, kind: Secret, metadata: {name: twice}, stringData: {a: hunter2, a: hunter3}}
---
{apiVersion: v1, kind: Secret, metadata: {name: no-space}, stringData: {password:hunter2}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tag}, stringData: {a: !!int hunter2}}
---
apiVersion: v1
kind: Secret
stringData:
  a: *hunter2
---
apiVersion: v1
kind: Secret
stringData:
  a: !hunter2!x
---
apiVersion: v1
kind: Secret
stringData:
  a: hunter2: b
---
password: hunter2
---
apiVersion: v1
kind: Pod
metadata: {name: user}
spec: {containers: [{name: a, env: [{name: A, valueFrom: {secretKeyRef: {name: no-space, key: password}}}]}]}
---
{apiVersion: build.kubecrisp.io/v1alpha1, kind: ManagedSecret, metadata: {name: m}, spec: {stringData: {pin: 271828}, data: hunter2}}
---
{apiVersion: v1, kind: Secret, metadata: {name: comma}, stringData: {password: a,hunter2}}
---
apiVersion: v1
kind: Pod
metadata: {name: comma}
spec: {containers: [{name: a, env: [{name: A, valueFrom: {secretKeyRef: {name: comma, key: user}}}]}]}
---
{apiVersion: build.kubecrisp.io/v1alpha1, kind: ManagedSecret, metadata: {name: comma2}, spec: {stringData: {password: a,hunter2}, keys: [password]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: top}, password:hunter2}
---
{apiVersion: v1, kind: Secret, metadata: {name: twice}, stringData: {a: x,hunter2, b: y,hunter2}}
---
{apiVersion: v1, kind: Secret, metadata: {name: in-key}, data: {"pw=hunter2": "%%"}}
