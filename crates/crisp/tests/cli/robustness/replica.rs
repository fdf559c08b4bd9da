//! A crisp process that comes back at the same address.

use std::path::PathBuf;
use std::sync::Mutex;

use crisp_testbed::{Client, free_port};
use kube::config::{KubeConfigOptions, Kubeconfig};

use crate::support::{Serve, Standalone};

pub(crate) struct Replica {
    pub(crate) client: Client,
    pub(crate) kubeconfig: PathBuf,
    serve: Serve,
    running: Mutex<Option<Standalone>>,
}

impl Replica {
    pub(crate) fn start(serve: Serve) -> Self {
        let serve = serve.arg(&format!("--secure-port={}", free_port()));
        let server = serve.standalone();
        let (client, kubeconfig) = (server.client.clone(), server.kubeconfig());
        Self { client, kubeconfig, serve, running: Mutex::new(Some(server)) }
    }

    /// Kills it as a crash would, calls `meanwhile`, and starts it again.
    pub(crate) fn crash(&self, meanwhile: impl FnOnce()) {
        self.assert_healthy();
        let Standalone { process, cert_dir, .. } = self.running.lock().unwrap().take().unwrap();
        process.kill();
        meanwhile();
        *self.running.lock().unwrap() = Some(self.serve.standalone_in(cert_dir));
    }

    /// It has neither ended nor panicked.
    pub(crate) fn assert_healthy(&self) {
        let running = self.running.lock().unwrap();
        let process = &running.as_ref().unwrap().process;
        assert_eq!(process.exit_status(), None, "crisp ended by itself");
        assert_eq!(process.stderr().lines().find(|line| line.contains("panicked")), None);
    }

    /// A kube-rs client that sends each request once.
    pub(crate) async fn kube(&self) -> kube::Client {
        let kubeconfig = Kubeconfig::read_from(&self.kubeconfig).unwrap();
        let options = KubeConfigOptions::default();
        let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &options).await.unwrap();
        (config.proxy_url, config.default_retry) = (None, false);
        config.try_into().unwrap()
    }
}
