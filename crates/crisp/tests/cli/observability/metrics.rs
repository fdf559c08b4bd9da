//! Each series moves with the thing that it counts.

use std::{fs, thread};

use crisp_testbed::{Database, Proxy, wait_until};

use super::scrape::Scrape;
use super::{NOTES, Notes, PROJECTION, create, patch};
use crate::support::{Serve, names};

#[test]
fn requests_rows_and_the_cache_are_counted() {
    let Some(notes) = Notes::new() else { return };
    let server = notes.serve().standalone();
    let client = &server.client;
    notes.database.execute("insert into notes values ('blue', 'other', 'x'), ('red', '', 'x')");
    let writes = [create(client, "a", "one"), create(client, "a", "one"), create(client, "b", "1")];
    assert_eq!(writes.map(|answer| answer.status), [201, 409, 422]);
    for _ in 0..3 {
        assert_eq!(names(&client.get(NOTES)), ["a"]);
    }
    Scrape::of(client).expect(&[("cache_entries", 1)]);
    assert_eq!(patch(client, "a", "two").status, 200);
    for path in [&format!("{NOTES}/missing"), "/apis/invented.example.com/v1/things", "/invented"] {
        assert_eq!(client.get(path).status, 404);
    }

    let scrape = Scrape::of(client);
    scrape.expect(&[
        ("query_duration_seconds_count projection=notes resource=notes.notes.example.com", 8),
        ("query_duration_seconds_count verb=create result=success", 1),
        ("query_duration_seconds_count verb=create result=conflict", 1),
        ("query_duration_seconds_count verb=create result=invalid", 1),
        ("query_duration_seconds_count verb=get result=not_found", 1),
        ("query_rows_sum verb=list", 9),
        ("query_rows_sum verb=patch", 1),
        ("query_rows_unmappable_total", 3),
        ("query_rows_out_of_namespace_total", 3),
        ("cache_reads_total result=hit", 2),
        ("cache_reads_total result=miss", 2),
        ("cache_evictions_total reason=invalidated", 1),
        ("projections_unguarded_update", 1),
        ("apiserver_request_total verb=LIST resource=notes scope=namespace code=200", 3),
        ("apiserver_request_total verb=POST group=notes.example.com version=v1 code=422", 1),
        ("apiserver_request_duration_seconds_count verb=PATCH", 1),
        ("apiserver_request_total resource= code=404", 2),
        ("apiserver_current_inflight_requests request_kind=mutating", 0),
    ]);
    for positive in ["query_duration_seconds_sum verb=patch", "datasource_prepared_statements"] {
        assert!(scrape.sum(positive).unwrap() > 0.0, "{positive}");
    }
    assert!(!scrape.text.contains("invented") && scrape.sum("projections_unversioned").is_none());
}

#[test]
fn a_watchs_polls_events_and_listener_are_counted() {
    let Some(notes) = Notes::new() else { return };
    let proxy = Proxy::in_front_of(&notes.database);
    let server = notes.serve().dsn("NOTES_DSN", &notes.database.dsn_through(&proxy)).standalone();
    let client = &server.client;
    notes.database.execute("insert into notes values ('red', 'a', 'x'), ('red', 'b', 'x')");
    let watch = |query| client.request("GET", &format!("{NOTES}?watch=true{query}")).lines();
    let mut watchers = [watch(""), watch("&resourceVersion=2")];
    assert_eq!([(); 2].map(|()| watchers[0].next_json()["type"].take()), ["ADDED"; 2]);
    Scrape::when(client, "watch_listener_connected channel=notes", |up| up == 1.0);
    for (change, event) in [
        ("insert into notes values ('red', 'c', 'x')", "ADDED"),
        ("update notes set topic = 'unstamped' where ref = 'a'", "MODIFIED"),
        ("delete from notes where ref = 'b'", "DELETED"),
    ] {
        notes.database.execute(change);
        assert_eq!(watchers[0].next_json()["type"], event);
    }
    Scrape::when(client, "query_duration_seconds_count verb=watchDeleted", |polls| polls > 0.0);
    Scrape::when(client, "watch_notifications_total", |count| count > 0.0).expect(&[
        ("watch_watchers", 2),
        ("apiserver_longrunning_requests verb=WATCH resource=notes", 2),
        ("watch_events_total type=ADDED", 1),
        ("watch_events_total type=MODIFIED", 1),
        ("watch_events_total type=DELETED", 1),
        ("watch_missed_events_total", 1),
        ("watch_database_replays_total", 1),
        ("watch_poll_errors_total", 0),
        ("watch_resync_failing", 0),
    ]);

    proxy.refuse();
    proxy.cut();
    Scrape::when(client, "watch_resync_failing", |failing| failing == 1.0);
    Scrape::when(client, "watch_listener_connected", |up| up == 0.0);
    Scrape::when(client, "query_duration_seconds_count verb=watch result=unavailable", |n| n > 0.0);
    proxy.resume();
    Scrape::when(client, "watch_resync_failing", |failing| failing == 0.0);
    let scrape = Scrape::when(client, "watch_listener_reconnects_total", |count| count == 1.0);
    for positive in [
        "watch_polls_total mode=full",
        "watch_polls_total mode=incremental",
        "watch_poll_errors_total reason=failed",
    ] {
        assert!(scrape.sum(positive).unwrap() > 0.0, "{positive}");
    }
    drop(watchers);
    Scrape::when(client, "apiserver_request_total verb=WATCH code=200", |ended| ended == 2.0);
    Scrape::when(client, "watch_watchers", |open| open == 0.0);
}

#[test]
fn a_full_projection_sheds_and_a_full_pool_waits() {
    let Some(notes) = Notes::new() else { return };
    notes.write(
        "notes.yaml",
        &PROJECTION.replace("maxConcurrentQueries: 5", "maxConcurrentQueries: 2"),
    );
    let server = notes.serve().arg("--max-open-conns-per-datasource=1").standalone();
    let client = &server.client;
    thread::scope(|scope| {
        let held = scope.spawn(|| create(client, "gated", "x").status);
        let asleep = "select pid from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
        wait_until("the write to reach the gate", || notes.database.query(asleep).pop());
        Scrape::of(client).expect(&[("datasource_connections state=in_use", 1)]);
        let lists = [(); 2].map(|()| scope.spawn(|| client.get(NOTES).status));
        Scrape::when(client, "query_coalesced_total", |joined| joined == 1.0);
        Scrape::when(client, "datasource_connections state=wait_count", |waits| waits > 0.0);
        let shed = client.get(&format!("{NOTES}/a")).status;
        notes.database.execute("select nextval('gate')");
        assert_eq!(
            (shed, held.join().unwrap(), lists.map(|list| list.join().unwrap())),
            (429, 201, [200; 2])
        );
    });
    let scrape = Scrape::of(client);
    scrape.expect(&[
        ("query_shed_total", 1),
        ("query_duration_seconds_count result=shed", 1),
        ("apiserver_request_terminations_total code=429", 1),
    ]);
    assert!(scrape.sum("datasource_wait_seconds_total").unwrap() > 0.0);
}

#[test]
fn a_replica_that_is_down_and_a_connection_that_is_old_are_counted() {
    let Some(notes) = Notes::new() else { return };
    let source = "readDsnKey: replica\n    connMaxLifetime: 1ms";
    notes.write("notes.yaml", &PROJECTION.replace("maxConcurrentQueries: 5", source));
    let replica = Proxy::in_front_of(&notes.database);
    replica.refuse();
    let server =
        notes.serve().dsn("NOTES_REPLICA", &notes.database.dsn_through(&replica)).standalone();
    for name in ["a", "b"] {
        assert_eq!(server.client.get(&format!("{NOTES}/{name}")).status, 404);
    }
    let old = "datasource_connections_closed_total reason=max_lifetime";
    Scrape::when(&server.client, old, |closed| closed > 0.0).expect(&[
        ("query_routed_total role=replica", 1),
        ("query_routed_total role=primary", 2),
        ("query_replica_fallback_total", 2),
    ]);
}

#[test]
fn counts_outlast_an_edit_and_series_go_with_their_projection() {
    let Some(notes) = Notes::new() else { return };
    let server = notes.serve().standalone();
    let client = &server.client;
    assert_eq!(create(client, "a", "x").status, 201);
    notes.write(
        "notes.yaml",
        &PROJECTION.replace("plural: notes", "plural: notes\n    shortNames: [nt]"),
    );
    wait_until("the edit", || {
        client.get("/apis/notes.example.com/v1").text().contains("\"nt\"").then_some(())
    });
    Scrape::of(client)
        .expect(&[("query_rows_count verb=create", 1), ("projections state=serving", 1)]);

    let broken = PROJECTION.replace("from notes order", "from nowhere order");
    notes.write("notes.yaml", &broken);
    notes.write(
        "other.yaml",
        &broken.replace("{name: notes}", "{name: other}").replace("notes.example", "other.example"),
    );
    Scrape::when(client, "projections state=stale", |count| count == 1.0);
    Scrape::when(client, "projections state=failed", |count| count == 1.0).expect(&[
        ("projection_state projection=notes resource=notes.notes.example.com state=stale", 1),
        ("projection_state projection=other resource=notes.other.example.com state=failed", 1),
        ("projection_state", 2),
    ]);

    for file in ["notes.yaml", "other.yaml"] {
        fs::remove_file(notes.folder.path().join(file)).unwrap();
    }
    wait_until("the series to go", || {
        let text = Scrape::of(client).text;
        (!text.contains("example.com") && !text.contains("datasource=")).then_some(())
    });
}

#[test]
fn a_streamed_list_is_counted_once_with_all_its_rows_and_by_how_it_ends() {
    const READINGS: &str = "/apis/meters.example.com/v1/readings";
    let (database, folder) = (Database::sqlite(), tempfile::tempdir().unwrap());
    database.execute(include_str!("readings.sql"));
    fs::write(folder.path().join("readings.yaml"), include_str!("readings.yaml")).unwrap();
    let server = Serve::new(folder.path()).dsn("METERS_DSN", &database.dsn()).standalone();
    server.wait_for_status(&format!("{READINGS}/1"), 200);

    let most = server.client.get(&format!("{READINGS}?limit=19000"));
    assert_eq!((most.status, most.header("content-length")), (200, None));
    assert!(server.client.request("GET", READINGS).try_send().is_err());
    let scrape = Scrape::of(&server.client);
    scrape.expect(&[
        ("query_duration_seconds_count verb=list", 2),
        ("query_duration_seconds_count verb=list result=success", 1),
        ("query_duration_seconds_count verb=list result=error", 1),
    ]);
    // Each statement reads one row more, to see whether the list goes on.
    let rows = scrape.sum("query_rows_sum verb=list").unwrap();
    assert!((19_000.0..19_100.0).contains(&rows), "{rows}");
}
