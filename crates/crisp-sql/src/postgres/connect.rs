//! Finding a server among the DSN's hosts, and opening a session with it.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use postgres_protocol::message::frontend;
use rustls::ClientConfig;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio::time::timeout;

use super::auth::{self, Refusal};
use super::config::{Config, Host, SslMode, Target};
use super::connection::PostgresConnection;
use super::dsn::Keys;
use super::errors::ServerError;
use super::statements::{SchemaEpoch, Statements};
use super::subscription::PostgresSubscription;
use super::wire::{Stream, Wire, lost, malformed, tag, unsendable};
use super::{pooler, tls};
use crate::time::UnixTime;
use crate::{Cell, Connection, Connector, Error, RelationReader, Subscription, Transport, echo};

/// Without `connect_timeout`, how long an address gets while others are left to try.
const FAILOVER_TIMEOUT: Duration = Duration::from_secs(3);
const NO_TLS: &str = "the server does not offer TLS";

pub(super) struct PostgresConnector {
    config: Config,
    notifies: bool,
    epoch: SchemaEpoch,
    connects: AtomicUsize,
}

#[async_trait]
impl Connector for PostgresConnector {
    fn relation_reader(&self) -> Option<RelationReader> {
        Some(RelationReader(&super::relations::Reader))
    }

    fn transport(&self) -> Transport {
        self.config.transport()
    }

    /// PostgreSQL writes a `T` and no `Z`, so any other spelling is a text's.
    fn time_in_json(&self, text: &str) -> Option<Timestamp> {
        let is_time = text.contains('T') && !text.ends_with('Z');
        UnixTime::parse(text.as_bytes()).filter(|_| is_time)?.timestamp()
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Error> {
        Ok(Box::new(self.session().await?))
    }

    async fn listen(&self, channel: &str) -> Result<Option<Box<dyn Subscription>>, Error> {
        if !self.notifies {
            return Ok(None);
        }
        let wire = self.session().await?.into_wire();
        Ok(Some(Box::new(PostgresSubscription::start(wire, channel).await?)))
    }
}

impl PostgresConnector {
    pub(super) fn new(config: Config, notifies: bool) -> Self {
        Self { config, notifies, epoch: SchemaEpoch::default(), connects: AtomicUsize::new(0) }
    }

    async fn session(&self) -> Result<PostgresConnection, Error> {
        match self.config.target {
            Target::PreferStandby => match self.find(Target::Standby).await {
                Ok(standby) => Ok(standby),
                Err(_) => self.find(Target::Any).await,
            },
            target => self.find(target).await,
        }
    }

    async fn find(&self, target: Target) -> Result<PostgresConnection, Error> {
        let mut hosts: Vec<_> = self.config.hosts.iter().collect();
        if self.config.balance_hosts {
            let first = self.connects.fetch_add(1, Ordering::Relaxed) % hosts.len().max(1);
            hosts.rotate_left(first);
        }
        let mut failures = Vec::new();
        for (index, host) in hosts.iter().enumerate() {
            let more_hosts = index + 1 < hosts.len();
            let addresses = self.in_time(more_hosts, resolve(host)).await;
            let addresses = addresses.map_err(|error| failures.push(error.to_string()));
            let mut addresses = addresses.unwrap_or_default().into_iter();
            while let Some(address) = addresses.next() {
                let more = more_hosts || addresses.len() > 0;
                match self.in_time(more, self.open(host, address, target)).await {
                    Ok(connection) => return Ok(connection),
                    Err(error) => failures.push(error.to_string()),
                }
            }
        }
        failures.dedup();
        Err(Error::unavailable(failures.join("; ")))
    }

    async fn in_time<T>(
        &self,
        has_alternative: bool,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let limit = self.config.connect_timeout.or(has_alternative.then_some(FAILOVER_TIMEOUT));
        let Some(limit) = limit else { return work.await };
        let late = |_| Err(Error::unavailable(format!("no answer from the database in {limit:?}")));
        timeout(limit, work).await.unwrap_or_else(late)
    }

    async fn open(
        &self,
        host: &Host,
        address: Address,
        target: Target,
    ) -> Result<PostgresConnection, Error> {
        let mut connection = match self.log_in(host, address.clone(), &self.config.settings).await {
            Err(error) if pooler::refuses_settings(&error) => {
                let (at_start_up, standing) = pooler::split(&self.config.settings)?;
                let mut connection = self.log_in(host, address, &at_start_up).await?;
                for (name, value) in &standing {
                    connection.set_in_each_transaction(name, value);
                }
                connection
            }
            other => other?,
        };
        set_up(&mut connection).await?;
        if !suits(&mut connection, target).await? {
            Box::new(connection).close().await;
            return Err(Error::unavailable("the server does not match target_session_attrs"));
        }
        Ok(connection)
    }

    async fn log_in(
        &self,
        host: &Host,
        address: Address,
        settings: &Keys,
    ) -> Result<PostgresConnection, Error> {
        let mode = if host.socket().is_some() { SslMode::Disable } else { self.config.ssl_mode };
        let tls_first = mode >= SslMode::Prefer;
        let may_switch = matches!(mode, SslMode::Allow | SslMode::Prefer);
        match self.start(host, address.clone(), tls_first, settings).await {
            Ok(connection) => Ok(connection),
            Err(first) if may_switch && first.about_transport => {
                let both = |second: Refusal| match (first.error.to_string(), second.error) {
                    // The mode allows that, so it is not why the login failed.
                    (first, error) if first == NO_TLS && !second.about_transport => error,
                    (first, second) if first == second.to_string() => second,
                    (first, second) => Error::unavailable(format!("{first}; {second}")),
                };
                self.start(host, address, !tls_first, settings).await.map_err(both)
            }
            Err(refusal) => Err(refusal.error),
        }
    }

    async fn start(
        &self,
        host: &Host,
        address: Address,
        use_tls: bool,
        settings: &Keys,
    ) -> Result<PostgresConnection, Refusal> {
        let config = &self.config;
        let tls = if use_tls { Some(config.tls.client_config().await?) } else { None };
        let route = Route { address, tls: tls.map(|tls| (tls, host.name.clone())) };
        let mut wire = route.dial().await?;
        let login = [("user", config.user.as_str()), ("database", &config.database)];
        let settings = settings.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        frontend::startup_message(login.into_iter().chain(settings), &mut wire.output)
            .map_err(unsendable)?;
        wire.send().await?;
        auth::log_in(&mut wire, config, host).await.map_err(|refusal| self.masked(&refusal))?;
        let mut canceller = Canceller { route, process: 0, secret: 0 };
        loop {
            match wire.next().await? {
                (tag::BACKEND_KEY_DATA, mut body) => {
                    (canceller.process, canceller.secret) = (body.int32()?, body.int32()?);
                }
                (tag::PARAMETER_STATUS | tag::NOTICE, _) => {}
                (tag::READY_FOR_QUERY, _) => break,
                (tag::ERROR, body) => return Err(self.masked(&ServerError::parse(body).into())),
                _ => return Err(malformed().into()),
            }
        }
        let statements = Statements::new(config.statement_cache_capacity, Arc::clone(&self.epoch));
        Ok(PostgresConnection::new(wire, canceller, statements))
    }

    /// Of the DSN, only a setting's name that looks like one may show.
    fn masked(&self, refusal: &Refusal) -> Refusal {
        let Config { user, database, settings, .. } = &self.config;
        let odd_names =
            settings.keys().filter(|key| key.contains(|c| !echo::is_word(c) && c != '.'));
        let parts = [user, database].into_iter().chain(settings.values()).chain(odd_names);
        let error = echo::login_refusal(&refusal.error, parts.map(String::as_str));
        Refusal { error, about_transport: refusal.about_transport }
    }
}

async fn set_up(connection: &mut PostgresConnection) -> Result<(), Error> {
    const ROUNDS_FLOATS: &str = "SELECT pg_catalog.current_setting('extra_float_digits')::int < 1";
    // Other styles name time zones by ambiguous abbreviations. The order of day and month is kept.
    connection.simple_query("SET DateStyle TO ISO").await?;
    // Not for the session: unlike the style of dates, a pooler would not carry it along.
    if connection
        .ask(ROUNDS_FLOATS)
        .await?
        .get(0)
        .is_some_and(|row| row.cell(0) == Cell::Bool(true))
    {
        connection.set_in_each_transaction("extra_float_digits", "3");
    }
    Ok(())
}

async fn suits(connection: &mut PostgresConnection, target: Target) -> Result<bool, Error> {
    const READ_ONLY: &str = "SELECT pg_catalog.current_setting('transaction_read_only') = 'on'";
    const STANDBY: &str = "SELECT pg_catalog.pg_is_in_recovery()";
    let (question, wanted) = match target {
        Target::Any | Target::PreferStandby => return Ok(true),
        Target::ReadWrite => (READ_ONLY, false),
        Target::ReadOnly => (READ_ONLY, true),
        Target::Primary => (STANDBY, false),
        Target::Standby => (STANDBY, true),
    };
    let rows = connection.ask(question).await?;
    Ok(rows.get(0).is_some_and(|row| row.cell(0) == Cell::Bool(wanted)))
}

#[derive(Clone)]
enum Address {
    Tcp(SocketAddr),
    Unix(PathBuf),
}

async fn resolve(host: &Host) -> Result<Vec<Address>, Error> {
    if let Some(socket) = host.socket() {
        return Ok(vec![Address::Unix(socket)]);
    }
    if let Some(address) = host.address {
        return Ok(vec![Address::Tcp((address, host.port).into())]);
    }
    let found = tokio::net::lookup_host((host.name.as_str(), host.port)).await;
    let failed = |error| Error::unavailable(format!("cannot find the database's host: {error}"));
    Ok(found.map_err(failed)?.map(Address::Tcp).collect())
}

/// The way to one server.
struct Route {
    address: Address,
    /// With the name to verify.
    tls: Option<(Arc<ClientConfig>, String)>,
}

impl Route {
    async fn dial(&self) -> Result<Wire, Refusal> {
        let failed = |error| Error::unavailable(format!("cannot reach the database: {error}"));
        let mut stream = match &self.address {
            Address::Unix(path) => {
                return Ok(Wire::new(Stream::Unix(
                    UnixStream::connect(path).await.map_err(failed)?,
                )));
            }
            Address::Tcp(address) => TcpStream::connect(address).await.map_err(failed)?,
        };
        stream.set_nodelay(true).map_err(failed)?;
        let Some((config, name)) = &self.tls else { return Ok(Wire::new(Stream::Tcp(stream))) };
        let mut request = bytes::BytesMut::new();
        frontend::ssl_request(&mut request);
        stream.write_all(&request).await.map_err(lost)?;
        let no_tls =
            |message| Refusal { error: Error::unavailable(message), about_transport: true };
        // One byte and no more: nothing sent before the handshake may pass for encrypted.
        match stream.read_u8().await.map_err(lost)? {
            b'S' => {}
            b'N' => return Err(no_tls(NO_TLS.to_owned())),
            tag::ERROR => return Err(Error::unavailable("the server refused to connect").into()),
            _ => return Err(malformed().into()),
        }
        match tls::handshake(Arc::clone(config), name, stream).await {
            Ok(stream) => Ok(Wire::new(Stream::Tls(Box::new(stream)))),
            Err(error) => Err(no_tls(format!("the TLS handshake failed: {error}"))),
        }
    }
}

/// Cancels a session's statement, from a second connection to the very same address.
pub(super) struct Canceller {
    route: Route,
    process: i32,
    secret: i32,
}

impl Canceller {
    #[cfg(fuzzing)]
    pub(super) fn unreachable() -> Self {
        Self {
            route: Route { address: Address::Unix(PathBuf::new()), tls: None },
            process: 0,
            secret: 0,
        }
    }

    /// Returns once the server has acted on the request.
    pub(super) async fn cancel(&self) -> Result<(), Error> {
        let mut wire = self.route.dial().await.map_err(|refusal| refusal.error)?;
        frontend::cancel_request(self.process, self.secret, &mut wire.output);
        wire.send().await?;
        wire.closed().await;
        Ok(())
    }
}
