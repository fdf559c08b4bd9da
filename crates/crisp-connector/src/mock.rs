//! A stand-in for Cloud SQL, Storage and Pub/Sub, on loopback.
//!
//! It follows Google's discovery documents and shares no code with the reconciler, so that each
//! checks the other. Resources are kept as the JSON that they are served as.

mod call;
mod cloud;
mod faults;
mod json;
mod pubsub;
mod sql;
mod storage;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::net::TcpListener;

use self::cloud::{Cloud, Delivery};
use crate::cli::Outcome;

const MAX_BODY_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Where to listen. It must be a loopback address; port 0 takes a free port
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8085")]
    address: String,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("cannot listen on {address:?}: {cause}; give --address a free HOST:PORT")]
    Listen { address: String, cause: io::Error },
    #[error("{0} is not a loopback address, and the mock checks no credentials; use 127.0.0.1")]
    NotLoopback(SocketAddr),
}

/// Prints its URL, and serves until the process ends.
pub(crate) async fn run(flags: Flags) -> Outcome {
    let unusable = |cause| Error::Listen { address: flags.address.clone(), cause };
    let addresses: Vec<_> =
        tokio::net::lookup_host(&flags.address).await.map_err(unusable)?.collect();
    if let Some(open) = addresses.iter().find(|address| !address.ip().is_loopback()) {
        return Err(Error::NotLoopback(*open).into());
    }
    let listener = TcpListener::bind(&*addresses).await.map_err(unusable)?;
    let _ = writeln!(io::stdout(), "http://{}", listener.local_addr().map_err(unusable)?);

    let cloud = Arc::new(Mutex::new(Cloud::default()));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let cloud = Arc::clone(&cloud);
        let service = service_fn(move |request| respond(Arc::clone(&cloud), request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

/// An error closes the connection with no reply.
async fn respond(
    cloud: Arc<Mutex<Cloud>>,
    request: Request<Incoming>,
) -> io::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY_BYTES).collect().await.map_err(io::Error::other)?;
    let (reply, delivery) = cloud.lock().handle(&head, &body.to_bytes());
    tracing::debug!(status = reply.status, "{} {}", head.method, head.uri.path());
    match delivery {
        Delivery::AtOnce => {}
        Delivery::After(delay) => tokio::time::sleep(delay).await,
        Delivery::Never => return Err(io::ErrorKind::ConnectionAborted.into()),
    }
    let text = if reply.body.is_null() { String::new() } else { reply.body.to_string() };
    let mut response = Response::new(Full::from(text));
    *response.status_mut() = StatusCode::from_u16(reply.status).map_err(io::Error::other)?;
    let json = HeaderValue::from_static("application/json; charset=UTF-8");
    response.headers_mut().insert(CONTENT_TYPE, json);
    Ok(response)
}
