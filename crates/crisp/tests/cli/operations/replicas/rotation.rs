//! Replacing every certificate between the aggregator and running servers.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use crisp_testbed::pki::{Authority, Identity};
use crisp_testbed::{Client, wait_until};
use serde_json::json;

use crate::operations::{API_SERVICE, collection};
use crate::support::installed::{Installed, NAME, NAMESPACE, Pod};

fn bundle(roots: &[&Authority]) -> String {
    roots.iter().map(|root| root.pem()).collect()
}

pub(super) fn store_certificate(crisp: &Installed, issuer: &Authority, roots: &[&Authority]) {
    let pair = issuer.serving_certificate(&[&format!("{NAME}.{NAMESPACE}.svc"), "127.0.0.1"]);
    let data =
        json!({"tls.crt": pair.certificate_pem, "tls.key": pair.key_pem, "ca.crt": bundle(roots)});
    let metadata = json!({"name": "serving", "namespace": NAMESPACE});
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data});
    crisp.apply(&secret.to_string());
}

/// In the three steps of `docs/install.md`.
pub(super) fn replace_serving_authority(crisp: &Installed, pods: &[Pod], old: &Authority) {
    let new = &Authority::new("next serving CA");
    let steps = [(old, &[old, new][..], 1), (new, &[old, new], 1), (new, &[new], 2)];
    for (issuer, roots, new_bundles) in steps {
        store_certificate(crisp, issuer, roots);
        pods.iter().for_each(Pod::refresh_volumes);
        for pod in pods {
            wait_until("the CAs to be loaded", || {
                let loaded = pod.process.stderr().matches("loaded a new CA bundle").count();
                (loaded == new_bundles).then_some(())
            });
            wait_until("the certificate to be served", || {
                Client::new(pod.direct.url(), issuer.pem()).request("GET", "/livez").try_send().ok()
            });
        }
        let published = BASE64_STANDARD.encode(bundle(roots));
        wait_until("the APIService to have the CAs", || {
            (crisp.get(API_SERVICE)["spec"]["caBundle"] == published).then_some(())
        });
    }
}

/// The API server follows its files, and publishes the CAs that it reads from them.
pub(super) fn replace_front_proxy(crisp: &Installed, pod: &Pod) {
    let (cluster, new) = (crisp.cluster, Authority::new("next front-proxy CA"));
    let (admin, cards) = (cluster.client("admin"), collection("Card", "default"));
    let (old_proxy, new_proxy) =
        (cluster.front_proxy_client(), new.client_certificate("front-proxy-client", None));
    let wait_for_status = |proxy: &Identity, status: u16| {
        let client = pod.direct.with_certificate(proxy);
        wait_until(&format!("a proxy to get {status}"), || {
            let request = client.request("GET", &cards).header("X-Remote-User", "admin");
            (request.header("X-Remote-Group", "system:masters").send().status == status)
                .then_some(())
        });
    };
    let write = |path: &Path, text: &str| fs::write(path, text).unwrap();
    wait_for_status(&new_proxy, 401);
    write(cluster.front_proxy_authority().file(), new.pem());
    wait_for_status(&new_proxy, 200);
    wait_for_status(old_proxy, 200);

    write(&old_proxy.key_file, &new_proxy.key_pem);
    write(&old_proxy.certificate_file, &new_proxy.certificate_pem);
    // By itself it would publish the old CA until that expires.
    let published = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication";
    crisp.patch(published, &json!({"data": {"requestheader-client-ca-file": new.pem()}}));
    wait_for_status(old_proxy, 401);
    wait_until("a request through the aggregator", || {
        (admin.get(&cards).status == 200).then_some(())
    });
}
