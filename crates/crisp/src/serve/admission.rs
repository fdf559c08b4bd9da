//! The admission flags, and what they put between a write and the database.

use std::collections::BTreeSet;
use std::sync::Arc;

use clap::Args;
use crisp_cluster::{AdmissionChain, AdmissionPlugin, Cluster, Namespaces};
use crisp_server::Api;

use super::ServeError;
use super::flag_forms::{FlagForms, items};

#[derive(Debug, Args)]
#[command(next_help_heading = "Admission")]
pub(super) struct AdmissionFlags {
    /// Put writes before the cluster's admission webhooks and policies, and check their namespace
    #[arg(long, boolean = false)]
    enable_admission: bool,
    /// Plugins that must run. All five do unless they are disabled
    #[arg(long, list = &[], value_parser = plugin_name)]
    enable_admission_plugins: Vec<String>,
    /// Plugins to leave out: NamespaceLifecycle, MutatingAdmissionPolicy, MutatingAdmissionWebhook,
    /// ValidatingAdmissionPolicy or ValidatingAdmissionWebhook
    #[arg(long, list = &[], value_parser = plugin_name)]
    disable_admission_plugins: Vec<String>,
}

/// A misspelt name must not leave a plugin on or off in silence.
fn plugin_name(text: &str) -> Result<String, String> {
    let (name, known) = (text.trim(), AdmissionPlugin::ALL.map(AdmissionPlugin::name));
    if name.is_empty() || known.contains(&name) {
        Ok(name.to_owned())
    } else {
        Err(format!("the plugins are {}", known.join(", ")))
    }
}

impl AdmissionFlags {
    pub(super) fn check(&self, standalone: bool) -> Result<(), ServeError> {
        let (enabled, disabled) =
            (items(&self.enable_admission_plugins), items(&self.disable_admission_plugins));
        if self.enable_admission && standalone {
            return Err(ServeError::Flags(
                "--enable-admission needs a cluster, whose webhooks and policies it runs; \
                 pass --kubeconfig, or remove the flag",
            ));
        }
        if enabled.iter().any(|name| disabled.contains(name)) {
            return Err(ServeError::Flags(
                "a plugin is in both --enable-admission-plugins and --disable-admission-plugins; \
                 remove it from one",
            ));
        }
        Ok(())
    }

    /// Namespaces are followed even without admission, for `onNamespaceDelete`.
    pub(super) fn connect(&self, api: Api, cluster: &Cluster) -> Api {
        let namespaces = Namespaces::follow(cluster);
        let api = api.with_namespaces(Arc::new(namespaces.clone()));
        if !self.enable_admission {
            return api;
        }
        let is_on = |plugin: &AdmissionPlugin| {
            !self.disable_admission_plugins.iter().any(|name| name == plugin.name())
        };
        let plugins: BTreeSet<_> = AdmissionPlugin::ALL.into_iter().filter(is_on).collect();
        let names: Vec<_> = plugins.iter().map(|plugin| plugin.name()).collect();
        tracing::info!(plugins = names.join(","), "writes go through admission");
        api.with_admission(Arc::new(AdmissionChain::start(cluster, namespaces, &plugins)))
    }
}
