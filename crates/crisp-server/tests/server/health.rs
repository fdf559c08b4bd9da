use std::sync::Arc;

use crisp_server::Health;

use crate::support::{Fixture, WHOAMI};

fn get(server: &Fixture, path: &str) -> (u16, String) {
    let answer = server.anonymous().get(path);
    (answer.status, answer.text())
}

#[test]
fn before_the_first_sync_the_server_is_alive_but_serves_nothing() {
    let server = Fixture::with(|config| config.health = Arc::new(Health::new(false)));
    for path in ["/healthz", "/livez", "/readyz/ping", "/readyz?exclude=projections-synced"] {
        assert_eq!(get(&server, path), (200, "ok".to_owned()), "{path}");
    }
    let report = "[+]ping ok\n[-]projections-synced failed: reason withheld\n[+]shutdown ok\nreadyz check failed\n";
    assert_eq!(get(&server, "/readyz"), (500, report.to_owned()));
    let early = server.admin().get(WHOAMI);
    assert_eq!((early.status, early.header("retry-after")), (503, Some("1")));

    server.health.projections_synced(false);
    let report = "[+]ping ok\n[+]projections-synced ok\n[+]shutdown ok\nreadyz check passed\n";
    assert_eq!(get(&server, "/readyz?verbose"), (200, report.to_owned()));
    assert_eq!(get(&server, "/readyz/projections-degraded").0, 404);
    assert_eq!(get(&server, "/readyzz").0, 401);
}

#[test]
fn a_failed_projection_fails_readiness_only_when_all_are_required() {
    let server = Fixture::with(|config| config.health = Arc::new(Health::new(true)));
    let codes =
        || ["/readyz", "/readyz/projections-degraded", "/livez"].map(|path| get(&server, path).0);
    server.health.projections_synced(false);
    assert_eq!(codes(), [500, 500, 200]);
    server.health.projections_synced(true);
    assert_eq!(codes(), [200, 200, 200]);
}

#[test]
fn a_shutdown_fails_readiness_while_requests_are_still_served() {
    let server = Fixture::start();
    server.health.begin_shutdown();
    assert_eq!(
        [get(&server, "/readyz").0, get(&server, "/livez").0, server.admin().get(WHOAMI).status],
        [500, 200, 200]
    );
}
