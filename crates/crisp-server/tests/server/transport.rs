use std::net::TcpStream;
use std::thread;

use crisp_server::{TlsError, TlsVersion};
use crisp_testbed::pki::Authority;
use crisp_testbed::{Client, wait_until};
use rustls::CipherSuite;
use rustls::version::{TLS12, TLS13};

use crate::support::{Fixture, LARGE_BYTES, WHOAMI};

#[test]
fn a_large_answer_arrives_whole_over_both_protocols() {
    let server = Fixture::start();
    let answer = server.admin().get("/apis/test/v1/large");
    assert_eq!(answer.header("content-length"), Some(LARGE_BYTES.to_string().as_str()));
    assert_eq!(answer.body.len(), LARGE_BYTES);
    let mut http2 = server.http2();
    let [get, head] = ["GET", "HEAD"].map(|method| http2.send(method, "/apis/test/v1/large"));
    assert_eq!([get, head].map(|answer| http2.read(answer).unwrap().len()), [LARGE_BYTES, 0]);
}

#[test]
fn an_answer_that_fails_part_way_never_looks_complete() {
    let server = Fixture::start();
    let mut http2 = server.http2();
    let answer = http2.send("GET", "/apis/test/v1/broken");
    server.handler.release.add_permits(2);
    assert!(http2.read(answer).is_err());
    assert!(server.admin().request("GET", "/apis/test/v1/broken").try_send().is_err());
}

#[test]
fn every_answer_has_an_audit_id_and_is_not_to_be_cached() {
    let server = Fixture::start();
    let [served, refused] = [server.admin(), server.anonymous()].map(|client| client.get(WHOAMI));
    for answer in [&served, &refused] {
        assert_eq!(answer.header("cache-control"), Some("no-cache, private"));
        assert!(answer.header("audit-id").unwrap().parse::<uuid::Uuid>().is_ok());
    }
    assert_ne!(served.header("audit-id"), refused.header("audit-id"));
    let proxied = server.admin().request("GET", WHOAMI).header("Audit-Id", "given").send();
    assert_eq!(proxied.header("audit-id"), Some("given"));
}

#[test]
fn the_handshake_keeps_to_the_version_and_the_suites() {
    let suite = |server: &Fixture, version| {
        let stream = server.runtime.block_on(server.connect("h2", version)).ok()?;
        Some(stream.get_ref().1.negotiated_cipher_suite()?.suite())
    };
    let chacha = "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305";
    let server = Fixture::with(|config| config.tls.cipher_suites = vec![chacha.to_owned()]);
    assert_eq!(
        suite(&server, &TLS12),
        Some(CipherSuite::TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256)
    );
    let server = Fixture::with(|config| config.tls.min_version = TlsVersion::V1_3);
    assert_eq!([&TLS12, &TLS13].map(|version| suite(&server, version).is_some()), [false, true]);
}

#[test]
fn the_serving_certificate_is_replaced_only_by_a_matching_pair() {
    let server = Fixture::start();
    let next_ca = Authority::new("next");
    let [next, other] = [(); 2].map(|()| next_ca.serving_certificate(&["127.0.0.1"]));
    let reachable = |ca: &Authority| {
        Client::new(server.anonymous().url(), ca.pem())
            .request("GET", "/healthz")
            .try_send()
            .is_ok()
    };
    let mismatch =
        server.certificate.replace(next.certificate_pem.as_bytes(), other.key_pem.as_bytes());
    assert!(matches!(mismatch, Err(TlsError::KeyMismatch)));
    assert_eq!([&server.serving_ca, &next_ca].map(reachable), [true, false]);
    server.certificate.replace(next.certificate_pem.as_bytes(), next.key_pem.as_bytes()).unwrap();
    assert_eq!([&server.serving_ca, &next_ca].map(reachable), [false, true]);
}

/// Drains while a request is in progress, calls `meanwhile`, and checks that the request completes.
fn drain(mut server: Fixture, meanwhile: impl FnOnce(&Fixture)) {
    let running = server.server.take().unwrap();
    let idle = server.http2();
    thread::scope(|scope| {
        let request = scope.spawn(|| server.admin().get("/apis/test/v1/held").text());
        server.wait_for_held(1);
        let drained = server.runtime.spawn(running.drain());
        wait_until("the idle connection to close", || idle.sender.is_closed().then_some(()));
        meanwhile(&server);
        assert!(!drained.is_finished());
        server.handler.release.add_permits(1);
        assert_eq!(request.join().unwrap(), "released");
        server.runtime.block_on(drained).unwrap();
    });
}

#[test]
fn draining_closes_the_port_and_finishes_what_has_begun() {
    drain(Fixture::start(), |server| {
        wait_until("the port to close", || TcpStream::connect(server.address).err());
    });
}

#[test]
fn draining_can_tell_newcomers_to_retry() {
    drain(Fixture::with(|config| config.shutdown_send_retry_after = true), |server| {
        let answer = server.admin().get(WHOAMI);
        assert_eq!((answer.status, answer.header("retry-after")), (429, Some("5")));
        assert_eq!(
            ["/readyz", "/livez"].map(|path| server.anonymous().get(path).status),
            [500, 200]
        );
    });
}
