//! Bringing the resource to what the object asks for.

use kube::ResourceExt;
use serde_json::{Value, json};

use super::pace::Retry;
use super::password::Password;
use super::{Pass, Stop};
use crate::adapter::{Naming, Written};
use crate::core_kinds::unavailable;
use crate::google::{GoogleError, text_of};
use crate::identity::Identity;
use crate::mapper::{Desired, unset_fields, wire};
use crate::model::Fault;
use crate::model::annotations::{PROJECT_ID, project_complaint};
use crate::status::Reason;

/// More than any resource needs in a row.
const MOST_WRITES: usize = 8;

/// A resource that is as its object asks.
struct Settled {
    identity: Identity,
    live: Value,
    password: Option<Password>,
}

impl Pass<'_> {
    pub(super) async fn apply(&mut self) -> Result<(), Stop> {
        self.validate()?;
        self.report_controller().await;
        self.withdraw_permission().await?;
        let spec = self.resolved_spec().await.inspect_err(|stop| {
            // The resource may have gone with the one that it needs.
            if matches!(stop, Stop::Report { reason: Reason::DependencyNotFound, .. }) {
                self.status.applied_digest = None;
            }
        })?;
        let options = self.options;
        let desired = Desired::new(self.kind, &spec, self.object.labels(), &options.unmanaged);
        let name = Some(text_of(&spec, "resourceID")).filter(|name| !name.is_empty());
        let asked = self.kind.adapter.identity(&Naming {
            project: self.project,
            name: name.unwrap_or(&self.key.name),
            spec: &spec,
            body: &desired.body(),
        });
        let identity = self.identity(&asked)?;

        // With drift correction off, not even a restart may undo what someone did in Google.
        let digest = options.interval.is_none().then(|| match options.merges_state {
            true => crate::mapper::digest(&[&desired.digest(), "merged"]),
            false => desired.digest(),
        });
        if digest.is_some() && digest == self.status.applied_digest && !self.lacks_merged_state() {
            let password = self.password(&desired, true).await?;
            if !password.as_ref().is_some_and(|password| self.is_unsent(password)) {
                self.add_finalizer().await?;
                return self.publish_connection(&identity, password.as_ref()).await;
            }
        }

        let Settled { identity, live, password } = self.settle(identity, &asked, &desired).await?;
        (self.memory.conflicts, self.memory.ignored_updates) = (0, 0);
        self.memory.failed_operation = None;
        self.status.applied_fields = desired.applied_fields();
        self.status.observed = wire::decode_object(self.kind.status, &live);
        self.kind.adapter.observe(&live, &mut self.status.observed);
        if options.merges_state {
            self.merge_state(&desired, &identity, &live).await?;
        }
        self.status.applied_digest = digest;
        self.publish_connection(&identity, password.as_ref()).await
    }

    fn validate(&self) -> Result<(), Stop> {
        let problems = self.kind.problems(self.annotations, self.spec());
        if problems.is_empty() {
            let Some(complaint) = project_complaint(self.project) else { return Ok(()) };
            let message = format!("the namespace's annotation {PROJECT_ID} {complaint}");
            return Err(Stop::blocked(Reason::InvalidSpec, message));
        }
        let is_unsupported = problems.iter().any(|problem| problem.fault == Fault::Unsupported);
        let reason = if is_unsupported { Reason::UnsupportedField } else { Reason::InvalidSpec };
        Err(Stop::blocked(
            reason,
            Vec::from_iter(problems.iter().map(ToString::to_string)).join(". "),
        ))
    }

    async fn report_controller(&mut self) {
        let asked = &self.options.unavailable_controller;
        if self.memory.reported_controller != *asked {
            self.memory.reported_controller.clone_from(asked);
            if let Some(asked) = asked {
                let message = format!("the object or its context {}", unavailable(asked));
                self.warn("ControllerUnavailable", &message).await;
            }
        }
    }

    /// Reads and writes until nothing is left to write, or Google needs time.
    async fn settle(
        &mut self,
        mut identity: Identity,
        asked: &Identity,
        desired: &Desired<'_>,
    ) -> Result<Settled, Stop> {
        match self.follow_operation(&identity).await {
            Err(failure @ GoogleError::OperationFailed { .. }) => {
                let password =
                    self.password(desired, !self.status.pending_creation).await.ok().flatten();
                return Err(self.write_failed(failure, password.as_ref()));
            }
            other => other.map_err(|error| self.stopped_by(error))?,
        }
        let mut live = self.read(&identity).await?;
        // What Google named is gone, and its replacement will get another name.
        if live.is_none() && identity != *asked {
            identity = asked.clone();
            self.give_way(&identity)?;
            live = self.read(&identity).await?;
        }
        let password = self.password(desired, live.is_some()).await?;
        for _ in 0..MOST_WRITES {
            let written = if let Some(mut live) = live {
                self.kind.adapter.inspect(&mut live).map_err(|error| self.stopped_by(error))?;
                if let Some(field) = self.kind.adapter.assigned_name() {
                    identity = identity.with_name(text_of(&live, field));
                }
                match self.mend(&identity, desired, &live, password.as_ref()).await? {
                    Some(written) => written,
                    None => return Ok(Settled { identity, live, password }),
                }
            } else {
                self.create(&identity, desired, password.as_ref()).await?
            };
            live = match self.accept(written)? {
                Written::Resource(resource) => Some(resource),
                _ => self.read(&identity).await?,
            };
        }
        Err(Stop::failed(Reason::UpdateFailed, "the resource keeps changing"))
    }

    async fn read(&self, identity: &Identity) -> Result<Option<Value>, Stop> {
        self.kind.adapter.read(&self.remote(identity)).await.map_err(|it| self.stopped_by(it))
    }

    fn lacks_merged_state(&self) -> bool {
        self.options.merges_state && text_of(self.spec(), "resourceID").is_empty()
    }

    async fn merge_state(
        &mut self,
        desired: &Desired<'_>,
        identity: &Identity,
        live: &Value,
    ) -> Result<(), Stop> {
        let mut additions = unset_fields(desired, live);
        if self.lacks_merged_state() {
            additions.insert("resourceID".to_owned(), identity.name().into());
        }
        if additions.is_empty() {
            return Ok(());
        }
        self.patch(json!({"spec": additions})).await?;
        // The new generation wakes it.
        Err(self.waiting("filling the spec from the resource", Retry::Poll))
    }
}
