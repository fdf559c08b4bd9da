//! MySQL's clear-password plugin. No plugin of the community server asks for it, as RDS's does, so
//! a stand-in plays the server's half of the login.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use crisp_sql::Dsn;
use crisp_testbed::pki::{Authority, Identity};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::{Tokens, auth};
use crate::support::later;

/// Protocol 10, with the capabilities PROTOCOL_41, SSL, SECURE_CONNECTION and PLUGIN_AUTH.
const GREETING: &[u8] = b"\x0a8.0.40\0\x01\0\0\0nonce678\0\x00\x8a\x2d\x02\0\x08\0\x15\
                          \0\0\0\0\0\0\0\0\0\0nonce6789012\0mysql_native_password\0";
const SWITCH_PLUGIN: &[u8] = b"\xfemysql_clear_password\0";

fn send(stream: &mut impl Write, sequence: u8, payload: &[u8]) {
    let header = [payload.len().try_into().unwrap(), 0, 0, sequence];
    stream.write_all(&[&header, payload].concat()).unwrap();
}

fn receive(stream: &mut impl Read) -> Vec<u8> {
    let mut header = [0; 4];
    stream.read_exact(&mut header).unwrap();
    let mut payload = vec![0; u16::from_le_bytes([header[0], header[1]]).into()];
    stream.read_exact(&mut payload).unwrap();
    payload
}

/// What the first client sends as its password.
#[allow(deprecated, reason = "ring is the only provider that is built")]
fn password_sent(listener: &TcpListener, identity: &Identity) -> Vec<u8> {
    let chain = vec![CertificateDer::from_pem_slice(identity.certificate_pem.as_bytes()).unwrap()];
    let key = PrivateKeyDer::from_pem_slice(identity.key_pem.as_bytes()).unwrap();
    let config =
        ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key).unwrap();
    let mut socket = listener.accept().unwrap().0;
    send(&mut socket, 0, GREETING);
    receive(&mut socket);
    let mut tls = StreamOwned::new(ServerConnection::new(Arc::new(config)).unwrap(), socket);
    receive(&mut tls);
    send(&mut tls, 3, SWITCH_PLUGIN);
    receive(&mut tls)
}

#[tokio::test]
async fn a_server_that_asks_gets_a_long_token_as_it_is() {
    let (tokens, token) = (Tokens::new(), "long-token".repeat(200));
    fs::write(tokens.file(), &token).unwrap();
    let (authority, listener) = (Authority::new("ca"), TcpListener::bind("127.0.0.1:0").unwrap());
    let dsn = Dsn::new(format!("app@tcp({})/?tls=true", listener.local_addr().unwrap()));
    let pool = tokens.open("mysql", &dsn.with_ca(authority.pem()), &auth(tokens.file())).unwrap();
    let identity = authority.serving_certificate(&["127.0.0.1"]);
    let server = std::thread::spawn(move || password_sent(&listener, &identity));
    let hung_up = pool.acquire(later()).await.unwrap_err();
    assert_eq!(server.join().unwrap(), format!("{token}\0").as_bytes(), "{hung_up}");
}
