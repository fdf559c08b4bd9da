---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configconnectors.core.cnrm.cloud.google.com
spec:
  group: core.cnrm.cloud.google.com
  names:
    kind: ConfigConnector
    plural: configconnectors
    singular: configconnector
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.healthy
      name: Healthy
      type: boolean
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              actuationMode:
                description: One of Reconciling, Paused.
                type: string
              credentialSecretName:
                type: string
              googleServiceAccount:
                type: string
              mode:
                description: One of namespaced, cluster.
                type: string
              stateIntoSpec:
                description: One of Absent, Merge.
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              errors:
                items:
                  type: string
                type: array
              healthy:
                type: boolean
              observedGeneration:
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configconnectorcontexts.core.cnrm.cloud.google.com
spec:
  group: core.cnrm.cloud.google.com
  names:
    kind: ConfigConnectorContext
    plural: configconnectorcontexts
    singular: configconnectorcontext
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.healthy
      name: Healthy
      type: boolean
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              actuationMode:
                description: One of Reconciling, Paused.
                type: string
              billingProject:
                type: string
              experiments:
                properties:
                  controllerOverrides:
                    additionalProperties:
                      type: string
                    type: object
                type: object
                x-kubernetes-preserve-unknown-fields: true
              googleServiceAccount:
                description: Required.
                type: string
              requestProjectPolicy:
                description: One of SERVICE_ACCOUNT_PROJECT, RESOURCE_PROJECT, BILLING_PROJECT.
                type: string
              stateIntoSpec:
                description: One of Absent, Merge.
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              errors:
                items:
                  type: string
                type: array
              healthy:
                type: boolean
              observedGeneration:
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    build.kubecrisp.io/readiness: "{\"condition\":{\"status\":\"True\",\"type\":\"Ready\"}}"
  name: sqlinstances.sql.cnrm.cloud.google.com
spec:
  group: sql.cnrm.cloud.google.com
  names:
    categories:
    - gcp
    kind: SQLInstance
    plural: sqlinstances
    shortNames:
    - gcpsqlinstance
    - gcpsqlinstances
    singular: sqlinstance
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              databaseVersion:
                type: string
              encryptionKMSCryptoKeyRef:
                description: "Immutable. The name of a KMSCryptoKey, or external: projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/NAME."
                properties:
                  external:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              instanceType:
                type: string
              maintenanceVersion:
                type: string
              masterInstanceRef:
                description: "Immutable. The name of a SQLInstance, or external: the instance's name, or PROJECT:NAME."
                properties:
                  external:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              region:
                description: Immutable.
                type: string
              resourceID:
                description: Immutable.
                type: string
              rootPassword:
                properties:
                  value:
                    type: string
                  valueFrom:
                    properties:
                      secretKeyRef:
                        description: Required.
                        properties:
                          key:
                            description: Required.
                            type: string
                          name:
                            description: Required.
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              settings:
                description: Required.
                properties:
                  activationPolicy:
                    description: Defaults to ALWAYS.
                    type: string
                  availabilityType:
                    description: Defaults to ZONAL.
                    type: string
                  backupConfiguration:
                    properties:
                      backupRetentionSettings:
                        properties:
                          retainedBackups:
                            type: integer
                          retentionUnit:
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      binaryLogEnabled:
                        type: boolean
                      enabled:
                        type: boolean
                      location:
                        type: string
                      pointInTimeRecoveryEnabled:
                        type: boolean
                      startTime:
                        type: string
                      transactionLogRetentionDays:
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  collation:
                    description: Immutable.
                    type: string
                  connectorEnforcement:
                    description: Defaults to NOT_REQUIRED.
                    type: string
                  dataCacheConfig:
                    properties:
                      dataCacheEnabled:
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  databaseFlags:
                    items:
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  deletionProtectionEnabled:
                    type: boolean
                  denyMaintenancePeriod:
                    properties:
                      endDate:
                        type: string
                      startDate:
                        type: string
                      time:
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  diskAutoresize:
                    description: Defaults to true.
                    type: boolean
                  diskAutoresizeLimit:
                    description: Defaults to 0.
                    type: integer
                  diskSize:
                    type: integer
                  diskType:
                    description: Immutable. Defaults to PD_SSD.
                    type: string
                  edition:
                    description: Defaults to ENTERPRISE.
                    type: string
                  insightsConfig:
                    properties:
                      queryInsightsEnabled:
                        type: boolean
                      queryPlansPerMinute:
                        type: integer
                      queryStringLength:
                        type: integer
                      recordApplicationTags:
                        type: boolean
                      recordClientAddress:
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  ipConfiguration:
                    properties:
                      allocatedIpRange:
                        type: string
                      authorizedNetworks:
                        items:
                          properties:
                            expirationTime:
                              type: string
                            name:
                              type: string
                            value:
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      enablePrivatePathForGoogleCloudServices:
                        type: boolean
                      ipv4Enabled:
                        description: Defaults to true.
                        type: boolean
                      privateNetworkRef:
                        description: "The name of a ComputeNetwork, or external: projects/PROJECT/global/networks/NAME."
                        properties:
                          external:
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      requireSsl:
                        type: boolean
                      sslMode:
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  locationPreference:
                    properties:
                      secondaryZone:
                        description: Defaults to no_secondary_zone.
                        type: string
                      zone:
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  maintenanceWindow:
                    properties:
                      day:
                        type: integer
                      hour:
                        type: integer
                      updateTrack:
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  pricingPlan:
                    description: Defaults to PER_USE.
                    type: string
                  tier:
                    description: Required.
                    type: string
                  timeZone:
                    description: Immutable.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              appliedDigest:
                type: string
              appliedFields:
                items:
                  type: string
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              connectionName:
                type: string
              connectionSecret:
                type: string
              deletionProtectionEnabled:
                type: boolean
              externalRef:
                type: string
              firstIpAddress:
                type: string
              instanceType:
                type: string
              ipAddress:
                items:
                  properties:
                    ipAddress:
                      type: string
                    type:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              observedGeneration:
                type: integer
              passwordDigest:
                type: string
              pendingCreation:
                type: boolean
              pendingFields:
                items:
                  type: string
                type: array
              pendingOperation:
                type: string
              privateIpAddress:
                type: string
              publicIpAddress:
                type: string
              selfLink:
                type: string
              serverCaCert:
                properties:
                  cert:
                    type: string
                  commonName:
                    type: string
                  createTime:
                    type: string
                  expirationTime:
                    type: string
                  sha1Fingerprint:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              serviceAccountEmailAddress:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    build.kubecrisp.io/readiness: "{\"condition\":{\"status\":\"True\",\"type\":\"Ready\"}}"
  name: sqldatabases.sql.cnrm.cloud.google.com
spec:
  group: sql.cnrm.cloud.google.com
  names:
    categories:
    - gcp
    kind: SQLDatabase
    plural: sqldatabases
    shortNames:
    - gcpsqldatabase
    - gcpsqldatabases
    singular: sqldatabase
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              charset:
                type: string
              collation:
                type: string
              deletionPolicy:
                description: One of DELETE, ABANDON.
                type: string
              instanceRef:
                description: "Required. Immutable. The name of a SQLInstance, or external: the instance's name, or PROJECT:NAME."
                properties:
                  external:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              resourceID:
                description: Immutable.
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              appliedDigest:
                type: string
              appliedFields:
                items:
                  type: string
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              connectionSecret:
                type: string
              externalRef:
                type: string
              observedGeneration:
                type: integer
              passwordDigest:
                type: string
              pendingCreation:
                type: boolean
              pendingFields:
                items:
                  type: string
                type: array
              pendingOperation:
                type: string
              selfLink:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    build.kubecrisp.io/readiness: "{\"condition\":{\"status\":\"True\",\"type\":\"Ready\"}}"
  name: sqlusers.sql.cnrm.cloud.google.com
spec:
  group: sql.cnrm.cloud.google.com
  names:
    categories:
    - gcp
    kind: SQLUser
    plural: sqlusers
    shortNames:
    - gcpsqluser
    - gcpsqlusers
    singular: sqluser
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              host:
                description: Immutable.
                type: string
              instanceRef:
                description: "Required. Immutable. The name of a SQLInstance, or external: the instance's name, or PROJECT:NAME."
                properties:
                  external:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              password:
                properties:
                  value:
                    type: string
                  valueFrom:
                    properties:
                      secretKeyRef:
                        description: Required.
                        properties:
                          key:
                            description: Required.
                            type: string
                          name:
                            description: Required.
                            type: string
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              passwordPolicy:
                properties:
                  allowedFailedAttempts:
                    type: integer
                  enableFailedAttemptsCheck:
                    type: boolean
                  enablePasswordVerification:
                    type: boolean
                  passwordExpirationDuration:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              resourceID:
                description: Immutable.
                type: string
              type:
                description: >-
                  Immutable. One of BUILT_IN, CLOUD_IAM_USER, CLOUD_IAM_SERVICE_ACCOUNT. Defaults
                  to BUILT_IN.
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              appliedDigest:
                type: string
              appliedFields:
                items:
                  type: string
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              connectionSecret:
                type: string
              externalRef:
                type: string
              observedGeneration:
                type: integer
              passwordDigest:
                type: string
              pendingCreation:
                type: boolean
              pendingFields:
                items:
                  type: string
                type: array
              pendingOperation:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    build.kubecrisp.io/readiness: "{\"condition\":{\"status\":\"True\",\"type\":\"Ready\"}}"
  name: storagebuckets.storage.cnrm.cloud.google.com
spec:
  group: storage.cnrm.cloud.google.com
  names:
    categories:
    - gcp
    kind: StorageBucket
    plural: storagebuckets
    shortNames:
    - gcpstoragebucket
    - gcpstoragebuckets
    singular: storagebucket
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              autoclass:
                properties:
                  enabled:
                    type: boolean
                  terminalStorageClass:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              cors:
                items:
                  properties:
                    maxAgeSeconds:
                      type: integer
                    method:
                      items:
                        type: string
                      type: array
                    origin:
                      items:
                        type: string
                      type: array
                    responseHeader:
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              defaultEventBasedHold:
                type: boolean
              encryption:
                properties:
                  kmsKeyRef:
                    description: "The name of a KMSCryptoKey, or external: projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/NAME."
                    properties:
                      external:
                        type: string
                      name:
                        type: string
                      namespace:
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              lifecycleRule:
                items:
                  properties:
                    action:
                      properties:
                        storageClass:
                          type: string
                        type:
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    condition:
                      properties:
                        age:
                          type: integer
                        createdBefore:
                          type: string
                        daysSinceNoncurrentTime:
                          type: integer
                        matchesPrefix:
                          items:
                            type: string
                          type: array
                        matchesStorageClass:
                          items:
                            type: string
                          type: array
                        matchesSuffix:
                          items:
                            type: string
                          type: array
                        numNewerVersions:
                          type: integer
                        withState:
                          description: One of LIVE, ARCHIVED, ANY.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              location:
                description: Immutable. Defaults to US.
                type: string
              publicAccessPrevention:
                description: Defaults to inherited.
                type: string
              requesterPays:
                type: boolean
              resourceID:
                description: Immutable.
                type: string
              retentionPolicy:
                properties:
                  retentionPeriod:
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
              softDeletePolicy:
                properties:
                  retentionDurationSeconds:
                    description: Defaults to 604800.
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
              storageClass:
                description: Defaults to STANDARD.
                type: string
              uniformBucketLevelAccess:
                type: boolean
              versioning:
                properties:
                  enabled:
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              appliedDigest:
                type: string
              appliedFields:
                items:
                  type: string
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              connectionSecret:
                type: string
              externalRef:
                type: string
              observedGeneration:
                type: integer
              observedState:
                properties:
                  softDeletePolicy:
                    properties:
                      effectiveTime:
                        type: string
                      retentionDurationSeconds:
                        type: integer
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  storageClass:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              passwordDigest:
                type: string
              pendingCreation:
                type: boolean
              pendingFields:
                items:
                  type: string
                type: array
              pendingOperation:
                type: string
              selfLink:
                type: string
              url:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    build.kubecrisp.io/readiness: "{\"condition\":{\"status\":\"True\",\"type\":\"Ready\"}}"
  name: storagenotifications.storage.cnrm.cloud.google.com
spec:
  group: storage.cnrm.cloud.google.com
  names:
    categories:
    - gcp
    kind: StorageNotification
    plural: storagenotifications
    shortNames:
    - gcpstoragenotification
    - gcpstoragenotifications
    singular: storagenotification
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              bucketRef:
                description: "Required. Immutable. The name of a StorageBucket, or external: the bucket's name."
                properties:
                  external:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              customAttributes:
                additionalProperties:
                  type: string
                description: Immutable.
                type: object
              eventTypes:
                description: Immutable.
                items:
                  type: string
                type: array
              objectNamePrefix:
                description: Immutable.
                type: string
              payloadFormat:
                description: Required. Immutable. One of JSON_API_V1, NONE.
                type: string
              resourceID:
                description: Immutable.
                type: string
              topicRef:
                description: "Required. Immutable. The name of a PubSubTopic, or external: projects/PROJECT/topics/NAME."
                properties:
                  external:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              appliedDigest:
                type: string
              appliedFields:
                items:
                  type: string
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              connectionSecret:
                type: string
              contentDigest:
                type: string
              externalRef:
                type: string
              notificationId:
                type: string
              observedGeneration:
                type: integer
              passwordDigest:
                type: string
              pendingCreation:
                type: boolean
              pendingFields:
                items:
                  type: string
                type: array
              pendingOperation:
                type: string
              selfLink:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    build.kubecrisp.io/readiness: "{\"condition\":{\"status\":\"True\",\"type\":\"Ready\"}}"
  name: pubsubtopics.pubsub.cnrm.cloud.google.com
spec:
  group: pubsub.cnrm.cloud.google.com
  names:
    categories:
    - gcp
    kind: PubSubTopic
    plural: pubsubtopics
    shortNames:
    - gcppubsubtopic
    - gcppubsubtopics
    singular: pubsubtopic
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              kmsKeyRef:
                description: "The name of a KMSCryptoKey, or external: projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/NAME."
                properties:
                  external:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              messageRetentionDuration:
                type: string
              messageStoragePolicy:
                properties:
                  allowedPersistenceRegions:
                    items:
                      type: string
                    type: array
                  enforceInTransit:
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
              resourceID:
                description: Immutable.
                type: string
              schemaSettings:
                properties:
                  encoding:
                    type: string
                  schemaRef:
                    description: "The name of a PubSubSchema, or external: projects/PROJECT/schemas/NAME."
                    properties:
                      external:
                        type: string
                      name:
                        type: string
                      namespace:
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              appliedDigest:
                type: string
              appliedFields:
                items:
                  type: string
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              connectionSecret:
                type: string
              externalRef:
                type: string
              observedGeneration:
                type: integer
              passwordDigest:
                type: string
              pendingCreation:
                type: boolean
              pendingFields:
                items:
                  type: string
                type: array
              pendingOperation:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    build.kubecrisp.io/readiness: "{\"condition\":{\"status\":\"True\",\"type\":\"Ready\"}}"
  name: pubsubsubscriptions.pubsub.cnrm.cloud.google.com
spec:
  group: pubsub.cnrm.cloud.google.com
  names:
    categories:
    - gcp
    kind: PubSubSubscription
    plural: pubsubsubscriptions
    shortNames:
    - gcppubsubsubscription
    - gcppubsubsubscriptions
    singular: pubsubsubscription
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              ackDeadlineSeconds:
                description: Defaults to 10.
                type: integer
              deadLetterPolicy:
                properties:
                  deadLetterTopicRef:
                    description: "The name of a PubSubTopic, or external: projects/PROJECT/topics/NAME."
                    properties:
                      external:
                        type: string
                      name:
                        type: string
                      namespace:
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  maxDeliveryAttempts:
                    description: Defaults to 5.
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
              enableExactlyOnceDelivery:
                type: boolean
              enableMessageOrdering:
                description: Immutable.
                type: boolean
              expirationPolicy:
                properties:
                  ttl:
                    description: Defaults to 2678400s.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              filter:
                description: Immutable.
                type: string
              messageRetentionDuration:
                description: Defaults to 604800s.
                type: string
              pushConfig:
                properties:
                  attributes:
                    additionalProperties:
                      type: string
                    type: object
                  noWrapper:
                    properties:
                      writeMetadata:
                        type: boolean
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  oidcToken:
                    properties:
                      audience:
                        type: string
                      serviceAccountEmail:
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  pushEndpoint:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              resourceID:
                description: Immutable.
                type: string
              retainAckedMessages:
                type: boolean
              retryPolicy:
                properties:
                  maximumBackoff:
                    description: Defaults to 600s.
                    type: string
                  minimumBackoff:
                    description: Defaults to 10s.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              topicRef:
                description: "Required. Immutable. The name of a PubSubTopic, or external: projects/PROJECT/topics/NAME."
                properties:
                  external:
                    type: string
                  name:
                    type: string
                  namespace:
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            properties:
              appliedDigest:
                type: string
              appliedFields:
                items:
                  type: string
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              connectionSecret:
                type: string
              externalRef:
                type: string
              observedGeneration:
                type: integer
              passwordDigest:
                type: string
              pendingCreation:
                type: boolean
              pendingFields:
                items:
                  type: string
                type: array
              pendingOperation:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
