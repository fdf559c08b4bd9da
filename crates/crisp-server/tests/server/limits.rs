use std::thread;
use std::time::Duration;

use crisp_testbed::wait_until;
use rustls::version::TLS13;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Fixture, TOKEN, WHOAMI};

const HELD: &str = "/apis/test/v1/held";

fn impatient() -> Fixture {
    Fixture::with(|config| config.limits.request_timeout = Duration::from_millis(500))
}

#[test]
fn a_request_that_takes_too_long_is_504_and_stops() {
    let server = impatient();
    let answer = server.admin().get(&format!("{HELD}?timeout=1h"));
    assert_eq!((answer.status, answer.json()["reason"].as_str()), (504, Some("Timeout")));
    server.wait_for_held(0);
}

#[test]
fn a_client_may_shorten_the_timeout() {
    let server = Fixture::with(|config| config.limits.request_timeout = Duration::from_secs(3600));
    assert_eq!(server.admin().get(&format!("{HELD}?timeout=20ms")).status, 504);
    let codes = ["soon", "0s", "-1s", ""]
        .map(|value| server.admin().get(&format!("{WHOAMI}?timeout={value}")).status);
    assert_eq!(codes, [400, 200, 200, 200]);
}

#[test]
fn a_silent_watch_outlives_the_timeouts_that_abort_a_silent_list() {
    let server = Fixture::with(|config| {
        config.limits.request_timeout = Duration::from_millis(500);
        config.limits.header_timeout = Duration::from_millis(900);
    });
    let mut http1 =
        server.admin().request("GET", "/apis/test/v1/silent?watch=1&timeout=1ms").lines();
    let mut http2 = server.http2();
    let watch = http2.send("GET", "/apis/test/v1/silent?watch=1");
    let list = http2.send("GET", "/apis/test/v1/silent");
    assert!(http2.read(list).is_err());
    server.wait_for_held(2);
    server.handler.release.add_permits(2);
    assert_eq!(http1.next().as_deref(), Some("released"));
    assert_eq!(http2.read(watch).unwrap(), "released\n");
}

#[test]
fn an_unread_answer_is_dropped_with_all_that_it_holds() {
    let server = impatient();
    for path in ["/apis/test/v1/endless", "/apis/test/v1/endless?watch=1"] {
        let http1 = server.admin().request("GET", path).lines();
        let mut http2 = server.http2();
        let unread = http2.send("GET", path);
        assert_eq!((http1.status, unread.status().as_u16()), (200, 200));
        server.wait_for_held(0);
        assert!(http2.read(unread).is_err(), "{path} looks complete");
        let next = http2.send("GET", WHOAMI);
        assert!(http2.read(next).is_ok(), "the connection went with the stream");
    }
}

#[test]
fn a_watch_is_dropped_when_its_client_leaves() {
    let server = Fixture::start();
    let http1 = server.admin().request("GET", "/apis/test/v1/silent?watch=1").lines();
    let mut http2 = server.http2();
    let watch = http2.send("GET", "/apis/test/v1/silent?watch=1");
    server.wait_for_held(2);
    drop((http1, watch));
    server.wait_for_held(0);
}

#[test]
fn a_client_that_stalls_is_disconnected() {
    let server = Fixture::with(|config| {
        config.limits.request_timeout = Duration::from_millis(500);
        config.limits.header_timeout = Duration::from_secs(1);
    });
    let answer_to = async |protocol: &str, sent: &str| {
        let mut stream = server.connect(protocol, &TLS13).await.unwrap();
        stream.write_all(sent.as_bytes()).await.unwrap();
        let mut answer = Vec::new();
        let _ = stream.read_to_end(&mut answer).await;
        String::from_utf8_lossy(&answer).into_owned()
    };
    let half_a_body = format!(
        "POST /apis/test/v1/echo HTTP/1.1\r\nauthorization: Bearer {TOKEN}\r\ncontent-length: 9\r\n\r\nhalf"
    );
    let stalls = async {
        tokio::join!(
            answer_to("http/1.1", &half_a_body),
            answer_to("http/1.1", "GET /healthz HTTP/1.1\r\n"),
            answer_to("http/1.1", ""),
            answer_to("h2", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"),
            async {
                tokio::net::TcpStream::connect(server.address)
                    .await
                    .unwrap()
                    .read(&mut [0])
                    .await
                    .unwrap()
            },
        )
    };
    let closed = server
        .runtime
        .block_on(async { tokio::time::timeout(Duration::from_secs(25), stalls).await });
    let (body, headers, nothing, _, handshake) = closed.expect("a connection stayed open");
    assert!(body.starts_with("HTTP/1.1 504"), "{body}");
    assert_eq!((headers.as_str(), nothing.as_str(), handshake), ("", "", 0));
}

#[test]
fn requests_beyond_the_in_flight_limit_are_429() {
    let server = Fixture::with(|config| {
        config.limits.max_requests_in_flight = 1;
        config.limits.max_mutating_requests_in_flight = 1;
    });
    let user = server.user("reader");
    let write = || user.request("POST", WHOAMI).body("{}").send().status;
    thread::scope(|scope| {
        let reading = scope.spawn(|| user.get(HELD).status);
        server.wait_for_held(1);
        let refused = user.get(WHOAMI);
        assert_eq!((refused.status, refused.header("retry-after")), (429, Some("1")));
        assert_eq!(user.get(&format!("{WHOAMI}?watch=1")).status, 200);
        assert_eq!(user.get("/readyz").status, 200);
        assert_eq!(server.admin().get(WHOAMI).status, 200);

        let writing = scope.spawn(|| user.request("POST", HELD).body("{}").send().status);
        server.wait_for_held(2);
        assert_eq!(write(), 429);
        server.handler.release.add_permits(2);
        assert_eq!([reading, writing].map(|request| request.join().unwrap()), [200, 200]);
    });
    wait_until("the seats to be free", || {
        (user.get(WHOAMI).status == 200 && write() == 200).then_some(())
    });
}

#[test]
fn a_panic_is_500_and_costs_neither_the_connection_nor_a_seat() {
    let server = Fixture::with(|config| config.limits.max_requests_in_flight = 1);
    let user = server.user("reader");
    assert_eq!(["/apis/test/v1/panic", WHOAMI].map(|path| user.get(path).status), [500, 200]);
}
