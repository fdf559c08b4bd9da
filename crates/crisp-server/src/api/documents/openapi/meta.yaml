# The types and parameters that every Kubernetes API shares. Names and shapes are Kubernetes' own.
# A $ref names another type in this file.

header:
  apiVersion: &apiVersion
    type: string
    description: The group and version whose schema this object follows.
  kind: &kind
    type: string
    description: The type of this object, in CamelCase.
  metadata:
    $ref: ObjectMeta
    description: The name, labels and bookkeeping that every object has.

list:
  type: object
  required: [items]
  properties:
    apiVersion: *apiVersion
    kind: *kind
    metadata: {$ref: ListMeta, description: The list's version and where its next page begins.}
    items: {type: array, description: The objects on this page.}

types:
  ObjectMeta:
    type: object
    description: The name, labels and bookkeeping that every object has.
    properties:
      name: {type: string, description: Identifies the object within its namespace. It cannot be changed.}
      generateName: {type: string, description: A prefix from which the server makes up a name if none is given.}
      namespace: {type: string, description: Where the object lives. Empty for a cluster-scoped kind.}
      selfLink: {type: string, description: No longer filled in.}
      uid: {type: string, description: Tells this object from others that have had its name. Set by the server.}
      resourceVersion:
        type: string
        description: Changes whenever the object does. Send it back with a write to have a stale one refused.
      generation: {type: integer, format: int64, description: Counts changes to the desired state. Set by the server.}
      creationTimestamp: {$ref: Time, description: When the object was created. Set by the server.}
      deletionTimestamp: {$ref: Time, description: Present while a deletion waits for finalizers. Set by the server.}
      deletionGracePeriodSeconds: {type: integer, format: int64, description: How long a pending deletion was given.}
      labels:
        type: object
        description: Short keys and values by which objects can be selected.
        additionalProperties: &text {type: string, default: ""}
      annotations:
        type: object
        description: Keys and values of any size for tools to keep. They cannot be selected by.
        additionalProperties: *text
      ownerReferences:
        type: array
        description: The objects that own this one. The garbage collector deletes it once all of them are gone.
        items: {$ref: OwnerReference, default: {}}
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [uid]
        x-kubernetes-patch-strategy: merge
        x-kubernetes-patch-merge-key: uid
      finalizers:
        type: array
        description: Work to be done before the object may go. A deletion waits until this is empty.
        items: *text
        x-kubernetes-list-type: set
        x-kubernetes-patch-strategy: merge
      managedFields:
        type: array
        description: Which client last set which fields, for server-side apply.
        items: {$ref: ManagedFieldsEntry, default: {}}
        x-kubernetes-list-type: atomic

  OwnerReference:
    type: object
    description: Points to an owner, which is cluster-scoped or in the same namespace.
    required: [apiVersion, kind, name, uid]
    x-kubernetes-map-type: atomic
    properties:
      apiVersion: {type: string, default: "", description: The owner's group and version.}
      kind: {type: string, default: "", description: The owner's kind.}
      name: {type: string, default: "", description: The owner's name.}
      uid: {type: string, default: "", description: The owner's uid.}
      controller: {type: boolean, description: Whether this is the one owner that manages the object.}
      blockOwnerDeletion: {type: boolean, description: Whether a foreground deletion of the owner waits for this object.}

  ManagedFieldsEntry:
    type: object
    description: The fields that one client has set.
    properties:
      manager: {type: string, description: The name that the client gave.}
      operation: {type: string, description: Apply or Update.}
      apiVersion: {type: string, description: The version in which the fields are spelled.}
      time: {$ref: Time, description: When the client last changed any of them.}
      fieldsType: {type: string, description: Always FieldsV1.}
      fieldsV1: {$ref: FieldsV1, description: The fields.}
      subresource: {type: string, description: "The subresource that was written to, if any."}

  FieldsV1: {type: object, description: "A set of fields, as a tree with one key for each step of a path."}
  Time: {type: string, format: date-time, description: "An instant, as RFC 3339 spells it."}
  Patch: {type: object, description: "A change to an object, in the format that Content-Type names."}

  ListMeta:
    type: object
    description: What a list says beside its objects.
    properties:
      resourceVersion: {type: string, description: The point from which a watch carries on after this list.}
      continue: {type: string, description: "If there is another page, the token that fetches it."}
      remainingItemCount: {type: integer, format: int64, description: "About how many objects later pages hold, if known."}
      selfLink: {type: string, description: No longer filled in.}

  DeleteOptions:
    type: object
    description: How to delete.
    x-kubernetes-group-version-kind: [{group: "", version: v1, kind: DeleteOptions}]
    properties:
      apiVersion: *apiVersion
      kind: *kind
      preconditions: {$ref: Preconditions, description: "What must be true of the object, or the answer is 409."}
      dryRun:
        type: array
        description: With the value All, the request is checked and nothing is deleted.
        items: *text
        x-kubernetes-list-type: atomic
      gracePeriodSeconds: {type: integer, format: int64, description: &grace No effect on this kind of resource.}
      ignoreStoreReadErrorWithClusterBreakingPotential: &unsafeDeletion {type: boolean, description: *grace}
      orphanDependents: &orphanDependents {type: boolean, description: The older way to say propagationPolicy=Orphan.}
      propagationPolicy: &propagationPolicy
        type: string
        description: What becomes of the objects that this one owns. Background, Foreground or Orphan.

  Preconditions:
    type: object
    description: What must be true of an object for it to be deleted.
    properties:
      uid: {type: string, description: The uid that it must have.}
      resourceVersion: {type: string, description: The version that it must have.}

  Status:
    type: object
    description: The outcome of a request that has no object to return.
    x-kubernetes-group-version-kind: [{group: "", version: v1, kind: Status}]
    properties:
      apiVersion: *apiVersion
      kind: *kind
      metadata: {$ref: ListMeta, default: {}, description: Usually empty.}
      status: {type: string, description: Success or Failure.}
      code: {type: integer, format: int32, description: The HTTP status code.}
      reason: {type: string, description: "The cause of a failure, as one word for programs."}
      message: {type: string, description: "The cause of a failure, for people."}
      details: {$ref: StatusDetails, description: What the outcome is about., x-kubernetes-list-type: atomic}

  StatusDetails:
    type: object
    description: What an outcome is about.
    properties:
      group: {type: string, description: The object's API group.}
      kind: {type: string, description: The object's kind or resource.}
      name: {type: string, description: The object's name.}
      uid: {type: string, description: The object's uid.}
      retryAfterSeconds: {type: integer, format: int32, description: How long to wait before trying again.}
      causes:
        type: array
        description: Each fault that was found.
        items: {$ref: StatusCause, default: {}}
        x-kubernetes-list-type: atomic

  StatusCause:
    type: object
    description: One fault in a request.
    properties:
      field: {type: string, description: The path of the field at fault.}
      reason: {type: string, description: "The fault, as one word for programs."}
      message: {type: string, description: "The fault, for people."}

scale:
  Scale:
    type: object
    description: How many of something are wanted, and how many there are.
    x-kubernetes-group-version-kind: [{group: autoscaling, version: v1, kind: Scale}]
    properties:
      apiVersion: *apiVersion
      kind: *kind
      metadata: {$ref: ObjectMeta, default: {}, description: That of the object being scaled.}
      spec: {$ref: ScaleSpec, default: {}, description: What is wanted.}
      status: {$ref: ScaleStatus, default: {}, description: What there is.}

  ScaleSpec:
    type: object
    description: What is wanted.
    properties:
      replicas: {type: integer, format: int32, default: 0, description: How many are wanted.}

  ScaleStatus:
    type: object
    description: What there is.
    required: [replicas]
    properties:
      replicas: {type: integer, format: int32, default: 0, description: How many there are.}
      selector: {type: string, description: A label selector for what is being counted.}

parameters:
  name: {type: string, description: The name of the object.}
  namespace: {type: string, description: The namespace to act in.}
  pretty: {type: string, description: No effect. Answers are never indented.}
  allowWatchBookmarks: {type: boolean, description: Lets a watch send BOOKMARK events from which it can be resumed.}
  continue: {type: string, description: The token from the previous page.}
  fieldSelector: {type: string, description: Keeps only the objects whose selectable fields match.}
  labelSelector: {type: string, description: Keeps only the objects whose labels match.}
  limit: {type: integer, description: The most objects on one page. A resource that cannot page returns all.}
  resourceVersion: {type: string, description: "Where a watch begins, or how old a read may be."}
  resourceVersionMatch: {type: string, description: How resourceVersion is meant. NotOlderThan or Exact.}
  sendInitialEvents: {type: boolean, description: Begins a watch with an event for each object and then a bookmark.}
  timeoutSeconds: {type: integer, description: When to end a watch.}
  watch: {type: boolean, description: Streams changes instead of listing.}
  dryRun: {type: string, description: "With the value All, the request is checked and nothing is written."}
  fieldManager: {type: string, description: The name under which the client's changes are recorded.}
  fieldValidation: {type: string, description: "What to do about unknown and repeated fields: Ignore, Warn or Strict."}
  force: {type: boolean, description: Lets an apply patch take fields from other managers.}
  gracePeriodSeconds: {type: integer, description: *grace}
  ignoreStoreReadErrorWithClusterBreakingPotential: *unsafeDeletion
  orphanDependents: *orphanDependents
  propagationPolicy: *propagationPolicy
