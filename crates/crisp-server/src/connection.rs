//! One client connection, from the handshake until it closes, idles or is drained.

use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::{Arc, Once};
use std::time::Duration;

use http::Request;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use parking_lot::Mutex;
use rustls::AlertDescription::{BadCertificate, UnknownCA};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_rustls::TlsAcceptor;

use crate::delivery::until_overdue;
use crate::front::Front;
use crate::streams::Streams;
use crate::trust::PeerCertificate;
use crate::{RequestInfo, Verb};

/// As much as the API server allows: a user in many groups has many headers.
const MAX_HEADER_BYTES: u32 = 1 << 20;
const MAX_HTTP1_HEADERS: usize = 1024;
/// Most request bodies fit without waiting for a window update, and a few that nobody reads
/// cannot use up the connection's window.
const STREAM_WINDOW_BYTES: u32 = 1 << 20;
const CONNECTION_WINDOW_BYTES: u32 = 16 << 20;
/// Pings find watchers that have gone without a word.
const PING_INTERVAL: Duration = Duration::from_secs(60);
/// How long a closing connection with no request in progress gets to take its last bytes.
const LINGER: Duration = Duration::from_secs(2);

/// Everything that connections share.
pub(crate) struct Connections {
    tls: TlsAcceptor,
    pub(crate) front: Front,
}

impl Connections {
    pub(crate) fn new(tls: TlsAcceptor, front: Front) -> Self {
        Self { tls, front }
    }

    fn http(&self, streams: Streams) -> auto::Builder<Streams> {
        let (mut http, limits) = (auto::Builder::new(streams), &self.front.limits);
        http.http1()
            .timer(TokioTimer::new())
            .header_read_timeout(limits.header_timeout)
            .max_headers(MAX_HTTP1_HEADERS);
        http.http2()
            .timer(TokioTimer::new())
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .max_concurrent_streams(limits.max_streams_per_connection)
            // A client that exits cancels all its streams at once, which is no reason to hang up
            // on the others behind the same aggregator.
            .max_pending_accept_reset_streams(limits.max_streams_per_connection as usize)
            .max_header_list_size(MAX_HEADER_BYTES)
            .keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(limits.header_timeout);
        http
    }

    /// Serves `socket`. Once `draining` changes or closes, only requests in progress are finished.
    pub(crate) async fn serve(
        self: Arc<Self>,
        socket: TcpStream,
        mut draining: watch::Receiver<()>,
    ) {
        let limits = &self.front.limits;
        let _ = socket.set_nodelay(true);
        let handshake = tokio::select! {
            handshake = timeout(limits.header_timeout, self.tls.accept(socket)) => handshake,
            _ = draining.changed() => return,
        };
        let stream = match handshake.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            Ok(stream) => stream,
            Err(cause) => return log_failed_handshake(&cause),
        };
        let peer = Arc::new(Peer {
            address: stream.get_ref().0.peer_addr().ok().map(|address| address.ip().to_canonical()),
            certificate: stream.get_ref().1.peer_certificates().and_then(PeerCertificate::new),
            activity: Mutex::new(Activity { requests: 0, since: Instant::now(), used: false }),
        });
        let streams = Streams::default();
        let http = self.http(streams.clone());
        let service = service_fn(|request: Request<Incoming>| {
            let (connections, busy) = (Arc::clone(&self), Busy::new(&peer));
            let info = RequestInfo::parse(request.method(), request.uri());
            streams.expect(matches!(&info, RequestInfo::Resource(it) if it.verb == Verb::Get));
            // Boxed, since it is large and hyper and Tokio each move it.
            Box::pin(async move {
                Ok::<_, Infallible>(connections.front.answer(request, info, busy).await)
            })
        });
        let connection = until_overdue(async {
            let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service));
            let drained = tokio::select! {
                biased;
                _ = connection.as_mut() => return,
                _ = draining.changed() => true,
                () = peer.idle_for(limits.header_timeout) => false,
            };
            connection.as_mut().graceful_shutdown();
            // The end of the last answer may still be in a buffer,
            // and has the request timeout to be read.
            let unread =
                if peer.activity.lock().used { limits.request_timeout } else { Duration::ZERO };
            let give_up = async {
                if !drained {
                    tokio::select! {
                        _ = draining.changed() => {}
                        () = peer.idle_for(unread) => {}
                    }
                }
                sleep(LINGER).await;
                peer.idle_for(LINGER).await;
            };
            tokio::select! {
                _ = connection => {}
                () = give_up => {}
            }
        });
        streams.run_with(connection).await;
    }
}

/// The client at the other end of a connection.
struct Peer {
    address: Option<IpAddr>,
    certificate: Option<PeerCertificate>,
    activity: Mutex<Activity>,
}

#[derive(Clone, Copy)]
struct Activity {
    /// In progress.
    requests: usize,
    /// When the last one ended.
    since: Instant,
    used: bool,
}

impl Peer {
    /// Ends once no request has been in progress for `duration`.
    async fn idle_for(&self, duration: Duration) {
        loop {
            let Activity { requests, since, .. } = *self.activity.lock();
            let now = Instant::now();
            match requests {
                0 if since + duration <= now => return,
                0 => sleep_until(since + duration).await,
                _ => sleep(duration.max(LINGER)).await,
            }
        }
    }
}

/// A request in progress, which keeps its connection from being idle.
pub(crate) struct Busy(Arc<Peer>);

impl Busy {
    fn new(peer: &Arc<Peer>) -> Self {
        let mut activity = peer.activity.lock();
        activity.requests += 1;
        activity.used = true;
        Self(Arc::clone(peer))
    }

    pub(crate) fn address(&self) -> Option<IpAddr> {
        self.0.address
    }

    pub(crate) fn certificate(&self) -> Option<&PeerCertificate> {
        self.0.certificate.as_ref()
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut activity = self.0.activity.lock();
        activity.requests -= 1;
        activity.since = Instant::now();
    }
}

/// The aggregator's probe checks no certificate, so nothing else shows that it refuses ours.
fn log_failed_handshake(cause: &io::Error) {
    static FIRST_REFUSAL: Once = Once::new();
    tracing::debug!(%cause, "a TLS handshake failed");
    if let Some(rustls::Error::AlertReceived(BadCertificate | UnknownCA)) =
        cause.get_ref().and_then(|inner| inner.downcast_ref())
    {
        FIRST_REFUSAL.call_once(|| {
            tracing::warn!(
                "a client does not trust the serving certificate; if it is the API server, \
                 check that the CA bundle signed it, and that it names the Service"
            );
        });
    }
}
