//! What a level does once its one seat is taken.

use std::thread;

use crisp_testbed::{Client, Response, wait_until};

use super::Scene;
use super::classification::{SCHEMAS, uids};
use crate::support::TICKETS;

const HELD: &str = "select count(*) from pg_stat_activity \
                    where datname = current_database() and wait_event = 'PgSleep'";

/// A client with a level of its own.
fn confined(scene: &Scene, limit_response: &str) -> Client {
    let user = scene.reader();
    let level = include_str!("level.yaml").replace("$USER", &user);
    scene.crisp.apply(&level.replace("$RESPONSE", limit_response));
    let schema = scene.crisp.get(&format!("{SCHEMAS}/{user}"))["metadata"]["uid"].take();
    let client = scene.direct(&user);
    wait_until("the level", || (schema == uids(&client.get(TICKETS))[0]).then_some(()));
    client
}

fn get(client: &Client, name: &str) -> Response {
    client.get(&format!("{TICKETS}/{name}"))
}

#[track_caller]
fn assert_turned_away(answer: &Response) {
    assert_eq!((answer.status, answer.header("retry-after")), (429, Some("1")), "{answer:?}");
    assert_eq!(answer.json()["reason"], "TooManyRequests");
    uids(answer);
}

pub(super) fn a_full_level_rejects_or_queues(scene: &Scene) {
    let rejecting = confined(scene, "{type: Reject}");
    let queueing =
        confined(scene, "{type: Queue, queuing: {queues: 1, handSize: 1, queueLengthLimit: 1}}");
    let set_gate =
        |open: bool| scene.database.execute(&format!("update gate set is_open = {open}"));
    let wait_until_held =
        || wait_until("a query", || (scene.database.query(HELD) == [["1"]]).then_some(()));

    let mut watch = rejecting.request("GET", &format!("{TICKETS}?watch=true")).lines();
    assert_eq!(watch.next_json()["type"], "ADDED");
    thread::scope(|scope| {
        set_gate(false);
        let holder = scope.spawn(|| get(&rejecting, "held").status);
        wait_until_held();
        assert_turned_away(&get(&rejecting, "quick"));
        assert_turned_away(&rejecting.get(&format!("{TICKETS}?watch=true")));
        assert_eq!(get(&queueing, "quick").status, 200);
        set_gate(true);
        assert_eq!(holder.join().unwrap(), 200, "an open watch holds no seat");
    });

    thread::scope(|scope| {
        set_gate(false);
        let holder = scope.spawn(|| get(&queueing, "held").status);
        wait_until_held();
        // It gives up on the queue long before it would get a 504.
        assert_turned_away(&get(&queueing, "quick?timeout=2s"));
        let rivals = [(); 2].map(|()| scope.spawn(|| get(&queueing, "quick").status));
        wait_until("one to find the queue full", || {
            rivals.iter().find(|rival| rival.is_finished())
        });
        set_gate(true);
        let mut statuses = rivals.map(|rival| rival.join().unwrap());
        statuses.sort_unstable();
        assert_eq!((holder.join().unwrap(), statuses), (200, [200, 429]));
    });
}
