//! A client or a database that stops holds up nobody else, and a shutdown loses nothing.
//!
//! The stalls last until the test ends them, so whatever is answered meanwhile was not held up.

use std::io::Read;
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use crisp_testbed::{Client, Database, Lines, Postgres, Proxy};
use serde_json::Value;

use super::{NOTES, Notes, create};
use crate::robustness::{Entry, Ledger, Polls};

const LARGE_NOTES: usize = 500;

/// Reads, writes and watches the notes in SQLite.
fn use_notes(client: &Client, name: &str) {
    let start = Instant::now();
    let mut watch = client
        .request("GET", &format!("{NOTES}?watch=1&fieldSelector=metadata.name%3D{name}"))
        .lines();
    assert_eq!(client.get(&format!("{NOTES}/first")).status, 200);
    assert_eq!(create(client, name).status, 201);
    assert_eq!(name_in(&watch.next_json()), name);
    assert_eq!(client.get("/readyz").status, 200);
    eprintln!("a watch, a get, a create and its event took {:.0?} {name}", start.elapsed());
}

fn name_in(event: &Value) -> &str {
    event["object"]["metadata"]["name"].as_str().unwrap_or_default()
}

fn json_lines(lines: Lines) -> impl Iterator<Item = Value> {
    lines.map(|line| serde_json::from_str(&line).unwrap())
}

#[test]
fn clients_that_stop_reading_delay_nobody_and_lose_nothing() {
    let database = Notes::create_table(Database::sqlite());
    database.execute(include_str!("large_notes.sql"));
    let notes = Notes::serve(&[("sqlite", &database.dsn())]);
    let client = &notes.server.client;
    let watches = [(); 3].map(|()| client.request("GET", &format!("{NOTES}?watch=1")).lines());
    use_notes(client, "beside-unread-watches");
    // More than the pool has connections.
    let lists = [(); 3].map(|()| client.request("GET", NOTES).lines());
    use_notes(client, "beside-unread-lists");

    let [list, ..] = lists;
    let list: Value = serde_json::from_str(&list.collect::<String>()).unwrap();
    assert_eq!(list["items"].as_array().unwrap().len(), LARGE_NOTES + 2);
    let [watch, ..] = watches;
    let last: Vec<_> = json_lines(watch).skip(LARGE_NOTES + 1).take(2).collect();
    assert_eq!(
        [name_in(&last[0]), name_in(&last[1])],
        ["beside-unread-watches", "beside-unread-lists"]
    );
}

#[test]
fn a_client_that_never_speaks_is_closed() {
    let database = Notes::create_table(Database::sqlite());
    let notes = Notes::serve(&[("sqlite", &database.dsn())]);
    let client = &notes.server.client;
    let mut silent = TcpStream::connect(client.url().strip_prefix("https://").unwrap()).unwrap();
    use_notes(client, "beside-a-silent-client");
    silent.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_database_that_hangs_delays_no_other() {
    const HUNG: &str = "/apis/postgres.example.com/v1/notes";
    let Some(postgres) = Postgres::shared() else { return };
    let [sqlite, hanging] = [Database::sqlite(), postgres.database()].map(Notes::create_table);
    let proxy = Proxy::in_front_of(&hanging);
    let notes =
        Notes::serve(&[("sqlite", &sqlite.dsn()), ("postgres", &hanging.dsn_through(&proxy))]);
    let client = &notes.server.client;
    assert_eq!(client.get(HUNG).status, 200);

    proxy.stall();
    thread::scope(|scope| {
        let reads: Vec<_> = (0..20)
            .map(|number| scope.spawn(move || client.get(&format!("{HUNG}/n-{number}")).status))
            .collect();
        let waiting = || reads.iter().filter(|read| !read.is_finished()).count();
        // Two hold the projection's query slots, and the others are turned away.
        notes.server.process.wait_for("reads to be shed", || (waiting() <= 2).then_some(()));
        let watch =
            scope.spawn(|| client.request("GET", &format!("{HUNG}?watch=1")).lines().status);
        use_notes(client, "beside-a-hung-database");
        assert_eq!(waiting(), 2);

        proxy.resume();
        let mut codes: Vec<_> = reads.into_iter().map(|read| read.join().unwrap()).collect();
        codes.sort_unstable();
        assert_eq!(codes, [[404; 2].as_slice(), &[429; 18]].concat());
        assert!([200, 429].contains(&watch.join().unwrap()));
    });
    assert_eq!(client.get(HUNG).status, 200);
}

#[test]
fn sigterm_loses_neither_a_write_in_progress_nor_its_event() {
    const AT_THE_GATE: &str = "select 1 from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    let Some(postgres) = Postgres::shared() else { return };
    for polls in Polls::BOTH {
        let (ledger, collection) =
            (Ledger::new(postgres.database()), polls.collection(Some("east")));
        ledger.database.execute(&Ledger::insert("east", "early", "gold", "sql"));
        ledger.database.execute(include_str!("gate.sql"));
        let watch = |client: &Client, version: &str| {
            let query = format!("watch=1&allowWatchBookmarks=true&resourceVersion={version}");
            client.request("GET", &format!("{collection}?{query}")).lines()
        };
        let server = ledger.serve().standalone();
        let mut version =
            server.client.get(&collection).json()["metadata"]["resourceVersion"].take();
        let interrupted = watch(&server.client, version.as_str().unwrap());

        thread::scope(|scope| {
            let create = server
                .client
                .request("POST", &collection)
                .json(&polls.new_entry("late", "gold", "api"));
            let create = scope.spawn(|| create.send());
            server
                .process
                .wait_for("the write to begin", || ledger.database.query(AT_THE_GATE).pop());
            server.process.begin_termination();
            let address = server.client.url().strip_prefix("https://").unwrap();
            server.process.wait_for("the port to close", || TcpStream::connect(address).err());
            ledger.database.execute("select nextval('gate')");
            assert_eq!(create.join().unwrap().status, 201);
        });
        assert!(server.process.wait().success());
        let written = ledger.table().remove("late").unwrap();

        // The watch ends cleanly. If that was before the event, the next process sends it or says 410.
        let events: Vec<_> = json_lines(interrupted).collect();
        if let Some(last) = events.last() {
            version = last["object"]["metadata"]["resourceVersion"].clone();
        }
        let is_late = |event: &Value| name_in(event) == "late";
        let next = ledger.serve().standalone();
        let resumed = watch(&next.client, version.as_str().unwrap());
        let is_gone = |event: &Value| event["code"] == 410 || event["object"]["code"] == 410;
        let outcome = events
            .into_iter()
            .chain(json_lines(resumed))
            .find(|it| is_late(it) || is_gone(it))
            .unwrap();
        if is_late(&outcome) {
            assert_eq!(Entry::from_object(&outcome["object"]), written);
        }
    }
}
