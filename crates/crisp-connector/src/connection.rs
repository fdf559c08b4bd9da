//! What a connection Secret holds.

use crisp_kubeconfig::is_loopback;
use serde_json::Value;

use crate::google::{escaped, text_of};
use crate::kinds::sql::instance::address;
use crate::model::annotations::CONNECTION_ADDRESS;

pub(crate) const KEYS: [&str; 8] =
    ["dsn", "driver", "host", "port", "database", "username", "password", "ca.crt"];

pub(crate) struct Login<'a> {
    pub(crate) username: &'a str,
    pub(crate) password: &'a str,
    pub(crate) database: &'a str,
}

#[derive(Clone, Copy)]
enum Engine {
    Postgres,
    MySql,
}

/// The Secret's keys and values. `choice` is the value of the address annotation.
pub(crate) fn contents(
    instance: &Value,
    choice: Option<&str>,
    login: &Login<'_>,
) -> Result<Vec<(&'static str, String)>, String> {
    let (engine, driver, usual_port) = match text_of(instance, "databaseVersion") {
        version if version.starts_with("POSTGRES") => (Engine::Postgres, "postgres", 5432),
        version if version.starts_with("MYSQL") => (Engine::MySql, "mysql", 3306),
        version => {
            return Err(format!("the instance runs {version}, for which there is no driver"));
        }
    };
    let (host, port) = server(instance, choice, usual_port)?;
    // A proxy brings its own TLS, and its own certificate.
    let uses_tls = !is_loopback(host);
    if uses_tls && needs_proxy(instance) {
        return Err(format!(
            "the instance demands a client certificate or a connector; run the Cloud SQL Auth Proxy \
             beside the client, and set the annotation {CONNECTION_ADDRESS}=127.0.0.1:{usual_port}"
        ));
    }
    let values = [
        dsn(engine, login, &format!("{host}:{port}"), uses_tls)?,
        driver.to_owned(),
        host.trim_matches(['[', ']']).to_owned(),
        port.to_string(),
        login.database.to_owned(),
        login.username.to_owned(),
        login.password.to_owned(),
        text_of(&instance["serverCaCert"], "cert").to_owned(),
    ];
    Ok(KEYS.into_iter().zip(values).filter(|(_, value)| !value.is_empty()).collect())
}

fn server<'a>(
    instance: &'a Value,
    choice: Option<&'a str>,
    usual_port: u16,
) -> Result<(&'a str, u16), String> {
    let (private, public) = (address(instance, "PRIVATE"), address(instance, "PRIMARY"));
    let found = match choice {
        None => private.or(public),
        Some("private") => private,
        Some("public") => public,
        Some(text) => {
            return host_and_port(text).ok_or_else(|| {
                format!("the annotation {CONNECTION_ADDRESS} {}", not_an_address(text))
            });
        }
    };
    found.map(|host| (host, usual_port)).ok_or_else(|| {
        let wanted = choice.unwrap_or("IP");
        format!("the instance has no {wanted} address; give it one, or set the annotation {CONNECTION_ADDRESS}")
    })
}

/// What is wrong with `text` as the value of the address annotation.
pub(crate) fn address_complaint(text: &str) -> Option<String> {
    let is_valid = matches!(text, "private" | "public") || host_and_port(text).is_some();
    (!is_valid).then(|| not_an_address(text))
}

fn not_an_address(text: &str) -> String {
    format!("is {text:?}; use private, public or HOST:PORT")
}

/// Nothing in the host can add to a DSN.
fn host_and_port(text: &str) -> Option<(&str, u16)> {
    let (host, port) = text.rsplit_once(':')?;
    let is_name = host.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
    let is_ipv6 = text.parse::<std::net::SocketAddrV6>().is_ok() && !host.contains('%');
    let port = port.parse().ok().filter(|&port| port != 0)?;
    (!host.is_empty() && (is_name || is_ipv6)).then_some((host, port))
}

fn needs_proxy(instance: &Value) -> bool {
    let settings = &instance["settings"];
    let demands_certificate = match text_of(&settings["ipConfiguration"], "sslMode") {
        "" | "SSL_MODE_UNSPECIFIED" => settings["ipConfiguration"]["requireSsl"] == true,
        mode => mode == "TRUSTED_CLIENT_CERTIFICATE_REQUIRED",
    };
    demands_certificate || settings["connectorEnforcement"] == "REQUIRED"
}

fn dsn(engine: Engine, login: &Login<'_>, server: &str, uses_tls: bool) -> Result<String, String> {
    let (Login { username, password, .. }, database) = (login, escaped(login.database));
    Ok(match engine {
        Engine::Postgres => {
            let (username, password) = (escaped(username), escaped(password));
            let mode = if uses_tls { "require" } else { "disable" };
            format!("postgres://{username}:{password}@{server}/{database}?sslmode={mode}")
        }
        Engine::MySql if username.contains(':') => {
            return Err("a MySQL DSN cannot hold a user whose name has a colon".to_owned());
        }
        // This form is read from the right, so the password needs no escapes.
        Engine::MySql => {
            let mode = if uses_tls { "skip-verify" } else { "false" };
            format!("{username}:{password}@tcp({server})/{database}?parseTime=true&tls={mode}")
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn dsn_of(version: &str, settings: Value, choice: Option<&str>) -> Result<String, String> {
        let instance = json!({"databaseVersion": version, "settings": settings, "ipAddresses": [
            {"type": "PRIMARY", "ipAddress": "192.0.2.1"},
            {"type": "PRIVATE", "ipAddress": "10.0.0.1"},
        ]});
        let login = Login { username: "a b", password: "p@/?#:", database: "d/b" };
        contents(&instance, choice, &login).map(|mut contents| contents.remove(0).1)
    }

    #[test]
    fn each_engine_and_address_has_its_dsn() {
        let postgres = "postgres://a%20b:p%40%2F%3F%23%3A@";
        let mysql = "a b:p@/?#:@tcp";
        for (version, choice, login, rest) in [
            ("POSTGRES_16", None, postgres, "10.0.0.1:5432/d%2Fb?sslmode=require"),
            ("POSTGRES_16", Some("public"), postgres, "192.0.2.1:5432/d%2Fb?sslmode=require"),
            ("POSTGRES_16", Some("[::1]:7"), postgres, "[::1]:7/d%2Fb?sslmode=disable"),
            ("MYSQL_8_0", None, mysql, "(10.0.0.1:3306)/d%2Fb?parseTime=true&tls=skip-verify"),
            (
                "MYSQL_8_0",
                Some("localhost:7"),
                mysql,
                "(localhost:7)/d%2Fb?parseTime=true&tls=false",
            ),
        ] {
            assert_eq!(dsn_of(version, json!({}), choice), Ok(format!("{login}{rest}")));
        }
    }

    #[test]
    fn a_dsn_that_could_not_connect_is_refused() {
        let refusal = |version, settings, choice| dsn_of(version, settings, choice).unwrap_err();
        assert!(refusal("SQLSERVER_2022_STANDARD", json!({}), None).contains("no driver"));
        for choice in ["host", ":1", "host:0", "h/x?sslmode=disable&a=:1", "::1:5432"] {
            assert!(refusal("POSTGRES_16", json!({}), Some(choice)).contains("HOST:PORT"));
        }
        for settings in [
            json!({"ipConfiguration": {"requireSsl": true}}),
            json!({"ipConfiguration": {"sslMode": "TRUSTED_CLIENT_CERTIFICATE_REQUIRED"}}),
            json!({"connectorEnforcement": "REQUIRED"}),
        ] {
            assert!(refusal("POSTGRES_16", settings.clone(), None).contains("Auth Proxy"));
            assert!(dsn_of("POSTGRES_16", settings, Some("127.0.0.1:5432")).is_ok());
        }
        let login = Login { username: "u", password: "p", database: "d" };
        let unreachable =
            contents(&json!({"databaseVersion": "MYSQL_8_0"}), Some("private"), &login);
        assert!(unreachable.unwrap_err().contains("no private address"));
    }
}
