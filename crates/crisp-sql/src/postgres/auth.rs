//! Logging in: trust, a client certificate, a password in the clear, MD5 or SCRAM.

use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{self, ScramSha256};
use postgres_protocol::message::frontend;

use super::config::{ChannelBinding, Config, Host};
use super::errors::ServerError;
use super::wire::{Body, Stream, Wire, malformed, tag, unsendable};
use super::{passfile, tls};
use crate::{Error, Login};

const OK: i32 = 0;
const CLEARTEXT: i32 = 3;
const MD5: i32 = 5;
const SASL: i32 = 10;
const SASL_CONTINUE: i32 = 11;
const SASL_FINAL: i32 = 12;

pub(super) struct Refusal {
    pub(super) error: Error,
    /// The same server might accept the other choice between TLS and none.
    pub(super) about_transport: bool,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, about_transport: false }
    }
}

impl From<ServerError> for Refusal {
    fn from(error: ServerError) -> Self {
        const NO_RULE_ADMITS: &str = "28000";
        Self { about_transport: error.code == NO_RULE_ADMITS, error: error.into() }
    }
}

/// Answers the server's requests, up to its `AuthenticationOk`.
pub(super) async fn log_in(wire: &mut Wire, config: &Config, host: &Host) -> Result<(), Refusal> {
    let (method, data) = request(wire).await?;
    if method != SASL && config.channel_binding == ChannelBinding::Require {
        return Err(no_channel_binding().into());
    }
    if method == OK {
        return Ok(());
    }
    let password = password(config, host).await?;
    match method {
        CLEARTEXT => send_password(wire, &password).await?,
        MD5 => {
            let hash = md5_hash(config.user.as_bytes(), password.as_bytes(), Body(&data).array()?);
            send_password(wire, &hash).await?;
        }
        SASL => scram(wire, config.channel_binding, &password, &data).await?,
        _ => return Err(unsupported_method().into()),
    }
    expect(wire, OK).await.map(drop)
}

async fn password(config: &Config, host: &Host) -> Result<String, Error> {
    if let Some(passwords) = &config.passwords {
        let login = Login::new(&host.name, host.port, &config.user);
        return Ok(passwords.fetch(&login).await?.expose().to_owned());
    }
    let missing = || Error::unavailable("the database asks for a password, and the DSN has none");
    passfile::password(config, host).await.ok_or_else(missing)
}

async fn request(wire: &mut Wire) -> Result<(i32, Vec<u8>), Refusal> {
    loop {
        match wire.next().await? {
            (tag::AUTHENTICATION, mut body) => return Ok((body.int32()?, body.0.to_vec())),
            (tag::ERROR, body) => return Err(ServerError::parse(body).into()),
            (tag::NOTICE, _) => {}
            _ => return Err(malformed().into()),
        }
    }
}

async fn expect(wire: &mut Wire, step: i32) -> Result<Vec<u8>, Refusal> {
    let (found, data) = request(wire).await?;
    if found == step { Ok(data) } else { Err(malformed().into()) }
}

async fn send_password(wire: &mut Wire, password: &str) -> Result<(), Error> {
    frontend::password_message(password.as_bytes(), &mut wire.output).map_err(unsendable)?;
    wire.send().await
}

async fn scram(
    wire: &mut Wire,
    wish: ChannelBinding,
    password: &str,
    mechanisms: &[u8],
) -> Result<(), Refusal> {
    let offers = |name: &str| mechanisms.split(|byte| *byte == 0).any(|m| m == name.as_bytes());
    let end_point = match &wire.stream {
        Stream::Tls(stream) if wish != ChannelBinding::Disable => tls::server_end_point(stream),
        _ => None,
    };
    let (mechanism, binding) = match end_point {
        Some(hash) if offers(sasl::SCRAM_SHA_256_PLUS) => {
            (sasl::SCRAM_SHA_256_PLUS, sasl::ChannelBinding::tls_server_end_point(hash))
        }
        _ if wish == ChannelBinding::Require => return Err(no_channel_binding().into()),
        _ if !offers(sasl::SCRAM_SHA_256) => return Err(unsupported_method().into()),
        Some(_) => (sasl::SCRAM_SHA_256, sasl::ChannelBinding::unrequested()),
        None => (sasl::SCRAM_SHA_256, sasl::ChannelBinding::unsupported()),
    };
    let failed = |error| Error::unavailable(format!("the SCRAM exchange failed: {error}"));
    let mut scram = ScramSha256::new(password.as_bytes(), binding);
    frontend::sasl_initial_response(mechanism, scram.message(), &mut wire.output)
        .map_err(unsendable)?;
    wire.send().await?;
    let challenge = expect(wire, SASL_CONTINUE).await?;
    // Thousands of hashes, which would hold up the other requests on this thread.
    let hashing = tokio::task::spawn_blocking(move || scram.update(&challenge).map(|()| scram));
    let mut scram = hashing.await.unwrap_or_else(|error| Err(error.into())).map_err(failed)?;
    frontend::sasl_response(scram.message(), &mut wire.output).map_err(unsendable)?;
    wire.send().await?;
    Ok(scram.finish(&expect(wire, SASL_FINAL).await?).map_err(failed)?)
}

fn no_channel_binding() -> Error {
    Error::unavailable("channel_binding=require needs a SCRAM login over TLS")
}

fn unsupported_method() -> Error {
    Error::unavailable("the login method is not supported; use SCRAM, a password or a certificate")
}
