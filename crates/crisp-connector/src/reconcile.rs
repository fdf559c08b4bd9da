//! One pass over one object, of any kind.
//!
//! A pass reads before it writes, records in the status whatever a write would leave behind before
//! sending it, and never waits for Google. So it can be cut short anywhere, and simply run again.

mod apply;
mod claim;
mod connection;
mod delete;
mod object;
mod pace;
mod password;
mod references;
mod stop;
mod write;

use std::sync::Arc;
use std::time::{Duration, Instant};

use kube::api::DynamicObject;
use kube::{Api, ResourceExt};

pub(crate) use self::object::FINALIZER;
use self::pace::{Pace, Retry};
use self::stop::Stop;
use self::write::Sent;
use crate::adapter::{IsClaimed, Remote};
use crate::cluster::{RequestError, ask};
use crate::identity::Identity;
use crate::kinds;
use crate::manager::Manager;
use crate::manager::cache::{Key, NAMESPACE};
use crate::model::Kind;
use crate::model::annotations::{Annotations, PROJECT_ID};
use crate::observation::Observation;
use crate::options::{Options, UserProject};
use crate::status::{Reason, Status};

/// What one pass leaves for the next. Losing it costs a request or a wait, and nothing else.
#[derive(Default)]
pub(crate) struct Memory {
    /// The uid and the generation that it is about.
    subject: (String, Option<i64>),
    pace: Pace,
    /// The write whose operation is pending.
    sent: Option<Sent>,
    /// How many writes in a row found the resource changed since it was read.
    conflicts: u32,
    /// How many updates in a row Google accepted, and did not make.
    ignored_updates: u32,
    /// Why the last operation failed, until a write succeeds.
    failed_operation: Option<String>,
    /// Whether the identity was pinned for a creation, and Google has turned away each attempt.
    is_pin_unused: bool,
    /// When it began to wait for an older object to claim the resource.
    deferring_since: Option<Instant>,
    /// The controller whose absence has been reported.
    reported_controller: Option<String>,
}

struct Pass<'a> {
    manager: &'a Arc<Manager>,
    kind: &'static Kind,
    key: &'a Key,
    annotations: &'a Annotations,
    options: &'a Options,
    project: &'a str,
    is_claimed: &'a IsClaimed<'a>,
    api: Api<DynamicObject>,
    object: DynamicObject,
    /// As it will be stored.
    status: Status,
    memory: &'a mut Memory,
    /// The last write that this pass saw succeed.
    confirmed: Option<Sent>,
}

/// Runs a pass. Returns what to remember, and when the next one is due if nothing changes.
pub(crate) async fn reconcile(
    manager: Arc<Manager>,
    key: Key,
    mut memory: Box<Memory>,
) -> (Option<Box<Memory>>, Option<Duration>) {
    let began = Instant::now();
    manager.cache.lock().forget_dependencies(&key);
    let (outcome, delay) = match attempt(&manager, &key, &mut memory).await {
        Ok(Some(end)) => end,
        Ok(None) => return (None, None),
        Err(error) if stop::is_stale(&error) => ("Retried", memory.pace.delay(Retry::Poll, None)),
        Err(error) => {
            tracing::warn!("{key}: {error}");
            ("APIServerFailed", memory.pace.delay(Retry::Backoff, None))
        }
    };
    let took = began.elapsed();
    tracing::debug!(outcome, ?took, next = ?delay, "{key}");
    (manager.observer)(Observation::Pass { kind: key.names.kind, outcome, took });
    (Some(memory), delay)
}

/// `None` if the object is gone, or so new that its watch event is still to come.
async fn attempt(
    manager: &Arc<Manager>,
    key: &Key,
    memory: &mut Memory,
) -> Result<Option<(&'static str, Option<Duration>)>, RequestError> {
    let api = Api::namespaced_with(manager.client.clone(), &key.namespace, &key.names.resource());
    let object: Option<DynamicObject> = ask(api.get_opt(&key.name)).await?;
    let (Some(kind), Some(object)) = (kinds::find(key.names), object) else { return Ok(None) };
    let (uid, status) = (object.uid().unwrap_or_default(), Status::of(&object.data));
    if !manager.cache.lock().hold(key, &uid, status.external_ref.as_deref()) {
        return Ok(None);
    }
    if memory.subject.0 != uid {
        *memory = Memory::default();
    } else if memory.subject.1 != object.metadata.generation {
        (memory.pace, memory.ignored_updates, memory.failed_operation) = Default::default();
    }
    memory.subject = (uid, object.metadata.generation);

    let annotations = object.annotations().clone();
    let project = match annotations.get(PROJECT_ID) {
        Some(project) => project.clone(),
        None => namespace_project(manager, &key.namespace, status.external_ref.is_some()).await?,
    };
    let mut configuration = manager.cache.lock().configuration(&key.namespace);
    if object.metadata.deletion_timestamp.is_some() {
        configuration = configuration.for_deletion();
    }
    let (options, refusal) = match Options::resolve(key.names, &annotations, &configuration) {
        Ok(_) if manager.scope.is_none() && configuration.lacks_context() => {
            (Options::default(), Some(Stop::unmanaged(&status)))
        }
        Ok(options) => (options, None),
        Err(message) => (Options::default(), Some(Stop::blocked(Reason::InvalidSpec, message))),
    };
    let is_claimed = |identity: &Identity, digest: &str| {
        manager.cache.lock().is_claimed(key, &identity.to_string(), digest)
    };
    let mut pass = Pass {
        manager,
        kind,
        key,
        annotations: &annotations,
        options: &options,
        project: &project,
        is_claimed: &is_claimed,
        api,
        object,
        status,
        memory,
        confirmed: None,
    };
    let stop = match refusal {
        Some(stop) => stop,
        None => pass.run().await.unwrap_or_else(|stop| stop),
    };
    pass.finish(stop).await.map(Some)
}

/// The cache may lag behind a new namespace, so it does not decide where a resource is created.
async fn namespace_project(
    manager: &Manager,
    namespace: &str,
    is_pinned: bool,
) -> Result<String, RequestError> {
    let annotated = if is_pinned {
        manager.cache.lock().project(namespace)
    } else {
        let api = Api::<DynamicObject>::all_with(manager.client.clone(), &NAMESPACE.resource());
        ask(api.get(namespace)).await?.annotations().get(PROJECT_ID).cloned()
    };
    Ok(annotated.unwrap_or_else(|| namespace.to_owned()))
}

impl Pass<'_> {
    async fn run(&mut self) -> Result<Stop, Stop> {
        if self.options.is_paused {
            if self.is_deleting() && self.has_finalizer() {
                self.set_ready(Reason::Deleting, "waiting, because actuationMode is Paused");
                self.save_status().await?;
            }
            Ok(Stop::Silent { outcome: "Paused" })
        } else if self.is_deleting() {
            self.delete().await.map(|()| Stop::Silent { outcome: "Deleted" })
        } else {
            self.apply().await.map(|()| Stop::up_to_date())
        }
    }

    async fn finish(
        mut self,
        stop: Stop,
    ) -> Result<(&'static str, Option<Duration>), RequestError> {
        let (outcome, retry) = match stop {
            Stop::Silent { outcome } => return Ok((outcome, None)),
            Stop::ApiServer(error) => {
                // What was learned from Google is still worth keeping.
                let _ = self.save_status().await;
                return Err(error);
            }
            Stop::Report { reason, message, retry } => {
                self.set_ready(reason, &message);
                (reason.name(), retry)
            }
        };
        self.save_status().await?;
        Ok((outcome, self.memory.pace.delay(retry, self.options.interval)))
    }

    fn is_deleting(&self) -> bool {
        self.object.metadata.deletion_timestamp.is_some()
    }

    fn remote<'b>(&'b self, identity: &'b Identity) -> Remote<'b> {
        let project = Some(identity.project()).filter(|it| !it.is_empty()).unwrap_or(self.project);
        let user_project = match &self.options.user_project {
            UserProject::None => None,
            UserProject::OfResource => Some(project),
            UserProject::Named(project) => Some(project.as_str()),
        };
        Remote {
            google: self.manager.google.billing(user_project, project),
            identity,
            annotations: self.annotations,
            observed: &self.status.observed,
            may_be_appearing: self.status.pending_creation,
            is_claimed: self.is_claimed,
        }
    }
}
