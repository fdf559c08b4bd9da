//! The flags of what the server makes in the cluster: APIServices, and the projection webhook.

use clap::{Args, value_parser};

use super::flag_forms::{FlagForms, PathFlag};

#[derive(Debug, Args)]
#[command(next_help_heading = "Registration")]
pub(super) struct ControllerFlags {
    /// Keep an APIService for each group version that is served
    #[arg(long, boolean = true)]
    pub(super) manage_apiservices: bool,
    /// The port of the Service in front of the server
    #[arg(long, value_name = "PORT", default_value = "443")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    pub(super) apiservice_service_port: u16,
    /// The CAs by which the aggregator checks the serving certificate, in PEM.
    /// Changes apply without a restart [default: it does not check]
    #[arg(long, path = "FILE")]
    pub(super) apiservice_ca_bundle_file: PathFlag,
    /// Check projections as they are applied to the cluster
    #[arg(long, boolean = false)]
    pub(super) enable_projection_webhook: bool,
    /// Keep the ValidatingWebhookConfiguration of that webhook
    #[arg(long, boolean = true)]
    pub(super) manage_projection_webhook: bool,
    /// The name of that configuration
    #[arg(long, value_name = "NAME", default_value = "kube-crisp-projections", value_parser = name)]
    pub(super) projection_webhook_name: String,
    /// The CAs to put in that configuration, in PEM [default: the serving certificate]
    #[arg(long, path = "FILE")]
    pub(super) projection_webhook_ca_bundle_file: PathFlag,
    /// Let anyone who can reach the server call the webhook, and so try SQL against its databases
    #[arg(long, boolean = false)]
    pub(super) projection_webhook_allow_anonymous: bool,
}

impl ControllerFlags {
    pub(super) fn manages_webhook(&self) -> bool {
        self.enable_projection_webhook && self.manage_projection_webhook
    }
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_valid = crisp_api::names::is_dns_subdomain(text);
    is_valid.then(|| text.to_owned()).ok_or("write lower-case letters, digits, '-' and '.'")
}
