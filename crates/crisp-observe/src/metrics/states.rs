//! The series of how the declared projections stand.

use prometheus::Result;

use super::set::Set;

/// How one declared projection stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProjectionStatus {
    pub name: String,
    /// `plural.group`, or empty if the declaration could not be read.
    pub resource: String,
    pub state: ProjectionState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProjectionState {
    Serving,
    Failed,
    /// Its last good configuration is served.
    Stale,
    /// It is served, but the cluster does not send its requests here.
    Unrouted,
}

impl ProjectionState {
    const ALL: [(Self, &str); 4] = [
        (Self::Serving, "serving"),
        (Self::Failed, "failed"),
        (Self::Stale, "stale"),
        (Self::Unrouted, "unrouted"),
    ];
}

pub(super) fn of(statuses: &[ProjectionStatus]) -> Result<Set> {
    let mut set = Set::default();
    let totals = set.gauges("kube_crisp_projections", "Declared projections.", &["state"])?;
    let each = set.gauges(
        "kube_crisp_projection_state",
        "1 for the state that the projection is in.",
        &["projection", "resource", "state"],
    )?;
    for (state, label) in ProjectionState::ALL {
        let total = totals.with_label_values(&[label]);
        for ProjectionStatus { name, resource, state: own } in statuses {
            each.with_label_values(&[name, resource, label]).set((*own == state).into());
            total.add((*own == state).into());
        }
    }
    Ok(set)
}
