//! Fair queueing, as the chart turns it on.

mod classification;
mod flood;
mod levels;

use crisp_testbed::{Client, ControlPlane, Database, Postgres};

use crate::support::installed::{Installed, Pod};
use crate::support::{Desk, user_who_may};

const GROUP: &str = "desk.example.com";

/// An installation that serves `fair_queueing/tickets.yaml`.
struct Scene<'a> {
    crisp: Installed<'a>,
    pod: Pod,
    database: Database,
}

impl Scene<'_> {
    /// A new user who may read tickets.
    fn reader(&self) -> String {
        user_who_may(self.crisp.cluster, &["get", "list", "watch"], GROUP, &[])
    }

    /// Goes past the API server, whose own queues would hide ours.
    fn direct(&self, user: &str) -> Client {
        self.pod.direct.with_token(&self.crisp.cluster.token(user))
    }
}

#[test]
fn requests_are_queued_by_the_clusters_flow_schemas() {
    let (Some(cluster), Some(postgres)) = (ControlPlane::start(), Postgres::shared()) else {
        return;
    };
    let Some(crisp) = Installed::new(&cluster, &["crisp.priorityAndFairness=true"]) else { return };
    let database = postgres.database();
    database.execute(include_str!("fair_queueing/tickets.sql"));
    crisp.store_dsn("desk", &database.dsn());
    crisp.apply(include_str!("fair_queueing/tickets.yaml"));
    let scene = Scene { pod: crisp.start(), crisp, database };
    scene.crisp.wait_until_served(&format!("{GROUP}/v1"), "tickets");
    scene.crisp.wait_until_served(&format!("{GROUP}/v1"), "notes");

    classification::headers_are_the_api_servers(&scene);
    levels::a_full_level_rejects_or_queues(&scene);
    flood::another_user_succeeds_on_the_flooded_projection(&scene);
    flood::another_user_succeeds_on_a_flooded_pool(&scene);
    flood::without_fair_queueing_that_user_is_shed(scene);
}

#[test]
fn fair_queueing_needs_a_cluster() {
    let refusal = Desk::new().serve().arg("--enable-priority-and-fairness").refused();
    assert!(refusal.contains("needs a cluster"), "{refusal}");
}
