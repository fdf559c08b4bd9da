//! Tells the metrics how each declared projection stands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crisp_cluster::{Bar, Report, Standing};
use crisp_observe::{ProjectionState, ProjectionStatus, Telemetry};
use crisp_projection::GroupVersion;
use crisp_store::State;
use tokio::sync::watch;

pub(super) async fn follow(
    telemetry: Arc<Telemetry>,
    mut reports: watch::Receiver<Arc<Report>>,
    mut unrouted: watch::Receiver<BTreeSet<GroupVersion>>,
) {
    let mut known: BTreeMap<String, ProjectionStatus> = BTreeMap::new();
    loop {
        let (report, routeless) =
            (reports.borrow_and_update().clone(), unrouted.borrow_and_update().clone());
        // The name of such an object stands for the file's projection.
        let standings =
            report.projections.iter().filter(|it| it.bar != Some(Bar::NameReservedByFile));
        // While an edit loads, the last state stands.
        let statuses =
            standings.filter_map(|it| status(it, &routeless).or_else(|| known.remove(&it.name)));
        known = statuses.map(|status| (status.name.clone(), status)).collect();
        telemetry.set_projections(known.values().cloned().collect());
        tokio::select! {
            Ok(()) = reports.changed() => {}
            Ok(()) = unrouted.changed() => {}
            else => return,
        }
    }
}

fn status(standing: &Standing, unrouted: &BTreeSet<GroupVersion>) -> Option<ProjectionStatus> {
    let state = match standing.outcome.as_ref()?.state {
        State::Failed => ProjectionState::Failed,
        _ if !standing.group_versions.is_disjoint(unrouted) => ProjectionState::Unrouted,
        State::ServingPrevious => ProjectionState::Stale,
        State::Serving => ProjectionState::Serving,
    };
    Some(ProjectionStatus {
        name: standing.name.clone(),
        resource: standing.resource.clone(),
        state,
    })
}
