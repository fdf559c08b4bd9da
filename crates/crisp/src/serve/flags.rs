//! The flags of `crisp serve`.

use std::net::IpAddr;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, value_parser};
use crisp_api::duration;
use crisp_server::{Limits, TlsOptions, TlsVersion};

use super::admission::AdmissionFlags;
use super::controller_flags::ControllerFlags;
use super::credential_flags::CredentialFlags;
use super::fairness::FairnessFlags;
use super::flag_forms::{FlagForms, PathFlag, items};
use super::idle_flags::SetFlags;
use super::inert_flags::InertFlags;
use super::leadership::LeaderFlags;
use super::telemetry::TelemetryFlags;
use crate::init::TableFlags;

const OPEN_PATHS: &[&str] = &["/openapi/v2", "/openapi/v3", "/openapi/v3/*"];

#[derive(Debug, Parser)]
#[command(args_override_self = true)]
pub(crate) struct Flags {
    // First, since the others take their values out of what was parsed.
    #[command(flatten)]
    pub(super) set: SetFlags,
    /// How much to log: 4 adds each request and write, 6 everything
    #[arg(short = 'v', long = "v", value_name = "LEVEL", default_value = "0")]
    #[arg(num_args = 0..=1, default_missing_value = "4")]
    pub(super) verbosity: u32,
    #[command(flatten)]
    pub(super) projections: ProjectionFlags,
    #[command(flatten)]
    pub(super) tables: TableFlags,
    #[command(flatten)]
    pub(super) credentials: CredentialFlags,
    #[command(flatten)]
    pub(super) serving: ServingFlags,
    #[command(flatten)]
    pub(super) cluster: ClusterFlags,
    #[command(flatten)]
    pub(super) client_certificates: ClientCertificateFlags,
    #[command(flatten)]
    pub(super) limits: LimitFlags,
    #[command(flatten)]
    pub(super) fairness: FairnessFlags,
    #[command(flatten)]
    pub(super) controller: ControllerFlags,
    #[command(flatten)]
    pub(super) leader: LeaderFlags,
    #[command(flatten)]
    pub(super) telemetry: TelemetryFlags,
    #[command(flatten)]
    pub(super) admission: AdmissionFlags,
    #[command(flatten)]
    pub(super) inert: InertFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Projections")]
pub(super) struct ProjectionFlags {
    /// Serve the projections in this folder and below, following changes
    #[arg(long, path = "DIR")]
    pub(super) projection_dir: PathFlag,
    /// Serve the cluster's projections too. With false, the folder must hold some
    #[arg(long, boolean = true)]
    pub(super) watch_projections: bool,
    /// Take DSNs from the environment, not from Secrets:
    /// key dsn of Secret orders-db is $ORDERS_DB_DSN
    #[arg(long, boolean = false)]
    pub(super) local_dsn_from_env: bool,
    /// Namespaces whose Secrets may be used; empty for any [default: $POD_NAMESPACE, or kube-crisp]
    #[arg(long, list = &[], value_parser = label_or_none)]
    pub(super) datasource_namespaces: Option<Vec<String>>,
    /// Use only Secrets labelled crisp.kubecrisp.io/allow-projection=true
    #[arg(long, boolean = true)]
    pub(super) require_datasource_optin: bool,
    /// The most connections in one pool
    #[arg(long, value_name = "N", default_value = "10")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=1 << 16))]
    pub(super) max_open_conns_per_datasource: usize,
    /// Serve only API groups at or under these domains [default: any]
    #[arg(long, list = &[])]
    pub(super) projection_group_suffixes: Vec<String>,
    /// Fail /readyz while any projection has failed
    #[arg(long, boolean = false)]
    pub(super) require_all_projections: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Serving")]
pub(super) struct ServingFlags {
    /// The HTTPS port; 0 picks a free one
    #[arg(long, value_name = "PORT", default_value = "6443")]
    pub(super) secure_port: u16,
    /// The address to listen on [default: 127.0.0.1 standalone, all addresses with a cluster]
    #[arg(long, value_name = "IP")]
    pub(super) bind_address: Option<IpAddr>,
    /// Where the self-signed certificate and, standalone, the kubeconfig are kept
    /// [default: ~/.local/state/crisp standalone, memory with a cluster]
    #[arg(long, path = "DIR")]
    pub(super) cert_dir: PathFlag,
    /// The serving certificate and its chain, in PEM. Changes apply without a restart
    #[arg(long, path = "FILE")]
    pub(super) tls_cert_file: PathFlag,
    /// The key of --tls-cert-file
    #[arg(long, path = "FILE")]
    pub(super) tls_private_key_file: PathFlag,
    /// VersionTLS12 or VersionTLS13
    #[arg(long, value_name = "VERSION", default_value = "VersionTLS12", value_parser = tls_version)]
    tls_min_version: TlsVersion,
    /// The TLS 1.2 cipher suites to allow, by IANA name [default: all that are supported]
    #[arg(long, list = &[])]
    tls_cipher_suites: Vec<String>,
    /// Let other processes listen on the same port (SO_REUSEPORT)
    #[arg(long, boolean = false)]
    pub(super) permit_port_sharing: bool,
    /// The Service in front of the server, for APIServices,
    /// the webhook and the self-signed certificate
    #[arg(long, value_name = "NAME", default_value = "kube-crisp-apiserver", value_parser = label)]
    apiservice_service_name: String,
    /// That Service's namespace [default: $POD_NAMESPACE, or kube-crisp]
    #[arg(long, value_name = "NAME", value_parser = label_or_none)]
    apiservice_service_namespace: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Cluster")]
pub(super) struct ClusterFlags {
    /// The cluster to work with [default: the pod's own; outside a pod, none]
    #[arg(long, path = "FILE")]
    pub(super) kubeconfig: PathFlag,
    /// The cluster to ask who callers are [default: --kubeconfig]
    #[arg(long, path = "FILE")]
    pub(super) authentication_kubeconfig: PathFlag,
    /// The cluster to ask what callers may do [default: --kubeconfig]
    #[arg(long, path = "FILE")]
    pub(super) authorization_kubeconfig: PathFlag,
    /// Do not read client CAs from kube-system/extension-apiserver-authentication
    #[arg(long, boolean = false)]
    pub(super) authentication_skip_lookup: bool,
    /// Start even if that ConfigMap cannot be read, and keep trying
    #[arg(long, boolean = false)]
    pub(super) authentication_tolerate_lookup_failure: bool,
    /// Paths that need no authorization, besides the health paths; a final * matches any rest.
    /// Standalone, none is open [default: the OpenAPI paths]
    #[arg(long, list = &[])]
    pub(super) authorization_always_allow_paths: Option<Vec<String>>,
    /// How long a TokenReview is remembered
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration::parse)]
    pub(super) authentication_token_webhook_cache_ttl: Duration,
    /// How long an allow is remembered
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration::parse)]
    pub(super) authorization_webhook_cache_authorized_ttl: Duration,
    /// How long a denial is remembered
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = duration::parse)]
    pub(super) authorization_webhook_cache_unauthorized_ttl: Duration,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Client certificates")]
pub(super) struct ClientCertificateFlags {
    /// CAs whose certificates are users [default: the cluster's]
    #[arg(long, path = "FILE")]
    pub(super) client_ca_file: PathFlag,
    /// CAs of front proxies, which name the user in headers. Without it, this and the other
    /// --requestheader flags come from the cluster
    #[arg(long, path = "FILE")]
    pub(super) requestheader_client_ca_file: PathFlag,
    /// The common names that a front proxy may have [default: any]
    #[arg(long, list = &[])]
    pub(super) requestheader_allowed_names: Vec<String>,
    /// Headers that hold the user's name
    #[arg(long, list = &["x-remote-user"])]
    pub(super) requestheader_username_headers: Vec<String>,
    /// Headers that hold the user's UID
    #[arg(long, list = &[])]
    pub(super) requestheader_uid_headers: Vec<String>,
    /// Headers that hold the user's groups
    #[arg(long, list = &["x-remote-group"])]
    pub(super) requestheader_group_headers: Vec<String>,
    /// Prefixes of headers that hold more about the user
    #[arg(long, list = &["x-remote-extra-"])]
    pub(super) requestheader_extra_headers_prefix: Vec<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct LimitFlags {
    /// How long a request other than a watch may take; 0 is the default
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = duration::parse)]
    request_timeout: Duration,
    /// A watch that sets no timeout ends after one to two times this long
    #[arg(long, value_name = "SECONDS", default_value = "1800")]
    #[arg(value_parser = value_parser!(u64).range(..=u64::from(u32::MAX)))]
    pub(super) min_request_timeout: u64,
    /// Reads in progress, beyond which the answer is 429; 0 for no limit
    #[arg(long, value_name = "N", default_value = "400")]
    max_requests_inflight: usize,
    /// The same for writes
    #[arg(long, value_name = "N", default_value = "200")]
    max_mutating_requests_inflight: usize,
    /// Requests on one HTTP/2 connection; 0 is the default
    #[arg(long, value_name = "N", default_value = "1000")]
    http2_max_streams_per_connection: u32,
    /// How long to keep serving after SIGTERM, with /readyz failing
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = duration::parse)]
    pub(super) shutdown_delay_duration: Duration,
    /// While draining, answer new requests 429 rather than close the port
    #[arg(long, boolean = false)]
    pub(super) shutdown_send_retry_after: bool,
}

impl ServingFlags {
    pub(super) fn tls(&self) -> TlsOptions {
        TlsOptions {
            min_version: self.tls_min_version,
            cipher_suites: items(&self.tls_cipher_suites),
        }
    }

    /// The name and the namespace of the Service in front of the server.
    pub(super) fn service(&self) -> (String, String) {
        let namespace =
            self.apiservice_service_namespace.clone().filter(|namespace| !namespace.is_empty());
        (self.apiservice_service_name.clone(), namespace.unwrap_or_else(own_namespace))
    }

    /// The names under which the Service is known in the cluster.
    pub(super) fn service_names(&self) -> [String; 4] {
        let (service, namespace) = self.service();
        [
            service.clone(),
            format!("{service}.{namespace}"),
            format!("{service}.{namespace}.svc"),
            format!("{service}.{namespace}.svc.cluster.local"),
        ]
    }
}

impl ProjectionFlags {
    pub(super) fn secret_namespaces(&self) -> Vec<String> {
        self.datasource_namespaces.as_deref().map_or_else(|| vec![own_namespace()], items)
    }
}

impl ClusterFlags {
    pub(super) fn open_paths(&self) -> Vec<String> {
        let default = || OPEN_PATHS.iter().map(|&path| path.to_owned()).collect();
        self.authorization_always_allow_paths.as_deref().map_or_else(default, items)
    }
}

impl LimitFlags {
    pub(super) fn limits(&self) -> Limits {
        let mut limits = Limits {
            max_requests_in_flight: self.max_requests_inflight,
            max_mutating_requests_in_flight: self.max_mutating_requests_inflight,
            ..Limits::default()
        };
        if !self.request_timeout.is_zero() {
            limits.request_timeout = self.request_timeout;
        }
        if self.http2_max_streams_per_connection > 0 {
            limits.max_streams_per_connection = self.http2_max_streams_per_connection;
        }
        limits
    }
}

pub(super) fn own_namespace() -> String {
    let namespace = std::env::var("POD_NAMESPACE").ok().filter(|namespace| !namespace.is_empty());
    namespace.unwrap_or_else(|| "kube-crisp".to_owned())
}

fn label(text: &str) -> Result<String, &'static str> {
    let is_valid = crisp_api::names::is_dns_label(text);
    is_valid.then(|| text.to_owned()).ok_or("write up to 63 lower-case letters, digits and '-'")
}

fn label_or_none(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Ok(String::new()),
        text => label(text),
    }
}

fn tls_version(name: &str) -> Result<TlsVersion, &'static str> {
    match name {
        // A lower minimum is met by 1.2.
        "" | "VersionTLS10" | "VersionTLS11" | "VersionTLS12" => Ok(TlsVersion::V1_2),
        "VersionTLS13" => Ok(TlsVersion::V1_3),
        _ => Err("write VersionTLS12 or VersionTLS13"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Flags {
        Flags::try_parse_from(std::iter::once("serve").chain(line.split_whitespace())).unwrap()
    }

    #[test]
    fn a_boolean_stands_alone_or_takes_an_equals_sign() {
        for (line, expected) in [
            ("", false),
            ("--local-dsn-from-env", true),
            ("--local-dsn-from-env=T", true),
            ("--local-dsn-from-env --local-dsn-from-env=0", false),
        ] {
            assert_eq!(parse(line).projections.local_dsn_from_env, expected, "{line}");
        }
        assert!(parse("").projections.require_datasource_optin);
        assert!(Flags::try_parse_from(["serve", "--local-dsn-from-env", "false"]).is_err());
    }

    #[test]
    fn a_list_is_split_repeated_or_emptied() {
        let namespaces = |line| parse(line).projections.secret_namespaces();
        assert_eq!(
            namespaces("--datasource-namespaces=a,b --datasource-namespaces c"),
            ["a", "b", "c"]
        );
        assert_eq!(namespaces("--datasource-namespaces="), [""; 0]);
        assert_eq!(namespaces(""), [own_namespace()]);
    }

    #[test]
    fn a_name_that_kubernetes_cannot_have_is_refused() {
        for flag in [
            "datasource-namespaces=a,",
            "apiservice-service-name=",
            "apiservice-service-namespace=",
        ] {
            let parsed = |name| Flags::try_parse_from(["serve", &format!("--{flag}{name}")]);
            assert!(parsed("a-1").is_ok() && parsed("Bad_Name").is_err(), "{flag}");
        }
    }

    #[test]
    fn values_take_every_form_and_the_last_one_counts() {
        for line in ["-v 4", "-v4", "-v=4", "--v=4", "--v 4", "--v=2 -v"] {
            assert_eq!(parse(line).verbosity, 4, "{line}");
        }
        let flags = parse("--request-timeout 5s --request-timeout=1m30s --cert-dir=a --cert-dir=");
        assert_eq!(flags.limits.limits().request_timeout, Duration::from_secs(90));
        assert_eq!(flags.serving.cert_dir.get(), None);
    }
}
