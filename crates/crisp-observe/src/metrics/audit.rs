//! The API server's series about its audit events.

use prometheus::{IntCounter, IntCounterVec, Result};

use super::set::Set;

#[derive(Clone)]
pub(crate) struct AuditSeries {
    pub events: IntCounter,
    pub errors: IntCounterVec,
    pub rejected: IntCounter,
}

impl AuditSeries {
    pub(super) fn new(set: &mut Set) -> Result<Self> {
        Ok(Self {
            events: set.counter("apiserver_audit_event_total", "Audit events made.")?,
            errors: set.counters(
                "apiserver_audit_error_total",
                "Audit events that a backend lost.",
                &["plugin"],
            )?,
            rejected: set.counter(
                "apiserver_audit_requests_rejected_total",
                "Requests refused because their audit event was lost.",
            )?,
        })
    }
}
