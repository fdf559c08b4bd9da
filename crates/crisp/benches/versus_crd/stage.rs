//! One kind, served both as a CRD and as a projection over PostgreSQL, behind a fresh API server.

use std::fs;

use crisp_testbed::{Client, ControlPlane, Database, Postgres, Process, free_port, wait_until};
use serde_json::{Value, json};
use tempfile::TempDir;

const CRD_GROUP: &str = "crd.example.com";

pub(crate) struct Stage {
    pub(crate) crisp: Process,
    pub(crate) cluster: ControlPlane,
    pub(crate) database: Database,
    /// An ordinary user, whom RBAC allows both kinds.
    pub(crate) client: Client,
    pub(crate) crd: Side,
    pub(crate) projection: Side,
    _folder: TempDir,
}

/// Where one of the two serves the kind, in the namespace `default`.
pub(crate) struct Side {
    pub(crate) api_version: String,
    pub(crate) path: String,
}

impl Stage {
    /// `None` if a program cannot be had, which the testbed has then said.
    pub(crate) fn new(projection: &Value, schema_sql: &str) -> Option<Self> {
        let (database, cluster) = (Postgres::shared()?.database(), ControlPlane::start()?);
        database.execute(schema_sql);
        let resource = &projection["spec"]["resource"];
        let text = |field: &str| resource[field].as_str().unwrap();
        let side = |group: &str| {
            let api_version = format!("{group}/{}", text("version"));
            Side {
                path: format!("/apis/{api_version}/namespaces/default/{}", text("plural")),
                api_version,
            }
        };

        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        fs::write(folder.path().join("projection.yaml"), projection.to_string()).unwrap();
        let certificate = cluster.serving_certificate();
        let args = [
            "serve".to_owned(),
            "--local-dsn-from-env".to_owned(),
            "--manage-apiservices=false".to_owned(),
            "--bind-address=127.0.0.1".to_owned(),
            format!("--secure-port={port}"),
            format!("--projection-dir={}", folder.path().display()),
            format!("--kubeconfig={}", cluster.kubeconfig("admin").display()),
            format!("--tls-cert-file={}", certificate.certificate_file.display()),
            format!("--tls-private-key-file={}", certificate.key_file.display()),
        ];
        let crisp = Process::spawn(
            env!("CARGO_BIN_EXE_crisp"),
            args,
            &[("ORDERS_DB_DSN", &database.dsn())],
        );
        crisp.wait_for_output("serving on");
        cluster.register_api_service(text("group"), text("version"), port);

        let kubectl = cluster.kubectl();
        kubectl.stdin(&crd(resource).to_string()).run(["create", "-f", "-"]);
        kubectl.stdin(include_str!("rbac.yaml")).run(["create", "-f", "-"]);
        let (client, crd, projection) =
            (cluster.client("writer"), side(CRD_GROUP), side(text("group")));
        // crisp would remember a denial from before the grant applied, so the CRD is asked first.
        for side in [&crd, &projection] {
            wait_until(&side.path, || (client.get(&side.path).status == 200).then_some(()));
        }
        Some(Self { crisp, cluster, database, client, crd, projection, _folder: folder })
    }
}

pub(crate) fn crd(resource: &Value) -> Value {
    let version = json!({
        "name": resource["version"], "served": true, "storage": true,
        "schema": {"openAPIV3Schema": resource["schema"]},
    });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{CRD_GROUP}", resource["plural"].as_str().unwrap())},
        "spec": {
            "group": CRD_GROUP,
            "scope": "Namespaced",
            "names": {"plural": resource["plural"], "kind": resource["kind"]},
            "versions": [version],
        },
    })
}

pub(crate) fn yaml(text: &str) -> Value {
    crisp_api::document::read_value(text.as_bytes()).unwrap().value
}
