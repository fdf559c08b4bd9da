# Made from charts/crisp by scripts/generate-manifests. Do not edit.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "kube-crisp-apiserver"
  namespace: "kube-crisp"
  labels:
    app.kubernetes.io/component: apiserver
    app.kubernetes.io/instance: crisp
    app.kubernetes.io/name: crisp
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: "crisp"
      app.kubernetes.io/instance: "crisp"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: apiserver
        app.kubernetes.io/instance: crisp
        app.kubernetes.io/name: crisp
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: "kube-crisp-apiserver"
      terminationGracePeriodSeconds: 60
      enableServiceLinks: false
      automountServiceAccountToken: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "crisp"
              app.kubernetes.io/instance: "crisp"
      containers:
        - name: crisp
          image: "crisp:0.1.0"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 128Mi
          args:
            - serve
            - --secure-port=10250
            - --cert-dir=/tmp/certs
            - --v=2
            - --watch-projections=true
            - --require-all-projections=false
            - --datasource-namespaces=kube-crisp
            - --require-datasource-optin=true
            - --max-open-conns-per-datasource=10
            - --manage-apiservices=true
            - --apiservice-service-name=kube-crisp-apiserver
            - --apiservice-service-namespace=kube-crisp
            - --apiservice-service-port=443
            - --enable-leader-election=true
            - --enable-admission=false
            - --enable-priority-and-fairness=false
            - --profiling=false
            - --shutdown-delay-duration=15s
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: https
              containerPort: 10250
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /livez}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          volumeMounts:
            - {name: crisp-tmp, mountPath: /tmp}
      volumes:
        - name: crisp-tmp
          emptyDir: {}
