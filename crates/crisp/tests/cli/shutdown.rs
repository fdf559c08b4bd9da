use std::net::TcpStream;

use crisp_testbed::Postgres;

use crate::support::{Desk, Serve, TICKETS, names};

#[test]
fn sigterm_ends_watches_cleanly_and_exits_zero() {
    let desk = Desk::new();
    let server = desk.serve().standalone();
    let mut watch = server.client.request("GET", &format!("{TICKETS}?watch=1")).lines();
    assert_eq!(
        [watch.next_json(), watch.next_json()].map(|event| event["type"].clone()),
        ["ADDED", "ADDED"]
    );
    let mut events = server.client.request("GET", "/api/v1/events?watch=1").lines();
    let output = server.process.terminate();
    assert!(output.success() && !output.stderr.contains("still busy"), "{output:?}");
    assert_eq!((watch.next(), events.next()), (None, None));
}

#[test]
fn during_the_delay_it_serves_but_is_not_ready_and_a_second_signal_ends_it() {
    let desk = Desk::new();
    let server = desk.serve().arg("--shutdown-delay-duration=1h").standalone();
    server.process.begin_termination();
    server.wait_for_status("/readyz", 500);
    assert_eq!([TICKETS, "/livez"].map(|path| server.client.get(path).status), [200, 200]);
    assert_eq!(server.process.terminate().status.code(), Some(1));
}

#[test]
fn a_query_in_progress_finishes_before_the_pools_close() {
    let Some(postgres) = Postgres::shared() else { return };
    let (desk, database) = (Desk::new(), postgres.database());
    database.execute(include_str!("wait_for_gate.sql"));
    let projection = Desk::projection("desk")
        .replace("sqlite", "postgres")
        .replace("pollInterval: 100ms", "disabled: true");
    desk.write("tickets.yaml", &projection.replace("from tickets", "from wait_for_gate()"));
    let server = Serve::new(desk.folder()).dsn("DESK_DSN", &database.dsn()).standalone();
    let sleepers = "select 1 from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    std::thread::scope(|scope| {
        let request = scope.spawn(|| server.client.get(TICKETS));
        server.process.wait_for("the query to begin", || database.query(sleepers).pop());
        server.process.begin_termination();
        let address = server.client.url().strip_prefix("https://").unwrap();
        server.process.wait_for("the port to close", || TcpStream::connect(address).err());
        database.execute("update gate set open = true");
        assert_eq!(names(&request.join().unwrap()), ["t-1"]);
    });
    assert!(server.process.wait().success());
}
