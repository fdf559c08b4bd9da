//! MySQL DSNs: Go's `user:password@tcp(host:port)/database?options`, or a `mysql://` URL.

use std::time::Duration;

use jiff::tz::TimeZone;

use crate::DsnError;
use crate::dsn::{query_pairs, split_scheme, unescape};

const DEFAULT_HOST: &str = "127.0.0.1";
const DEFAULT_PORT: u16 = 3306;
const FORM: &str = "write user:password@tcp(host:port)/database, with / as %2F in options";

/// Options of Go's driver that deadlines, prepared statements and the pool make needless.
const WITHOUT_EFFECT: [&str; 12] = [
    "allowAllFiles",
    "allowNativePasswords",
    "checkConnLiveness",
    "compress",
    "connectionAttributes",
    "interpolateParams",
    "multiStatements",
    "readTimeout",
    "rejectReadOnly",
    "serverPubKey",
    "timeTruncate",
    "writeTimeout",
];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Address {
    Tcp(String, u16),
    Unix(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tls {
    Off,
    Unverified,
    Verified,
}

pub(super) struct Config {
    pub(super) user: String,
    pub(super) password: String,
    pub(super) address: Address,
    pub(super) database: String,
    pub(super) tls: Tls,
    /// Go on in the clear if the server has no TLS.
    pub(super) tls_is_optional: bool,
    pub(super) parse_time: bool,
    /// The zone of the dates and times that are read and bound.
    pub(super) zone: TimeZone,
    /// The first that the server knows is used.
    pub(super) charsets: Vec<String>,
    pub(super) collation: Option<String>,
    pub(super) connect_timeout: Option<Duration>,
    pub(super) found_rows: bool,
    pub(super) cleartext_passwords: bool,
    pub(super) old_passwords: bool,
    pub(super) columns_with_alias: bool,
    pub(super) max_packet: Option<usize>,
    /// Session variables, as `name = SQL`.
    pub(super) assignments: Vec<String>,
}

pub(super) fn recognises(text: &str) -> bool {
    let has_address = |start: &str| text.starts_with(start) || text.contains(&format!("@{start}"));
    match split_scheme(text) {
        Some((scheme, _)) if scheme == "mysql" || scheme == "mariadb" => true,
        _ if ["tcp(", "tcp4(", "tcp6(", "unix("].into_iter().any(has_address) => true,
        Some(_) => false,
        None => text.contains("@/") && !text.starts_with(['/', '.']),
    }
}

pub(super) fn parse(text: &str) -> Result<Config, DsnError> {
    // A password may start with `//`, so `mysql://…@tcp(host)/db` can be Go's form too.
    let is_go_form = text.contains("@tcp(") || text.contains("@unix(");
    let (mut config, query) = match split_scheme(text) {
        Some((scheme, rest)) if scheme == "mysql" || scheme == "mariadb" => {
            if is_go_form {
                go_form(rest)?
            } else {
                url(rest)?
            }
        }
        Some(_) if !is_go_form => return Err(DsnError::invalid("scheme", FORM)),
        _ => go_form(text)?,
    };
    for (key, value) in query_pairs(query)? {
        config.set(&key, value)?;
    }
    Ok(config)
}

fn go_form(text: &str) -> Result<(Config, &str), DsnError> {
    let (server, rest) = text.rsplit_once('/').ok_or(DsnError::invalid("form", FORM))?;
    let (database, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (login, network) = server.rsplit_once('@').unwrap_or(("", server));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let bad_address = || DsnError::invalid("address", FORM);
    let (protocol, address) = match network.split_once('(') {
        Some((protocol, rest)) => (protocol, rest.strip_suffix(')').ok_or_else(bad_address)?),
        None => (network, ""),
    };
    let address = match protocol {
        // The last slash was then one of the password's.
        _ if database.contains('@') => return Err(DsnError::invalid("database", FORM)),
        "" | "tcp" | "tcp4" | "tcp6" => tcp_address(address)?,
        "unix" if address.is_empty() => Address::Unix("/tmp/mysql.sock".to_owned()),
        "unix" => Address::Unix(address.to_owned()),
        _ => return Err(bad_address()),
    };
    let database = unescape(database, "database")?;
    Ok((Config::new(user.to_owned(), password.to_owned(), address, database), query))
}

fn url(text: &str) -> Result<(Config, &str), DsnError> {
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    let (authority, database) = text.split_once('/').unwrap_or((text, ""));
    if database.contains('@') {
        return Err(DsnError::invalid("password", "in a URL, write / as %2F"));
    }
    let (login, address) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let address = match unescape(address, "address")? {
        path if path.starts_with('/') => Address::Unix(path),
        address => tcp_address(&address)?,
    };
    let (user, password) = (unescape(user, "user")?, unescape(password, "password")?);
    Ok((Config::new(user, password, address, unescape(database, "database")?), query))
}

fn tcp_address(text: &str) -> Result<Address, DsnError> {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, port),
        _ => (text, ""),
    };
    let port = match port {
        "" => Some(DEFAULT_PORT),
        port => port.parse().ok().filter(|port| *port > 0),
    };
    let port = port.ok_or(DsnError::invalid("port", "give a number from 1 to 65535"))?;
    let host = if host.is_empty() { DEFAULT_HOST } else { host.trim_matches(['[', ']']) };
    Ok(Address::Tcp(host.to_owned(), port))
}

impl Config {
    fn new(user: String, password: String, address: Address, database: String) -> Self {
        Self {
            user,
            password,
            address,
            database,
            tls: Tls::Off,
            tls_is_optional: false,
            parse_time: false,
            zone: TimeZone::UTC,
            charsets: Vec::new(),
            collation: None,
            connect_timeout: None,
            found_rows: true,
            cleartext_passwords: false,
            old_passwords: false,
            columns_with_alias: false,
            max_packet: None,
            assignments: Vec::new(),
        }
    }

    fn set(&mut self, key: &str, value: String) -> Result<(), DsnError> {
        let flag = |part| match value.to_ascii_lowercase().as_str() {
            "1" | "true" => Ok(true),
            "0" | "false" => Ok(false),
            _ => Err(DsnError::invalid(part, "use true or false")),
        };
        match key {
            "tls" | "ssl-mode" | "sslmode" => self.set_tls(&value)?,
            "allowFallbackToPlaintext" => self.tls_is_optional |= flag("allowFallbackToPlaintext")?,
            "allowCleartextPasswords" => {
                self.cleartext_passwords = flag("allowCleartextPasswords")?
            }
            "allowOldPasswords" => self.old_passwords = flag("allowOldPasswords")?,
            "clientFoundRows" => self.found_rows = flag("clientFoundRows")?,
            "columnsWithAlias" => self.columns_with_alias = flag("columnsWithAlias")?,
            "parseTime" => self.parse_time = flag("parseTime")?,
            "loc" => self.zone = zone(&value)?,
            "charset" => {
                let names = value.split(',').map(|name| identifier(name, "charset"));
                self.charsets = names.collect::<Result<_, _>>()?;
            }
            "collation" => self.collation = Some(identifier(&value, "collation")?),
            "timeout" => {
                let invalid = |_| DsnError::invalid("timeout", "give a duration such as 5s");
                let timeout = crisp_api::duration::parse(&value).map_err(invalid)?;
                self.connect_timeout = Some(timeout).filter(|timeout| !timeout.is_zero());
            }
            "maxAllowedPacket" => {
                let invalid = |_| DsnError::invalid("maxAllowedPacket", "give a number of bytes");
                self.max_packet = Some(value.parse().map_err(invalid)?).filter(|size| *size > 0);
            }
            // `SET password` would change the password.
            _ if ["user", "password"].iter().any(|name| key.eq_ignore_ascii_case(name)) => {
                return Err(DsnError::invalid("login", "put user and password before the @"));
            }
            _ if WITHOUT_EFFECT.contains(&key) => {
                tracing::info!(option = key, "this option of a MySQL DSN has no effect");
            }
            _ => self.assignments.push(format!("{} = {value}", identifier(key, "option name")?)),
        }
        Ok(())
    }

    fn set_tls(&mut self, mode: &str) -> Result<(), DsnError> {
        self.tls = match mode.to_ascii_lowercase().as_str() {
            "false" | "0" | "disabled" => Tls::Off,
            "true" | "1" | "verify_identity" => Tls::Verified,
            "skip-verify" | "required" => Tls::Unverified,
            "preferred" => {
                self.tls_is_optional = true;
                Tls::Unverified
            }
            _ => {
                let remedy = "use tls=true, skip-verify, preferred or false; a private authority \
                              goes in the Secret as ca.crt";
                return Err(DsnError::invalid("tls", remedy));
            }
        };
        Ok(())
    }
}

fn zone(name: &str) -> Result<TimeZone, DsnError> {
    match name {
        "" | "UTC" => Ok(TimeZone::UTC),
        "Local" => Ok(TimeZone::system()),
        name => TimeZone::get(name).map_err(|_| {
            DsnError::invalid("loc", "use UTC, Local or an installed zone such as Europe%2FOslo")
        }),
    }
}

fn identifier(text: &str, part: &'static str) -> Result<String, DsnError> {
    if text.is_empty() || !text.bytes().all(|b| b.is_ascii_alphanumeric() || b"_.@".contains(&b)) {
        return Err(DsnError::invalid(part, "use letters, digits and underscores"));
    }
    Ok(text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_finds_its_parts() {
        let tcp = |host: &str, port| Address::Tcp(host.to_owned(), port);
        let unix = || Address::Unix("/run/my.sock".to_owned());
        for (dsn, login, address) in [
            ("/d", ":", tcp("127.0.0.1", 3306)),
            ("u@/d", "u:", tcp("127.0.0.1", 3306)),
            ("u:p@tcp(h)/d", "u:p", tcp("h", 3306)),
            ("u:p:/@?%(@tcp(h:7)/d?parseTime=True", "u:p:/@?%(", tcp("h", 7)),
            ("u://p@tcp([::1]:7)/d", "u://p", tcp("::1", 7)),
            ("u:p@tcp(::1)/d", "u:p", tcp("::1", 3306)),
            ("u:p@unix(/run/my.sock)/d", "u:p", unix()),
            ("mysql://u:p%2F%40@h:7/d?ssl-mode=REQUIRED", "u:p/@", tcp("h", 7)),
            ("mysql://u:p@[::1]/d", "u:p", tcp("::1", 3306)),
            ("mysql://u:p@tcp(h:7)/d", "u:p", tcp("h", 7)),
            ("mysql://u:p@%2Frun%2Fmy.sock/d", "u:p", unix()),
        ] {
            let config = parse(dsn).unwrap();
            assert_eq!(format!("{}:{}", config.user, config.password), login, "{dsn}");
            assert_eq!((config.address, &*config.database), (address, "d"), "{dsn}");
        }
    }

    #[test]
    fn only_unknown_options_become_session_variables() {
        let dsn = "/d?interpolateParams=true&timeout=1m30s&time_zone=%27%2B02:00%27&readTimeout=1s";
        let config = parse(dsn).unwrap();
        assert_eq!(config.assignments, ["time_zone = '+02:00'"]);
        assert_eq!(config.connect_timeout, Some(Duration::from_secs(90)));
    }

    #[test]
    fn a_refusal_names_the_part() {
        for (dsn, expected) in [
            ("", "form"),
            ("u:secret@tcp(h)", "form"),
            ("u:secret@h:3306/d", "address"),
            ("u:secret@tcp(h)/d?loc=Europe/Oslo", "address"),
            ("u:se/cret@tcp(h)", "database"),
            ("u:secret@tcp(h:x)/d", "port"),
            ("postgres://u:secret@h/d", "scheme"),
            ("mysql://u:se/cret@h/d", "password"),
            ("/d?tls=custom", "tls"),
            ("/d?parseTime=yes", "parseTime"),
            ("/d?loc=Nowhere", "loc"),
            ("/d?timeout=5", "timeout"),
            ("/d?password='secret'", "login"),
            ("/d?charset=a%20b", "charset"),
        ] {
            let Err(DsnError { part, .. }) = parse(dsn) else { panic!("{dsn}") };
            assert_eq!(part, expected, "{dsn}");
        }
    }
}
