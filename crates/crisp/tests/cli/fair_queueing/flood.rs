//! One user floods a projection, under the chart's default limits.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crisp_testbed::{Client, wait_until};

use super::Scene;
use crate::support::TICKETS;

const NOTES: &str = "/apis/desk.example.com/v1/notes";
/// More than the seats of `global-default`, and ten times the projection's slots.
const FLOODERS: usize = 100;

/// Runs `meanwhile` once the flood is more than `collection` can take, and gets `failure`.
fn during_a_flood(flooder: &Client, collection: &str, failure: u16, meanwhile: impl FnOnce()) {
    let (has_failed, is_over) = (AtomicBool::new(false), AtomicBool::new(false));
    thread::scope(|scope| {
        for index in 0..FLOODERS {
            let (has_failed, is_over) = (&has_failed, &is_over);
            scope.spawn(move || {
                while !is_over.load(Relaxed) {
                    let status = flooder.get(&format!("{collection}/slow-{index}")).status;
                    has_failed.fetch_or(status == failure, Relaxed);
                }
            });
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            wait_until("the flood to be turned away", || has_failed.load(Relaxed).then_some(()));
            meanwhile();
        }));
        is_over.store(true, Relaxed);
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    });
}

/// Rows of the user's own, rows that the flood asks for too, and lists.
fn requests(collection: &str) -> impl Iterator<Item = String> {
    (0..FLOODERS)
        .cycle()
        .flat_map(|round| [format!("/quick-{round}"), format!("/slow-{round}"), String::new()])
        .map(move |name| format!("{collection}{name}"))
}

fn assert_all_succeed(client: &Client, paths: impl Iterator<Item = String>) {
    for path in paths {
        let answer = client.get(&path);
        assert_eq!(answer.status, 200, "{path}: {answer:?}");
    }
}

fn through_the_aggregator(scene: &Scene) -> [Client; 2] {
    [(); 2].map(|()| scene.crisp.cluster.client(&scene.reader()))
}

pub(super) fn another_user_succeeds_on_the_flooded_projection(scene: &Scene) {
    let [flooder, other] = through_the_aggregator(scene);
    during_a_flood(&flooder, TICKETS, 429, || {
        assert_all_succeed(&other, requests(TICKETS).take(9));
        let mut watch = other.request("GET", &format!("{TICKETS}?watch=true")).lines();
        assert_eq!(watch.next_json()["type"], "ADDED");
    });
}

pub(super) fn another_user_succeeds_on_a_flooded_pool(scene: &Scene) {
    let [flooder, other] = [(); 2].map(|()| scene.direct(&scene.reader()));
    during_a_flood(&flooder, NOTES, 504, || {
        assert_all_succeed(&other, requests(NOTES).take(6).chain([TICKETS.to_owned()]));
    });
}

pub(super) fn without_fair_queueing_that_user_is_shed(mut scene: Scene) {
    let unfair = scene.crisp.start_with(&["--enable-priority-and-fairness=false"], &[]);
    std::mem::replace(&mut scene.pod, unfair).delete();
    scene.crisp.wait_until_served(&format!("{}/v1", super::GROUP), "tickets");
    let [flooder, other] = through_the_aggregator(&scene);
    during_a_flood(&flooder, TICKETS, 429, || {
        let mut paths = requests(TICKETS);
        wait_until("a 429", || (other.get(&paths.next()?).status == 429).then_some(()));
    });
}
