//! Opening and setting up a session, and ending one from outside.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use mysql_async::prelude::Queryable;
use mysql_async::{ClientIdentity, Conn, DriverError, Opts, OptsBuilder, SslOpts};
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::connection::MySqlConnection;
use super::dsn::{self, Address, Config, Tls};
use super::errors::classify;
use super::values::instant;
use crate::{
    Connection, Connector, Dsn, DsnError, Error, Login, Passwords, RelationReader, Transport, echo,
    pem,
};

/// Without it, as on RDS by default, a value that does not fit is cut and the write succeeds.
const STRICT_MODE: &str = "sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')";

pub(super) struct MySqlConnector {
    config: Arc<Config>,
    dsn: Dsn,
    options: OnceCell<Opts>,
    tokens: Option<Tokens>,
}

/// The passwords of a projection with `auth`.
#[derive(Clone)]
struct Tokens {
    passwords: Passwords,
    login: Login,
}

/// `options`, ready for one new connection.
async fn with_token(options: &Opts, tokens: Option<&Tokens>) -> Result<Opts, Error> {
    let Some(Tokens { passwords, login }) = tokens else { return Ok(options.clone()) };
    let password = passwords.fetch(login).await?;
    // A server that checks tokens needs the token itself, and not a hash of it.
    let options = OptsBuilder::from_opts(options.clone()).enable_cleartext_plugin(true);
    Ok(options.pass(Some(password.expose())).into())
}

#[async_trait]
impl Connector for MySqlConnector {
    fn relation_reader(&self) -> Option<RelationReader> {
        Some(RelationReader(&super::relations::Reader))
    }

    /// MySQL writes a space and no zone, so any other spelling is a text's.
    fn time_in_json(&self, text: &str) -> Option<Timestamp> {
        let is_time = self.config.parse_time && !text.contains(['T', 'Z', '+']);
        instant(text.as_bytes(), &self.config.zone).filter(|_| is_time)?.timestamp()
    }

    fn transport(&self) -> Transport {
        match self.config.tls {
            _ if matches!(self.config.address, Address::Unix(_)) => Transport::Local,
            _ if self.config.tls_is_optional => Transport::Plain,
            Tls::Off => Transport::Plain,
            Tls::Unverified => Transport::Encrypted,
            Tls::Verified => Transport::Verified,
        }
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Error> {
        let mut conn = match self.config.connect_timeout {
            None => self.dial().await?,
            Some(limit) => timeout(limit, self.dial()).await.map_err(|_| {
                Error::unavailable(format!("no answer from the database in {limit:?}"))
            })??,
        };
        self.set_up(&mut conn).await.map_err(|error| self.refusal(error))?;
        let killer = Killer::of(&mut conn, self.tokens.clone()).await;
        let infers_types = infers_types(&mut conn).await.map_err(classify)?;
        Ok(Box::new(MySqlConnection::new(conn, Arc::clone(&self.config), killer, infers_types)))
    }
}

impl MySqlConnector {
    pub(super) fn new(dsn: &Dsn, passwords: Option<Passwords>) -> Result<Self, DsnError> {
        let config = dsn::parse(dsn.expose())?;
        if config.tls != Tls::Off {
            pem::check_material(dsn)?;
            // mysql_async uses the process's provider. One that is there already will do.
            let _ = pem::crypto_provider().install_default();
        }
        if config.tls == Tls::Unverified && dsn.ca().is_some() {
            tracing::warn!(
                "the Secret's ca.crt is not used: only tls=true verifies a MySQL server"
            );
        }
        let login = match &config.address {
            Address::Tcp(host, port) => Login::new(host, *port, &config.user),
            Address::Unix(path) => Login::new(path, 0, &config.user),
        };
        let tokens = passwords.map(|passwords| Tokens { passwords, login });
        Ok(Self { config: Arc::new(config), dsn: dsn.clone(), options: OnceCell::new(), tokens })
    }

    async fn dial(&self) -> Result<Conn, Error> {
        let options = self.options.get_or_init(|| self.options()).await;
        let options = with_token(options, self.tokens.as_ref()).await?;
        match Conn::new(options.clone()).await {
            Err(mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer))
                if self.config.tls_is_optional =>
            {
                Conn::new(OptsBuilder::from_opts(options).ssl_opts(None)).await
            }
            other => other,
        }
        .map_err(|error| self.refusal(error))
    }

    /// Of the DSN, only the name of a session variable may show.
    fn refusal(&self, error: mysql_async::Error) -> Error {
        let Config { user, database, assignments, .. } = &*self.config;
        let values = assignments.iter().filter_map(|it| Some(it.split_once(" = ")?.1));
        // The server adds the quotes that it shows.
        let values = values.map(|value| value.trim_matches(['\'', '"']));
        echo::login_refusal(&classify(error), values.chain([user.as_str(), database.as_str()]))
    }

    async fn options(&self) -> Opts {
        let config = &self.config;
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let builder = OptsBuilder::default()
            .user(given(&config.user))
            .pass(given(&config.password))
            .db_name(given(&config.database))
            // It would swap a loopback address for the server's socket, and so drop TLS.
            .prefer_socket(false)
            .tcp_nodelay(true)
            .stmt_cache_size(0)
            .client_found_rows(config.found_rows)
            .enable_cleartext_plugin(config.cleartext_passwords)
            .secure_auth(!config.old_passwords)
            .max_allowed_packet(config.max_packet);
        match &config.address {
            Address::Unix(path) => builder.socket(Some(path)),
            Address::Tcp(host, port) => {
                builder.ip_or_hostname(host).tcp_port(*port).ssl_opts(self.tls().await)
            }
        }
        .into()
    }

    async fn tls(&self) -> Option<SslOpts> {
        let identity = self.dsn.client_certificate().zip(self.dsn.client_key());
        let identity = identity
            .map(|(chain, key)| ClientIdentity::new(chain.to_vec().into(), key.to_vec().into()));
        let options = SslOpts::default().with_client_identity(identity);
        Some(match (self.config.tls, self.dsn.ca()) {
            (Tls::Off, _) => return None,
            (Tls::Unverified, _) => options.with_danger_accept_invalid_certs(true),
            (Tls::Verified, Some(ca)) => {
                options.with_disable_built_in_roots(true).with_root_certs(vec![ca.to_vec().into()])
            }
            (Tls::Verified, None) => {
                let roots = pem::system_roots().await;
                let options = options.with_disable_built_in_roots(!roots.is_empty());
                options.with_root_certs(roots.iter().map(|root| root.to_vec().into()).collect())
            }
        })
    }

    async fn set_up(&self, conn: &mut Conn) -> mysql_async::Result<()> {
        let config = &self.config;
        let collation = config.collation.as_deref();
        let collate = collation.map(|name| format!(" COLLATE {name}")).unwrap_or_default();
        let implied = collation.and_then(|name| name.split('_').next());
        let mut named = Ok(());
        for charset in config.charsets.iter().map(String::as_str).chain(implied) {
            named = conn.query_drop(format!("SET NAMES {charset}{collate}")).await;
            if named.is_ok() {
                break;
            }
        }
        named?;
        let given = config.assignments.iter().map(String::as_str);
        // Last, and always: without it a lone write would be reported done and never commit.
        let assignments = [STRICT_MODE].into_iter().chain(given).chain(["autocommit = 1"]);
        conn.query_drop(format!("SET {}", assignments.collect::<Vec<_>>().join(", "))).await
    }
}

/// Whether the server gives each placeholder a type when it prepares a statement.
async fn infers_types(conn: &mut Conn) -> mysql_async::Result<bool> {
    let row: Option<mysql_async::Row> = conn.query_first("SELECT VERSION()").await?;
    let version: Option<String> = row.and_then(|row| row.get_opt(0)?.ok());
    Ok(conn.server_version() >= (8, 0, 22) && !version.is_some_and(|it| it.contains("MariaDB")))
}

/// Ends a session from a second one.
///
/// That may reach another server, behind a balancer or after a restart, where the same id is a
/// stranger's. So the session is first recognised by the server's name and the client's port.
pub(super) struct Killer {
    options: Opts,
    /// The session may have outlived the token that it logged in with.
    tokens: Option<Tokens>,
    id: u32,
    fingerprint: Option<Vec<u8>>,
}

impl Killer {
    async fn of(conn: &mut Conn, tokens: Option<Tokens>) -> Self {
        let id = conn.id();
        Self { options: conn.opts().clone(), tokens, id, fingerprint: fingerprint(conn, id).await }
    }

    /// Ends the connection and not just its query: `KILL QUERY` is ignored by a statement that
    /// has yet to start, and lets one that is in `SLEEP` go on to commit.
    pub(super) async fn kill(&self) -> Result<(), Error> {
        let options = with_token(&self.options, self.tokens.as_ref()).await?;
        let mut conn = Conn::new(options).await.map_err(classify)?;
        if fingerprint(&mut conn, self.id).await == self.fingerprint {
            conn.query_drop(format!("KILL {}", self.id)).await.map_err(classify)?;
        }
        conn.disconnect().await.map_err(classify)
    }
}

/// `None` if the session is gone, or if the server keeps no such list.
async fn fingerprint(conn: &mut Conn, id: u32) -> Option<Vec<u8>> {
    let sql = format!(
        "SELECT CONCAT_WS(' ', @@hostname, @@port, host) \
         FROM information_schema.processlist WHERE id = {id}"
    );
    let row: mysql_async::Row = conn.query_first(sql).await.ok()??;
    row.get_opt(0)?.ok()
}
