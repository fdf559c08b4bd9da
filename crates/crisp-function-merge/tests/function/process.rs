use std::convert::Infallible;
use std::fs;

use crisp_testbed::pki::Authority;
use crisp_testbed::{FunctionClient, Process};
use futures_util::stream;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame};
use hyper::client::conn::http2::{self, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::net::TcpStream;
use tokio::sync::oneshot;

use crate::exchange::request;
use crate::support::{Function, PROGRAM};

#[test]
fn only_a_client_with_a_certificate_from_the_authority_is_served() {
    let function = Function::start(&[]);
    let stranger = Authority::new("Crossplane").client_certificate("crossplane", None);
    let trust = Some(&function.authority);
    for (trust, identity) in [(trust, None), (trust, Some(&stranger)), (None, None)] {
        let Some(mut client) = FunctionClient::new(function.port, trust, identity) else { return };
        let refusal = client.call(&request()).unwrap_err();
        assert!(refusal.starts_with("UNAVAILABLE"), "{refusal}");
    }
    assert!(function.client().unwrap().call(&request()).is_ok());
}

#[test]
fn insecure_overrides_the_certificates_and_an_answer_has_the_ttl_of_the_flag() {
    let function = Function::start(&["--insecure", "--ttl=1m30s"]);
    let Some(mut client) = FunctionClient::new(function.port, None, None) else { return };
    assert_eq!(client.call(&request()).unwrap()["meta"]["ttl"], "90s");
}

#[test]
fn what_cannot_work_stops_the_start_and_names_the_remedy() {
    let running = Function::start(&[]);
    let refused = |flags: &[&str], remedy: &str| {
        let output = Process::run(PROGRAM, flags, &[("ADDRESS", "127.0.0.1:0")]);
        assert!(output.status.code() == Some(1) && output.stderr.contains(remedy), "{output:?}");
    };
    refused(&[], "--insecure");
    refused(&["--tls-certs-dir="], "--insecure");
    refused(&["--insecure", &format!("--address=127.0.0.1:{}", running.port)], "another --address");
    let folder = running.certificates.path();
    let flags = ["--tls-server-certs-dir", folder.to_str().unwrap()];
    fs::write(folder.join("ca.crt"), "").unwrap();
    refused(&flags, "each must be PEM");
    fs::remove_file(folder.join("ca.crt")).unwrap();
    refused(&flags, "ca.crt\": No such file");
    assert!(Process::run(PROGRAM, ["--help"], &[]).stdout.contains("Examples:"));
}

type Message = std::pin::Pin<Box<dyn Future<Output = Result<Frame<Bytes>, Infallible>> + Send>>;

/// Sends a call's headers now, and its message when `go` says so. Resolves to the answer's bytes.
fn begin_call(
    sender: &mut SendRequest<StreamBody<stream::Once<Message>>>,
    go: impl Future + Send + 'static,
) -> impl Future<Output = Bytes> + 'static {
    let empty_message: Message = Box::pin(async {
        go.await;
        Ok(Frame::data(Bytes::from_static(&[0; 5])))
    });
    let url = "http://127.0.0.1/apiextensions.fn.proto.v1.FunctionRunnerService/RunFunction";
    let request = hyper::Request::post(url).header("content-type", "application/grpc");
    let answer =
        sender.send_request(request.body(StreamBody::new(stream::once(empty_message))).unwrap());
    async { answer.await.unwrap().collect().await.unwrap().to_bytes() }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn sigterm_lets_a_call_finish() {
    let function = Function::start(&["--insecure"]);
    let socket = TcpStream::connect(("127.0.0.1", function.port)).await.unwrap();
    let (mut sender, connection) =
        http2::handshake(TokioExecutor::new(), TokioIo::new(socket)).await.unwrap();
    tokio::spawn(connection);
    let (go, waiting) = oneshot::channel();
    let slow = begin_call(&mut sender, waiting);
    // Once a later call is answered, the server has seen the first begin.
    let answer = begin_call(&mut sender, async {}).await;

    function.process.begin_termination();
    function.process.wait_for_output("shutting down");
    go.send(()).unwrap();
    assert!(!answer.is_empty() && slow.await == answer);
    assert!(function.process.wait().success());
}
