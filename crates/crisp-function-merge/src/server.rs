//! gRPC, over mutual TLS.

use std::error::Error;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{self, Certificate, Identity, ServerTlsConfig};
use tonic::{Request, Response, Status};

use crate::proto::function_runner_service_server::{
    FunctionRunnerService, FunctionRunnerServiceServer,
};
use crate::proto::{RunFunctionRequest, RunFunctionResponse};
use crate::{Flags, call};

/// For a handshake, and for the answer to a ping on an idle connection.
const CLIENT_PATIENCE: Duration = Duration::from_secs(30);
/// Within the 30 seconds that a pod has by default.
const DRAIN_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServeError {
    #[error("pass --tls-certs-dir or set TLS_SERVER_CERTS_DIR, or pass --insecure to serve anyone")]
    NoCertificates,
    #[error("cannot read {path:?}: {cause}; the folder must hold tls.crt, tls.key and ca.crt")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(
        "cannot use tls.crt, tls.key and ca.crt in {folder:?}: {cause}; each must be PEM, and the \
         key must be the certificate's"
    )]
    Certificates { folder: PathBuf, cause: String },
    #[error("cannot listen on {address:?}: {cause}; choose another --address, such as :9443")]
    Listen { address: String, cause: io::Error },
    #[error(transparent)]
    Transport(#[from] transport::Error),
    #[error(transparent)]
    Process(#[from] io::Error),
}

/// The function, listening but not yet answering.
#[derive(Debug)]
pub struct Server {
    transport: transport::Server,
    listener: TcpListener,
    service: FunctionRunnerServiceServer<Function>,
}

impl Server {
    pub async fn bind(flags: &Flags) -> Result<Self, ServeError> {
        let mut transport = transport::Server::builder()
            .http2_keepalive_interval(Some(CLIENT_PATIENCE))
            .http2_keepalive_timeout(Some(CLIENT_PATIENCE));
        if !flags.insecure {
            let folder = flags.tls_certs_dir.as_ref().filter(|folder| !folder.is_empty());
            transport = with_tls(transport, Path::new(folder.ok_or(ServeError::NoCertificates)?))?;
        }
        let listener = listen(&flags.address)
            .await
            .map_err(|cause| ServeError::Listen { address: flags.address.clone(), cause })?;
        let service =
            FunctionRunnerServiceServer::new(Function { debugs: flags.debug, ttl: flags.ttl })
                .max_decoding_message_size(usize::from(flags.max_recv_message_size) << 20);
        Ok(Self { transport, listener, service })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Answers until `shutdown` is ready, and then finishes the calls that have begun.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) -> Result<(), ServeError> {
        let incoming = TcpIncoming::from(self.listener).with_nodelay(Some(true));
        let (drain, draining) = tokio::sync::oneshot::channel();
        let draining = async { _ = draining.await };
        let deadline = async {
            shutdown.await;
            _ = drain.send(());
            tokio::time::sleep(DRAIN_PATIENCE).await;
            tracing::warn!("closing the connections that are still open");
        };
        let serving = self.transport.serve_with_incoming_shutdown(self.service, incoming, draining);
        tokio::select! {
            served = serving => Ok(served?),
            () = deadline => Ok(()),
        }
    }
}

fn with_tls(transport: transport::Server, folder: &Path) -> Result<transport::Server, ServeError> {
    let read = |name| {
        let path = folder.join(name);
        fs::read(&path).map_err(|cause| ServeError::Unreadable { path, cause })
    };
    let tls = ServerTlsConfig::new()
        .identity(Identity::from_pem(read("tls.crt")?, read("tls.key")?))
        .client_ca_root(Certificate::from_pem(read("ca.crt")?))
        .timeout(CLIENT_PATIENCE);
    transport.tls_config(tls).map_err(|error| ServeError::Certificates {
        folder: folder.to_owned(),
        cause: error.source().unwrap_or(&error).to_string(),
    })
}

async fn listen(address: &str) -> io::Result<TcpListener> {
    let Some(port) = address.strip_prefix(':').and_then(|port| port.parse().ok()) else {
        return TcpListener::bind(address).await;
    };
    // The first takes both families, where the machine has IPv6.
    let any = [Ipv6Addr::UNSPECIFIED.into(), Ipv4Addr::UNSPECIFIED.into()];
    TcpListener::bind(&any.map(|ip| SocketAddr::new(ip, port))[..]).await
}

#[derive(Debug)]
struct Function {
    debugs: bool,
    ttl: Duration,
}

#[tonic::async_trait]
impl FunctionRunnerService for Function {
    async fn run_function(
        &self,
        request: Request<RunFunctionRequest>,
    ) -> Result<Response<RunFunctionResponse>, Status> {
        call::answer(request.into_inner(), self.debugs, self.ttl).map(Response::new).map_err(
            |refusal| {
                tracing::warn!(%refusal, "a request is refused");
                Status::invalid_argument(refusal.to_string())
            },
        )
    }
}
