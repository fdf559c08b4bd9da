//! Finds the cluster by kubectl's rules, except that it never falls back to localhost:8080.

mod error;
mod file;

use std::ffi::OsString;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::{env, io};

use clap::ValueHint;
use crisp_api::suggest;
use http::Uri;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};

use self::error::file_error;
pub use self::error::{ConfigError, describe};
use self::file::read_file;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_display_order = 100)]
pub struct Connection {
    /// The kubeconfig to use, in place of $KUBECONFIG or ~/.kube/config
    #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub kubeconfig: Option<OsString>,
    /// The kubeconfig's context to use, in place of its current one
    #[arg(long, global = true, value_name = "CONTEXT")]
    pub context: Option<String>,
}

/// What the search for a cluster takes from a process.
#[derive(Clone, Debug)]
pub struct Environment {
    directory: PathBuf,
    default_files: Vec<PathBuf>,
    is_pod: bool,
}

impl Environment {
    /// Relative paths start at `directory`.
    pub fn new(directory: &Path, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let set = |name| variable(name).filter(|value| !value.is_empty());
        let default_files = match set("KUBECONFIG") {
            Some(list) => env::split_paths(&list).filter(|path| *path != Path::new("")).collect(),
            None => Vec::from_iter(set("HOME").map(|home| Path::new(&home).join(".kube/config"))),
        };
        let is_pod = set("KUBERNETES_SERVICE_HOST").is_some();
        Self { directory: directory.to_owned(), default_files, is_pod }
    }

    fn of_process() -> Self {
        Self::new(Path::new(""), |name| match name {
            "HOME" => env::home_dir().map(OsString::from),
            _ => env::var_os(name),
        })
    }
}

impl Connection {
    /// The one file that the flag names, or else those of the default files that exist, merged.
    pub fn read(&self) -> Result<Kubeconfig, ConfigError> {
        self.read_in(&Environment::of_process())
    }

    fn read_in(&self, environment: &Environment) -> Result<Kubeconfig, ConfigError> {
        let read_file = |path: &Path| read_file(&environment.directory.join(path));
        if let Some(path) = self.kubeconfig.as_ref().filter(|it| !it.is_empty()).map(Path::new) {
            return read_file(path).map_err(|cause| file_error(path, cause));
        }
        environment.default_files.iter().try_fold(Kubeconfig::default(), |merged, path| {
            match read_file(path) {
                Err(KubeconfigError::ReadConfig(cause, _))
                    if cause.kind() == io::ErrorKind::NotFound =>
                {
                    Ok(merged)
                }
                read => read.and_then(|next| merged.merge(next)).map_err(|e| file_error(path, e)),
            }
        })
    }

    /// The chosen context, or the service account of a pod that has no kubeconfig.
    pub async fn config(&self) -> Result<Config, ConfigError> {
        self.config_in(&Environment::of_process()).await
    }

    /// Like [`Self::config`], for an environment other than this process's.
    pub async fn config_in(&self, environment: &Environment) -> Result<Config, ConfigError> {
        let kubeconfig = self.read_in(environment)?;
        let chosen = non_empty(self.context.as_deref()).or(kubeconfig.current_context.as_deref());
        let Some(name) = chosen.map(String::from) else {
            let in_pod =
                (environment.is_pod && kubeconfig.contexts.is_empty()).then(Config::incluster);
            return in_pod.and_then(Result::ok).ok_or(ConfigError::NoContext);
        };
        config_of(kubeconfig, name).await
    }
}

/// The current context of one file, for a server, which must not join a person's cluster by accident.
pub async fn config_from_file(path: &Path) -> Result<Config, ConfigError> {
    let failure = |cause| ConfigError::File { path: path.to_owned(), cause };
    let kubeconfig = read_file(path).map_err(|cause| file_error(path, cause))?;
    let name = kubeconfig.current_context.clone();
    let name = name.ok_or_else(|| failure("it has no current-context".to_owned()))?;
    config_of(kubeconfig, name).await.map_err(|error| match error {
        ConfigError::Unusable(cause) => failure(cause),
        other => failure(other.to_string()),
    })
}

async fn config_of(kubeconfig: Kubeconfig, name: String) -> Result<Config, ConfigError> {
    let known: Vec<&String> = kubeconfig.contexts.iter().map(|context| &context.name).collect();
    if !known.contains(&&name) {
        return Err(ConfigError::UnknownContext { remedy: suggest::remedy(&name, &known), name });
    }
    let options = KubeConfigOptions { context: Some(name), ..KubeConfigOptions::default() };
    let names_proxy = names_proxy(&kubeconfig, options.context.as_deref());
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &options)
        .await
        .map_err(|cause| ConfigError::Unusable(cause.to_string()))?;
    // As in Go, the environment's proxy never stands between a process and its own machine.
    if !names_proxy && config.cluster_url.host().is_some_and(is_loopback) {
        config.proxy_url = None;
    }
    complete_urls(&mut config)?;
    if config.default_namespace.is_empty() {
        config.default_namespace = "default".into();
    }
    Ok(config)
}

/// Runs the kubeconfig's credential plugin, if it has one. Nothing is contacted yet.
pub fn client(config: Config) -> Result<Client, ConfigError> {
    Client::try_from(config).map_err(|cause| ConfigError::Unusable(describe(&cause)))
}

/// kubectl takes a bare `host:port` for the server and for the proxy. The client would panic on the
/// one, and quote the other with its password.
fn complete_urls(config: &mut Config) -> Result<(), ConfigError> {
    let unusable = |remedy: &str| ConfigError::Unusable(remedy.to_owned());
    // With no sign of TLS, guessing could send a token in the clear.
    let uses_tls = config.root_cert.is_some() || config.accept_invalid_certs;
    config.cluster_url = with_scheme(&config.cluster_url, uses_tls.then_some("https"))
        .ok_or_else(|| unusable("its cluster's server must start with https:// or http://"))?;
    if let Some(proxy) = &mut config.proxy_url {
        *proxy = with_scheme(proxy, Some("http"))
            .filter(|url| matches!(url.scheme_str(), Some("http" | "https" | "socks5" | "socks5h")))
            .ok_or_else(|| {
                unusable("proxy-url or HTTPS_PROXY must be an http, https or socks5 URL")
            })?;
    }
    Ok(())
}

fn with_scheme(url: &Uri, default: Option<&str>) -> Option<Uri> {
    match url.scheme() {
        Some(_) => Some(url.clone()),
        None => format!("{}://{}", default?, url.authority()?).parse().ok(),
    }
}

fn names_proxy(kubeconfig: &Kubeconfig, context: Option<&str>) -> bool {
    let proxy_url = || {
        let context = kubeconfig.contexts.iter().find(|named| Some(&*named.name) == context)?;
        let name = &context.context.as_ref()?.cluster;
        let cluster = kubeconfig.clusters.iter().find(|named| named.name == *name)?;
        non_empty(cluster.cluster.as_ref()?.proxy_url.as_deref())
    };
    proxy_url().is_some()
}

/// Whether a URL's host is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// To kubectl, a flag with an empty value is not set.
pub fn non_empty(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.is_empty())
}
