//! The command line.

use std::ffi::OsString;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  crisp-function-merge --tls-certs-dir=/tls/server
  crisp-function-merge --insecure --address=127.0.0.1:9443 --debug    # for crossplane render";

/// The Crossplane function that merges resources into one
#[derive(Debug, clap::Parser)]
#[command(name = "crisp-function-merge", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Flags {
    /// Where to listen; with no host, on every interface
    #[arg(long, env = "ADDRESS", value_name = "[HOST]:PORT", default_value = ":9443")]
    pub(crate) address: String,
    /// The folder of tls.crt, tls.key and ca.crt; callers need a certificate from that CA
    #[arg(
        long,
        visible_alias = "tls-server-certs-dir",
        env = "TLS_SERVER_CERTS_DIR",
        value_name = "DIR"
    )]
    pub(crate) tls_certs_dir: Option<OsString>,
    /// Serve anyone, with no TLS, even if there is a --tls-certs-dir
    #[arg(long)]
    pub(crate) insecure: bool,
    /// Log what becomes of each source, in every call
    #[arg(short, long)]
    pub(crate) debug: bool,
    /// How soon Crossplane should merge again, if it sees no change; 0s asks for nothing
    #[arg(
        long,
        env = "RESPONSE_TTL",
        value_name = "DURATION",
        default_value = "0s",
        value_parser = crisp_api::duration::parse
    )]
    pub(crate) ttl: Duration,
    /// The largest request, in MB
    #[arg(
        long,
        value_name = "MB",
        default_value_t = 4,
        value_parser = clap::value_parser!(u16).range(1..=2047)
    )]
    pub(crate) max_recv_message_size: u16,
}
