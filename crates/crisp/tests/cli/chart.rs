//! The Helm chart, and the manifests that are made from it.

use crisp_testbed::ControlPlane;

use crate::support::installed::Installed;
use crate::support::{Desk, TICKETS, names};

#[test]
fn the_charts_account_and_arguments_are_enough_to_serve() {
    let Some(cluster) = ControlPlane::start() else { return };
    let Some(crisp) = Installed::new(&cluster, &["tls.generate=true"]) else { return };
    let desk = Desk::new();
    crisp.store_dsn("desk", &desk.database.dsn());
    let pod = crisp.start_with(&[&format!("--projection-dir={}", desk.folder().display())], &[]);
    assert_eq!(names(&pod.direct.with_token(&cluster.token("admin")).get(TICKETS)), ["t-1", "t-2"]);
    assert!(pod.delete().success());
}
