//! The proxy and the replica.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;

use crisp_testbed::{Postgres, Proxy, wait_until};

/// PostgreSQL answers it with one byte.
const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];

fn ask(proxy: &Proxy) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", proxy.port())).unwrap();
    let _ = stream.write_all(&SSL_REQUEST);
    stream
}

fn is_answered(mut stream: &TcpStream) -> bool {
    stream.read_exact(&mut [0]).is_ok()
}

#[test]
fn a_proxy_refuses_stalls_and_cuts() {
    let Some(postgres) = Postgres::shared() else { return };
    let proxy = Proxy::in_front_of(&postgres.database());
    proxy.refuse();
    assert!(!is_answered(&ask(&proxy)));
    proxy.resume();

    proxy.cut_after("something else");
    let open = ask(&proxy);
    assert!(is_answered(&open) && proxy.is_armed());
    proxy.cut_after(&SSL_REQUEST[4..]);
    assert!(!is_answered(&ask(&proxy)) && !proxy.is_armed());

    proxy.stall();
    let (held, before) = (ask(&proxy), proxy.round_trips());
    held.set_read_timeout(Some(std::time::Duration::from_millis(50))).unwrap();
    assert_eq!(held.peek(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(proxy.round_trips(), before);
    proxy.resume();
    wait_until("the held answer", || is_answered(&held).then_some(()));

    proxy.cut();
    assert!(!is_answered(&open));
}

#[test]
fn a_replica_follows_unless_it_is_paused() {
    let Some(primary) = Postgres::start() else { return };
    let replica = primary.replica();
    let original = primary.database();
    let copy = replica.database(&original);
    original.execute("create table t (n int); insert into t values (1)");
    replica.catch_up();
    assert!(copy.try_query("delete from t").unwrap_err().contains("read-only"));

    replica.pause();
    original.execute("update t set n = 2");
    let sent = &original.query("select pg_current_wal_flush_lsn()")[0][0];
    let received = format!("select pg_last_wal_receive_lsn() >= '{sent}'");
    wait_until("the change to arrive", || (copy.query(&received) == [["t"]]).then_some(()));
    assert_eq!(copy.query("select n from t"), [["1"]]);
    replica.resume();
    assert_eq!(copy.query("select n from t"), [["2"]]);

    replica.stop();
    original.execute("update t set n = 3");
    replica.restart();
    replica.catch_up();
    assert_eq!(copy.query("select n from t"), [["3"]]);
}
