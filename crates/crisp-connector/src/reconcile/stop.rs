//! How a pass ends.

use super::Pass;
use super::pace::Retry;
use super::password::Password;
use crate::cluster::RequestError;
use crate::google::GoogleError;
use crate::status::{Reason, Status, UNMANAGED};

pub(super) enum Stop {
    /// With this `Ready` condition.
    Report {
        reason: Reason,
        message: String,
        retry: Retry,
    },
    /// With the status left as it is, until something changes.
    Silent {
        outcome: &'static str,
    },
    ApiServer(RequestError),
}

impl Stop {
    /// Something must change first, and that change will wake the object.
    pub(super) fn blocked(reason: Reason, message: impl Into<String>) -> Self {
        Self::Report { reason, message: message.into(), retry: Retry::Interval }
    }

    pub(super) fn failed(reason: Reason, message: impl Into<String>) -> Self {
        Self::Report { reason, message: message.into(), retry: Retry::Backoff }
    }

    /// A request about another object failed, which the status should show unless it was a race.
    pub(super) fn refused(reason: Reason, attempt: &str, error: RequestError) -> Self {
        match error.code {
            Some(400..429) if !is_stale(&error) => {
                Self::failed(reason, format!("cannot {attempt}: {error}"))
            }
            _ => Self::ApiServer(error),
        }
    }

    pub(super) fn up_to_date() -> Self {
        Self::blocked(Reason::UpToDate, "The resource is up to date")
    }

    /// The operator may have said it already.
    pub(super) fn unmanaged(status: &Status) -> Self {
        if status.has_reason(Reason::Unmanaged) {
            return Self::Silent { outcome: Reason::Unmanaged.name() };
        }
        Self::blocked(Reason::Unmanaged, UNMANAGED)
    }

    /// The object changed under the pass.
    pub(super) fn stale() -> Self {
        Self::ApiServer(RequestError { code: Some(409), message: "the object changed".to_owned() })
    }
}

pub(super) fn is_stale(error: &RequestError) -> bool {
    error.code == Some(409)
}

impl From<RequestError> for Stop {
    fn from(error: RequestError) -> Self {
        Self::ApiServer(error)
    }
}

impl Pass<'_> {
    /// The reasons for work that is under way, and for its failure.
    pub(super) fn reasons(&self) -> (Reason, Reason) {
        if self.is_deleting() {
            (Reason::Deleting, Reason::DeleteFailed)
        } else {
            (Reason::Updating, Reason::UpdateFailed)
        }
    }

    /// An operation that keeps failing may run for minutes each time, so its failure stays in view.
    pub(super) fn waiting(&self, message: &str, retry: Retry) -> Stop {
        let message = match &self.memory.failed_operation {
            Some(failure) => format!("{message}; before that, {failure}"),
            None => message.to_owned(),
        };
        Stop::Report { reason: self.reasons().0, message, retry }
    }

    /// For the failure of a write that may have held `password`.
    pub(super) fn write_failed(&mut self, error: GoogleError, password: Option<&Password>) -> Stop {
        let error = match password {
            Some(password) => password.keep_out_of(error),
            None => error,
        };
        if matches!(error, GoogleError::OperationFailed { .. }) {
            self.memory.failed_operation = Some(error.to_string());
        }
        self.stopped_by(error)
    }

    pub(super) fn stopped_by(&self, error: GoogleError) -> Stop {
        match error {
            GoogleError::Busy(message) => self.waiting(message, Retry::Poll),
            GoogleError::Unfinished(message) => self.waiting(message, Retry::Now),
            failure => Stop::failed(self.reasons().1, failure.to_string()),
        }
    }
}
