//! One write to Google: what is recorded before it, and what is learned from it.

use serde_json::Value;

use super::claim::DELETION_WARNING;
use super::pace::Retry;
use super::password::{GENERATED, Password};
use super::{Pass, Stop};
use crate::adapter::{Answer, Update, Written};
use crate::google::GoogleError;
use crate::identity::Identity;
use crate::mapper::{Change, Desired, changed, path};
use crate::status::Reason;

/// After this many, a conflict is no race, and is reported as a failure.
const MOST_CONFLICTS: u32 = 3;
/// After this many, an update that Google ignores waits for the next look for drift.
const MOST_IGNORED_UPDATES: u32 = 3;
const UNDER_WAY: &str = "waiting for an operation";

pub(super) enum Sent {
    Creation {
        password_digest: Option<String>,
    },
    /// `new_fields` are those that it added to `status.appliedFields`.
    Update {
        changes: Vec<Change>,
        new_fields: Vec<String>,
        password_digest: Option<String>,
    },
    Unprotection,
    Deletion,
}

impl Pass<'_> {
    pub(super) async fn create(
        &mut self,
        identity: &Identity,
        desired: &Desired<'_>,
        password: Option<&Password>,
    ) -> Result<Written, Stop> {
        if self.kind.adapter.assigned_name().is_some() && !self.is_provisional(identity) {
            let message = format!(
                "{identity} does not exist, and spec.resourceID can only adopt; remove it to create one"
            );
            return Err(Stop::failed(Reason::UpdateFailed, message));
        }
        if self.confirmed.is_some() {
            let message = format!("Google reported success, but {identity} does not exist");
            return Err(Stop::failed(Reason::UpdateFailed, message));
        }
        let is_first = self.status.external_ref.is_none() || self.memory.is_pin_unused;
        self.claim(identity).await?;
        self.memory.is_pin_unused = is_first;
        let was_pending = std::mem::replace(&mut self.status.pending_creation, true);
        self.status.password_digest = None;
        self.status.observed.clear();
        self.status.applied_fields = desired.applied_fields();
        let body = self.with_password(desired.body(), password);
        let password_digest =
            password.filter(|it| !it.is_creation_only).map(|it| it.digest.clone());
        if password.is_some_and(|it| !it.is_kept_current) {
            // No later write will tell what Google has, should this one's answer be lost.
            self.status.password_digest.clone_from(&password_digest);
        }
        self.announce("creating the resource").await?;
        if !is_first && !was_pending {
            let message =
                "the resource has gone from Google; a new one is made, with none of its data";
            self.warn("Recreating", message).await;
        }

        let answer = self.kind.adapter.create(&self.remote(identity), body).await;
        self.memory.is_pin_unused = false;
        match &answer {
            Err(error) if is_first && error.had_no_effect() => self.turned_away(identity, error),
            // No earlier request got through, so someone else has made it.
            Err(error) if !was_pending && error.code() == Some(409) => self.forget_creation(),
            _ => {}
        }
        self.note(answer, Sent::Creation { password_digest }, password)
    }

    /// A resource that was never made must not bind its object, or be deleted with it. The pin
    /// stays while it only keeps the object's place in a queue.
    fn turned_away(&mut self, identity: &Identity, error: &GoogleError) {
        let must_wait = matches!(error, GoogleError::Busy(_)) || error.code() == Some(429);
        if must_wait || self.manager.cache.lock().is_awaited(self.key, identity.name()) {
            self.memory.is_pin_unused = true;
        } else {
            self.unpin();
        }
    }

    /// Sends the next write that `live` needs, if there is one.
    pub(super) async fn mend(
        &mut self,
        identity: &Identity,
        desired: &Desired<'_>,
        live: &Value,
        password: Option<&Password>,
    ) -> Result<Option<Written>, Stop> {
        let adapter = self.kind.adapter;
        let is_pin_unused = std::mem::take(&mut self.memory.is_pin_unused);
        if is_pin_unused {
            self.forget_creation();
        }
        let mut changes = desired.changes(live, &self.status.applied_fields);
        if self.status.pending_creation {
            self.claim(identity).await?;
            match adapter.finish_creation(&self.remote(identity), live).await {
                Ok(None) => self.status.pending_creation = false,
                // The change may be what makes it possible, as when a stopped instance is started.
                Err(error) if error.code() == Some(400) && !changes.is_empty() => {}
                other => return other.map_err(|error| self.stopped_by(error)),
            }
        }
        // Before the claim, so that an adoption that is refused leaves nothing to delete.
        if let Err(refusal) = refuse_immutable(&changes, live) {
            if is_pin_unused {
                self.unpin();
            }
            return Err(refusal);
        }
        let is_adoption = is_pin_unused || self.status.external_ref.is_none();
        self.claim(identity).await?;
        if is_adoption {
            self.inform("Adopted", &format!("{identity} existed already")).await;
        }
        let password = password.filter(|password| self.is_unsent(password));
        if changes.is_empty() && password.is_none() {
            return Ok(None);
        }
        adapter.next_step(&mut changes);
        self.refuse_repeat(&changes)?;
        let wanted = self.with_password(changed(live.clone(), &changes), password);
        let mut paths = Vec::from_iter(changes.iter().map(|change| change.path.as_str()));
        paths.extend(password.map(|_| "the password"));
        // Before the write, since Google may take one whose answer is never seen.
        let fields = changes.iter().filter_map(Change::applied_field).cloned();
        let new_fields =
            Vec::from_iter(fields.filter(|it| self.status.applied_fields.insert(it.clone())));
        let announced = self.announce(&format!("updating {}", paths.join(", "))).await;
        announced.inspect_err(|_| self.take_back(&new_fields))?;

        let set_fields = &desired.applied_fields();
        let update = Update { live, wanted, changes: &changes, set_fields };
        let answer = adapter.update(&self.remote(identity), update).await;
        if answer.as_ref().is_err_and(GoogleError::had_no_effect) {
            self.take_back(&new_fields);
        }
        let password_digest = password.map(|password| password.digest.clone());
        self.note(answer, Sent::Update { changes, new_fields, password_digest }, password).map(Some)
    }

    /// Undoing an edit that Google refused must not reset what it had.
    fn take_back(&mut self, fields: &[String]) {
        self.status.applied_fields.retain(|field| !fields.contains(field));
    }

    pub(super) fn is_unsent(&self, password: &Password) -> bool {
        password.is_kept_current && self.status.password_digest.as_ref() != Some(&password.digest)
    }

    /// From here until the write is confirmed, Google may have the old password or the new.
    fn with_password(&mut self, mut body: Value, password: Option<&Password>) -> Value {
        if let Some(password) = password {
            path::set(&mut body, password.field, password.text.as_str().into());
            self.status.password_digest =
                password.digest.starts_with(GENERATED).then(|| GENERATED.to_owned());
        }
        body
    }

    /// Stores the status ahead of a write. A failure stays in view until Google takes the retry.
    pub(super) async fn announce(&mut self, message: &str) -> Result<(), Stop> {
        let (under_way, failed) = self.reasons();
        let is_retry = self.status.observed_generation == self.object.metadata.generation
            && (self.status.has_reason(failed) || self.status.has_reason(under_way));
        if !is_retry {
            self.set_ready(under_way, message);
        }
        self.status.applied_digest = None;
        self.checkpoint().await
    }

    fn note(
        &mut self,
        answer: Answer<Written>,
        sent: Sent,
        password: Option<&Password>,
    ) -> Result<Written, Stop> {
        let error = match answer {
            Ok(written) => {
                self.memory.sent = Some(sent);
                return Ok(written);
            }
            Err(error) => error,
        };
        let is_race =
            matches!((&sent, error.code()), (Sent::Creation { .. }, Some(409)) | (_, Some(412)));
        if is_race && self.memory.conflicts < MOST_CONFLICTS {
            self.memory.conflicts += 1;
            return Err(self.waiting("the resource changed; reading it again", Retry::Poll));
        }
        Err(self.write_failed(error, password))
    }

    /// Passes on a write that is done, and stops for one that is not.
    pub(super) fn accept(&mut self, written: Written) -> Result<Written, Stop> {
        if let Written::Operation(name) = written {
            self.status.pending_operation = Some(name);
            if let Some(Sent::Update { new_fields, .. }) = &self.memory.sent {
                self.status.pending_fields.clone_from(new_fields);
            }
            self.memory.pace.restart_polls();
            return Err(self.waiting(UNDER_WAY, Retry::Poll));
        }
        self.confirm();
        Ok(written)
    }

    /// Succeeds once no operation is pending.
    pub(super) async fn follow_operation(&mut self, identity: &Identity) -> Answer<()> {
        let Some(operation) = self.status.pending_operation.clone() else {
            self.memory.sent = None;
            return Ok(());
        };
        let end = match self.kind.adapter.is_done(&self.remote(identity), &operation).await {
            Ok(false) => return Err(GoogleError::Busy(UNDER_WAY)),
            Ok(true) => {
                self.confirm();
                Ok(())
            }
            // Google forgets old operations. The resource shows what came of this one.
            Err(error) if error.is_not_found() => Ok(()),
            Err(failure @ GoogleError::OperationFailed { .. }) => {
                self.take_back(&self.status.pending_fields.clone());
                Err(failure)
            }
            Err(error) => return Err(error),
        };
        self.forget_operation();
        self.memory.sent = None;
        end
    }

    pub(super) fn forget_operation(&mut self) {
        self.status.pending_operation = None;
        self.status.pending_fields.clear();
    }

    fn confirm(&mut self) {
        (self.memory.conflicts, self.memory.failed_operation) = (0, None);
        self.confirmed = self.memory.sent.take();
        let (changes, digest) = match &self.confirmed {
            Some(Sent::Creation { password_digest }) => (&[][..], password_digest),
            Some(Sent::Update { changes, password_digest, .. }) => (&changes[..], password_digest),
            _ => return,
        };
        if digest.is_some() {
            self.status.password_digest.clone_from(digest);
        }
        changes.iter().for_each(|change| change.record_reset(&mut self.status.applied_fields));
    }

    /// A write that Google takes and ignores would otherwise be sent for ever, unnoticed.
    fn refuse_repeat(&mut self, changes: &[Change]) -> Result<(), Stop> {
        let Some(Sent::Update { changes: made, .. }) = &self.confirmed else { return Ok(()) };
        let was_made =
            |it: &&Change| made.iter().any(|made| made.path == it.path && made.value == it.value);
        let ignored = Vec::from_iter(changes.iter().filter(was_made).map(|it| it.path.as_str()));
        if ignored.is_empty() {
            return Ok(());
        }
        let message = format!(
            "Google accepted the update, but still has another value for {}",
            ignored.join(", ")
        );
        self.memory.ignored_updates += 1;
        let is_lasting = self.memory.ignored_updates >= MOST_IGNORED_UPDATES;
        let retry = if is_lasting { Retry::Interval } else { Retry::Backoff };
        Err(Stop::Report { reason: Reason::UpdateFailed, message, retry })
    }
}

fn refuse_immutable(changes: &[Change], live: &Value) -> Result<(), Stop> {
    let describe = |change: &Change| match path::get(live, &change.rest) {
        Value::Null => format!("{} (not set in Google)", change.path),
        value => format!("{} ({value} in Google)", change.path),
    };
    let fields = Vec::from_iter(changes.iter().filter(|it| it.field.is_immutable).map(describe));
    if fields.is_empty() {
        return Ok(());
    }
    let message = format!(
        "{} cannot change, and nothing is recreated; use Google's value, or make another object \
         with another name in Google. {DELETION_WARNING}",
        fields.join(", ")
    );
    Err(Stop::blocked(Reason::ImmutableField, message))
}
