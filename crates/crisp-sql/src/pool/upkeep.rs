//! The background task that retires and pings a pool's idle connections.

use std::sync::{Arc, Weak};

use tokio::time::{Instant, sleep};

use super::shared::{Held, Session, Shared};

pub(super) async fn run(pool: Weak<Shared>) {
    while let Some(shared) = pool.upgrade() {
        let (closed, interval) = {
            let state = shared.state.lock();
            (state.closed, state.options.upkeep_interval())
        };
        if closed {
            return;
        }
        retire_expired(&shared);
        ping_quiet(&shared);
        drop(shared);
        sleep(interval).await;
    }
}

fn retire_expired(shared: &Shared) {
    let now = Instant::now();
    let mut state = shared.state.lock();
    let options = state.options;
    shared.dismiss(
        state.idle.extract_if(.., |session| session.retire(&options, now, &shared.counters)),
    );
}

fn ping_quiet(shared: &Arc<Shared>) {
    let now = Instant::now();
    while let Some(slot) = shared.try_slot() {
        let Some(session) = take_quiet(shared, now) else { return };
        let mut held = Held { session, slot };
        shared.tasks.spawn(async move {
            if held.session.connection.ping().await.is_ok() {
                held.session.heard = Instant::now();
                held.park();
            }
        });
    }
}

fn take_quiet(shared: &Shared, now: Instant) -> Option<Session> {
    let mut state = shared.state.lock();
    let interval = state.options.keep_alive?;
    let index = state.idle.iter().position(|session| now - session.heard >= interval)?;
    Some(state.idle.remove(index))
}
