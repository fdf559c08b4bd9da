use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use crisp_testbed::ControlPlane;
use crisp_testbed::pki::Identity;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;

const GROUP: &str = "aggregated.example.com";

/// Serves the discovery document of one resource, and returns its port.
fn serve_discovery(identity: &Identity, resource: &'static str) -> u16 {
    let certificate = CertificateDer::from_pem_file(&identity.certificate_file).unwrap();
    let key = PrivateKeyDer::from_pem_file(&identity.key_file).unwrap();
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, and loopback needs none")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider);
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let tls = ServerConnection::new(Arc::clone(&config)).unwrap();
            thread::spawn(move || answer(StreamOwned::new(tls, socket), resource));
        }
    });
    port
}

fn answer(mut stream: StreamOwned<ServerConnection, TcpStream>, resource: &str) -> io::Result<()> {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
    let head: String = lines.take_while(|line| !line.is_empty()).collect();
    let status = if head.starts_with(&format!("GET /apis/{GROUP}/v1")) { 200 } else { 404 };
    let body = json!({
        "apiVersion": "v1",
        "kind": "APIResourceList",
        "groupVersion": format!("{GROUP}/v1"),
        "resources": [{"name": resource, "kind": "Thing", "namespaced": false, "verbs": ["get"]}],
    })
    .to_string();
    let headers = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
    write!(stream, "HTTP/1.1 {status} -\r\n{headers}\r\nConnection: close\r\n\r\n{body}")
}

#[test]
fn kubectl_discovers_a_server_as_soon_as_it_is_registered() {
    let Some(cluster) = ControlPlane::start() else { return };
    let discovered = || cluster.kubectl().run(["api-resources", "--api-group", GROUP, "-o=name"]);
    for resource in ["gadgets", "widgets"] {
        let port = serve_discovery(&cluster.serving_certificate(), resource);
        cluster.register_api_service(GROUP, "v1", port);
        assert_eq!(discovered().trim(), format!("{resource}.{GROUP}"));
    }
    cluster.unregister_api_service(GROUP, "v1");
    assert!(!cluster.kubectl().run(["get", "apiservices"]).contains(GROUP));
}
