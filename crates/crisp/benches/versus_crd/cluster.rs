//! crisp, serving the projections of a cluster.

use crisp_projection::Capabilities;
use crisp_testbed::{Client, ControlPlane, Process, wait_until};
use serde_json::{Value, json};

pub(crate) const PROJECTIONS: &str = "/apis/crisp.kubecrisp.io/v1alpha1/customresourceprojections";
pub(crate) const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
pub(crate) const SECRETS: &str = "/api/v1/namespaces/default/secrets";

/// What the chart would install.
pub(crate) fn install(admin: &Client) {
    let route = json!({"type": "ExternalName", "externalName": "localhost"});
    let service = json!({"metadata": {"name": "crisp"}, "spec": route});
    create(admin, "/api/v1/namespaces/default/services", &service);
    create(admin, CRDS, &crisp_projection::crd(&Capabilities::built_in()));
    wait_until_listed(admin, [PROJECTIONS.to_owned()]);
}

/// Gives its `secretRef`.
pub(crate) fn create_secret(admin: &Client, name: &str, dsn: &str) -> Value {
    let labels = json!({"crisp.kubecrisp.io/allow-projection": "true"});
    let secret = json!({"metadata": {"name": name, "labels": labels}, "stringData": {"dsn": dsn}});
    create(admin, SECRETS, &secret);
    json!({"name": name, "namespace": "default"})
}

pub(crate) fn serve(cluster: &ControlPlane, port: u16, flags: &[&str]) -> Process {
    let certificate = cluster.serving_certificate();
    let args = [
        "serve".to_owned(),
        "--bind-address=127.0.0.1".to_owned(),
        "--apiservice-service-name=crisp".to_owned(),
        format!("--secure-port={port}"),
        format!("--apiservice-service-port={port}"),
        format!("--tls-cert-file={}", certificate.certificate_file.display()),
        format!("--tls-private-key-file={}", certificate.key_file.display()),
        format!("--kubeconfig={}", cluster.kubeconfig("admin").display()),
    ];
    let args = args.iter().map(String::as_str).chain(flags.iter().copied());
    Process::spawn(env!("CARGO_BIN_EXE_crisp"), args, &[("POD_NAMESPACE", "default")])
}

pub(crate) fn create(admin: &Client, path: &str, object: &Value) {
    let answer = admin.request("POST", path).json(object).send();
    assert_eq!(answer.status, 201, "{answer:?}");
}

pub(crate) fn wait_until_listed(admin: &Client, paths: impl IntoIterator<Item = String>) {
    for path in paths {
        wait_until(&path, || (admin.get(&path).status == 200).then_some(()));
    }
}
