//! Deleting the resource, or letting it go, before the object goes.

use kube::ResourceExt;

use super::write::Sent;
use super::{Pass, Stop};
use crate::google::GoogleError;
use crate::identity::Identity;
use crate::model::annotations::{self, DELETION_POLICY};
use crate::model::misplaced_policies;
use crate::status::Reason;

enum Fate {
    Gone,
    /// Why it is not ours to delete.
    Kept(String),
}

impl Pass<'_> {
    /// It goes by `status.externalRef` alone, so no dependency holds it up, and no fault in the spec
    /// but one that may be meant to keep the resource.
    pub(super) async fn delete(&mut self) -> Result<(), Stop> {
        if self.has_finalizer() && self.status.external_ref.is_some() {
            if self.abandons()? {
                self.release_generated_password().await?;
                tracing::info!("{}: abandoned", self.key);
            } else {
                self.delete_if_ours().await?;
            }
        }
        Ok(self.remove_finalizers().await?)
    }

    /// A policy that cannot be read may have been meant to keep the resource.
    fn abandons(&self) -> Result<bool, Stop> {
        let annotation = self.annotations.get(DELETION_POLICY).map(String::as_str);
        if annotation == Some("abandon") || self.spec()["deletionPolicy"] == "ABANDON" {
            return Ok(true);
        }
        let policies = [annotations::path(DELETION_POLICY), "spec.deletionPolicy".to_owned()];
        let problems = self.kind.problems(self.annotations, self.spec());
        if let Some(problem) = problems.iter().find(|problem| policies.contains(&problem.path)) {
            return Err(Stop::blocked(Reason::DeleteFailed, problem.to_string()));
        }
        let misplaced =
            misplaced_policies(self.annotations, self.object.labels(), self.spec(), &problems);
        match misplaced.first() {
            Some(problem) => Err(Stop::blocked(Reason::DeleteFailed, problem.to_string())),
            None => Ok(false),
        }
    }

    async fn delete_if_ours(&mut self) -> Result<(), Stop> {
        let identity = self.pinned().ok_or_else(|| {
            let message = format!(
                "status.externalRef names no resource of this kind; set the annotation \
                 {DELETION_POLICY}=abandon, and delete the resource by hand"
            );
            Stop::blocked(Reason::DeleteFailed, message)
        })?;
        if self.give_way(&identity).is_ok() {
            match self.delete_resource(&identity).await? {
                Fate::Gone => tracing::info!("{}: deleted {identity}", self.key),
                Fate::Kept(cause) => {
                    self.warn("ResourceKept", &format!("{cause}, so it stays")).await
                }
            }
        }
        Ok(())
    }

    async fn delete_resource(&mut self, identity: &Identity) -> Result<Fate, Stop> {
        let is_deletion = matches!(self.memory.sent, Some(Sent::Deletion | Sent::Unprotection));
        match self.follow_operation(identity).await {
            Ok(()) if matches!(self.confirmed, Some(Sent::Deletion)) => return Ok(Fate::Gone),
            Ok(()) => {}
            // A creation or an update that failed does not matter any more.
            Err(GoogleError::OperationFailed { .. }) if !is_deletion => {}
            // Permissions can go with the resource. The deletion finds out whether it is gone.
            Err(error) if error.code() == Some(403) => self.forget_operation(),
            Err(error) => return Err(self.write_failed(error, None)),
        }
        self.announce("deleting the resource").await?;
        if !matches!(self.confirmed, Some(Sent::Unprotection)) {
            let answer =
                self.kind.adapter.prepare_deletion(&self.remote(identity), self.spec()).await;
            if let Some(written) = answer.map_err(|error| self.stopped_by(error))? {
                self.memory.sent = Some(Sent::Unprotection);
                self.accept(written)?;
            }
        }
        match self.kind.adapter.delete(&self.remote(identity)).await {
            Ok(written) => {
                self.memory.sent = Some(Sent::Deletion);
                self.accept(written).map(|_| Fate::Gone)
            }
            Err(error) if error.is_not_found() => Ok(Fate::Gone),
            Err(GoogleError::Foreign(cause)) => Ok(Fate::Kept(cause)),
            Err(error) => Err(self.stopped_by(error)),
        }
    }
}
