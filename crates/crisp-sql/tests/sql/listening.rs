//! Notifications.

use std::time::Duration;

use crisp_sql::Listener;
use crisp_testbed::Proxy;
use tokio::time::{timeout, timeout_at};

use crate::support::*;

test_on!([postgres]:
    a_listener_hears_its_channel_and_closes_when_dropped,
    a_listener_leaves_a_silent_server_and_reconnects,
    cockroach_never_listens,
);

const SESSIONS: &str = "select count(*) from pg_stat_activity \
                        where datname = current_database() and application_name = 'crisp'";

async fn changes(listener: &mut Listener) {
    timeout_at(later(), listener.changed()).await.unwrap();
}

async fn is_quiet(listener: &mut Listener) -> bool {
    timeout(Duration::from_millis(100), listener.changed()).await.is_err()
}

async fn a_listener_hears_its_channel_and_closes_when_dropped(f: Fixture) {
    let _the_whole_pool = f.lease().await;
    let mut listener = f.pool.listen("Odd \"name\"");
    changes(&mut listener).await;
    f.database.execute("notify other");
    assert!(is_quiet(&mut listener).await);
    f.database.execute("select pg_notify('Odd \"name\"', 'unused')");
    changes(&mut listener).await;
    assert_eq!(f.observe(SESSIONS), "2");
    drop(listener);
    wait_for("the listener to close", || f.observe(SESSIONS) == "1");
}

async fn a_listener_leaves_a_silent_server_and_reconnects(f: Fixture) {
    let proxy = Proxy::in_front_of(&f.database);
    let pool = f.through(&proxy);
    // On a clock that leaps whenever nothing but a timer is awaited.
    let check = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let mut listener = pool.listen("c");
            changes(&mut listener).await;
            proxy.stall();
            tokio::time::pause();
            tokio::time::sleep(Duration::from_secs(21)).await;
            tokio::time::resume();
            proxy.resume();
            changes(&mut listener).await;
            f.database.execute("notify c");
            changes(&mut listener).await;
        });
    };
    tokio::task::spawn_blocking(check).await.unwrap();
}

async fn cockroach_never_listens(f: Fixture) {
    for pool in [open("cockroach", &f.dsn()), open("sqlite", ":memory:")] {
        assert!(is_quiet(&mut pool.listen("c")).await);
    }
    assert_eq!(f.observe(SESSIONS), "0");
}
