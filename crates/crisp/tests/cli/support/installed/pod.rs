//! The kubelet's part: a pod's spec becomes a process, and its volumes become folders.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use crisp_testbed::{Balancer, Client, ControlPlane, Output, Process, free_port};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::NAMESPACE;

/// A replica that has passed its probes. Dropping it kills it.
pub(crate) struct Pod {
    pub(crate) process: Process,
    pub(crate) port: u16,
    /// Goes past the aggregator and the Service, with no credentials.
    pub(crate) direct: Client,
    sandbox: Sandbox,
    service: Arc<Balancer>,
}

impl Pod {
    pub(super) fn start(
        sandbox: Sandbox,
        args: &[&str],
        env: &[(&str, &str)],
        service: Arc<Balancer>,
    ) -> Self {
        let port = free_port();
        let listen = [&format!("--secure-port={port}"), "--bind-address=127.0.0.1"];
        let process = sandbox.spawn(&[&listen, args].concat(), env);
        process.wait_for_output("serving on");
        let given =
            args.iter().filter_map(|arg| arg.strip_prefix("--tls-cert-file=")).map(PathBuf::from);
        let own =
            ["/etc/crisp/tls/ca.crt", "/tmp/certs/apiserver.crt"].map(|path| sandbox.path(path));
        let roots: String =
            given.chain(own).filter_map(|file| fs::read_to_string(file).ok()).collect();
        let direct =
            Client::new(&format!("https://127.0.0.1:{port}"), &(roots + &sandbox.cluster_ca));
        for probe in ["livenessProbe", "readinessProbe"] {
            let path = text(&sandbox.container()[probe]["httpGet"]["path"]);
            process.wait_for(probe, || (direct.get(path).status == 200).then_some(()));
        }
        service.add(port);
        Self { process, port, direct, sandbox, service }
    }

    /// Takes it out of the Service, sends SIGTERM and waits, as deleting a pod does.
    pub(crate) fn delete(self) -> Output {
        self.service.remove(self.port);
        self.process.terminate()
    }

    /// Brings its Secret and ConfigMap volumes up to date.
    pub(crate) fn refresh_volumes(&self) {
        self.sandbox.mount_volumes();
    }
}

impl Drop for Pod {
    fn drop(&mut self) {
        self.service.remove(self.port);
    }
}

/// What a pod's first container needs to start.
pub(super) struct Sandbox {
    spec: Value,
    root: TempDir,
    kubeconfig: PathBuf,
    admin: Client,
    cluster_ca: String,
}

impl Sandbox {
    pub(super) fn new(cluster: &ControlPlane, spec: &Value) -> Self {
        let admin = cluster.client("admin");
        let account = text(&spec["serviceAccountName"]);
        let path = format!("/api/v1/namespaces/{NAMESPACE}/serviceaccounts/{account}/token");
        let token = admin.request("POST", &path).json(&json!({"spec": {}})).send().json();
        let sandbox = Self {
            spec: spec.clone(),
            root: tempfile::tempdir().unwrap(),
            kubeconfig: cluster.kubeconfig_with_token(text(&token["status"]["token"])),
            admin,
            cluster_ca: cluster.authority().pem().to_owned(),
        };
        sandbox.mount_volumes();
        sandbox
    }

    pub(super) fn spawn(&self, args: &[&str], env: &[(&str, &str)]) -> Process {
        let own_args = items(&self.container()["args"]).map(|arg| self.relocate(text(arg)));
        let kubeconfig = format!("--kubeconfig={}", self.kubeconfig.display());
        let args = own_args.chain([kubeconfig]).chain(args.iter().map(|&arg| arg.to_owned()));
        let own_env = items(&self.container()["env"]).map(|variable| {
            let is_namespace =
                variable["valueFrom"]["fieldRef"]["fieldPath"] == "metadata.namespace";
            (
                text(&variable["name"]),
                if is_namespace { NAMESPACE } else { text(&variable["value"]) },
            )
        });
        let env: Vec<_> = own_env.chain(env.iter().copied()).collect();
        Process::spawn(env!("CARGO_BIN_EXE_crisp"), args, &env)
    }

    fn container(&self) -> &Value {
        &self.spec["containers"][0]
    }

    /// Where a path of the container is on this machine.
    fn path(&self, inside: &str) -> PathBuf {
        self.root.path().join(inside.trim_start_matches('/'))
    }

    /// Points a flag whose value lies in a volume at that volume's folder.
    fn relocate(&self, arg: &str) -> String {
        let mut mounts = items(&self.container()["volumeMounts"]);
        match arg.split_once('=') {
            Some((flag, path))
                if mounts.any(|mount| path.starts_with(text(&mount["mountPath"]))) =>
            {
                format!("{flag}={}", self.path(path).display())
            }
            _ => arg.to_owned(),
        }
    }

    fn mount_volumes(&self) {
        for mount in items(&self.container()["volumeMounts"]) {
            let folder = self.path(text(&mount["mountPath"]));
            fs::create_dir_all(&folder).unwrap();
            let volume =
                items(&self.spec["volumes"]).find(|volume| volume["name"] == mount["name"]);
            for (name, content) in self.files(volume.unwrap()) {
                fs::write(folder.join(".draft"), content).unwrap();
                fs::rename(folder.join(".draft"), folder.join(name)).unwrap();
            }
        }
    }

    fn files(&self, volume: &Value) -> Vec<(String, Vec<u8>)> {
        let read = |resource: &str, name: &str, decode: fn(&str) -> Vec<u8>| {
            let object =
                self.admin.get(&format!("/api/v1/namespaces/{NAMESPACE}/{resource}/{name}")).json();
            let data = object["data"].as_object().unwrap_or_else(|| panic!("no data in {object}"));
            data.iter().map(|(key, value)| (key.clone(), decode(text(value)))).collect()
        };
        match (volume["secret"]["secretName"].as_str(), volume["configMap"]["name"].as_str()) {
            (Some(name), _) => {
                read("secrets", name, |value| BASE64_STANDARD.decode(value).unwrap())
            }
            (_, Some(name)) => read("configmaps", name, |value| value.into()),
            _ => Vec::new(),
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("expected text, found {value}"))
}
