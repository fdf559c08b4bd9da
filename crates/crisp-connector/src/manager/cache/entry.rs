//! What is kept of one object of our own kinds.

use std::hash::{DefaultHasher, Hash, Hasher};

use kube::ResourceExt;
use kube::api::DynamicObject;

use crate::reconcile::FINALIZER;
use crate::status::{CONTENT_DIGEST, Reason, Status};

pub(super) struct Entry {
    pub(super) uid: Box<str>,
    /// In seconds.
    pub(super) created: i64,
    /// The first resource version that was seen, which orders objects of the same second.
    pub(super) arrival: u64,
    /// A hash of all that a pass acts on, so that our own writes wake nothing.
    pub(super) inputs: u64,
    pub(super) has_finalizer: bool,
    pub(super) is_ready: bool,
    /// Its `status.externalRef`.
    pub(super) claim: Option<String>,
    pub(super) content_digest: Option<Box<str>>,
    /// Whether `claim` comes from this manager's passes, which are ahead of the watch.
    pub(super) is_claim_local: bool,
    /// The name that its resource would have, unless it is stopped by a fault of its own.
    pub(super) wanted_name: Option<String>,
}

impl Entry {
    pub(super) fn of(object: &DynamicObject) -> Self {
        let (metadata, status) = (&object.metadata, Status::of(&object.data));
        let is_deleting = metadata.deletion_timestamp.is_some();
        let mut inputs = DefaultHasher::new();
        (metadata.generation, &metadata.labels, &metadata.annotations, is_deleting)
            .hash(&mut inputs);
        let is_current = status.observed_generation == metadata.generation;
        let waits = [
            Reason::Updating,
            Reason::DependencyNotFound,
            Reason::DependencyNotReady,
            Reason::ManagementConflict,
        ];
        let may_claim = !is_current || waits.into_iter().any(|reason| status.has_reason(reason));
        let resource_id =
            crate::core_kinds::setting(&object.data["spec"], "resourceID").map(str::to_owned);
        Self {
            uid: object.uid().unwrap_or_default().into(),
            created: metadata.creation_timestamp.as_ref().map_or(0, |time| time.0.as_second()),
            arrival: object.resource_version().and_then(|it| it.parse().ok()).unwrap_or_default(),
            inputs: inputs.finish(),
            has_finalizer: object.finalizers().iter().any(|name| name == FINALIZER),
            is_ready: is_current && !is_deleting && status.has_reason(Reason::UpToDate),
            wanted_name: (may_claim && !is_deleting && status.external_ref.is_none())
                .then(|| resource_id.unwrap_or_else(|| object.name_any())),
            content_digest: object.data["status"][CONTENT_DIGEST].as_str().map(Box::from),
            claim: status.external_ref,
            is_claim_local: false,
        }
    }

    /// Takes over from the entry of the same name. Returns whether a pass is due.
    pub(super) fn succeed(&mut self, old: Self) -> bool {
        if old.uid != self.uid {
            return true;
        }
        self.arrival = old.arrival;
        if old.is_claim_local {
            (self.claim, self.is_claim_local) = (old.claim, true);
        }
        old.inputs != self.inputs || old.has_finalizer && !self.has_finalizer
    }
}
