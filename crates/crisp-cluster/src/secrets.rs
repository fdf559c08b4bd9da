//! The Secrets that hold DSNs, and the rules on which of them a projection may use.
//!
//! Whoever can write a projection can make the server use a Secret. The rules keep that to
//! Secrets whose owners have agreed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use futures_util::{StreamExt, stream};
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, Client};

use crate::cluster::{Cluster, RequestError, ask};

const OPT_IN_LABEL: &str = "crisp.kubecrisp.io/allow-projection";
const READS_AT_ONCE: usize = 16;

/// A Secret's namespace and name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SecretName {
    pub namespace: String,
    pub name: String,
}

impl fmt::Display for SecretName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// A Secret's values by key.
pub type SecretData = BTreeMap<String, Vec<u8>>;

/// Which Secrets may be used.
#[derive(Clone, Debug)]
pub struct SecretRules {
    /// Empty allows every namespace.
    pub namespaces: Vec<String>,
    pub require_opt_in: bool,
}

/// Why a Secret cannot be used. Each message follows the Secret's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SecretError {
    #[error("is not a valid namespace and name")]
    InvalidName,
    #[error("is outside the allowed namespaces ({}); move it, or add its namespace to --datasource-namespaces", .0.join(", "))]
    Namespace(Vec<String>),
    #[error("does not exist")]
    Missing,
    #[error("has not opted in; label it {OPT_IN_LABEL}=true")]
    NotOptedIn,
    #[error("cannot be read: {0}")]
    Unreadable(RequestError),
}

/// The Secrets in use, as last read.
pub struct Secrets {
    client: Client,
    rules: SecretRules,
    known: BTreeMap<SecretName, Result<SecretData, SecretError>>,
    /// Those whose last read failed, so that an outage is logged once.
    stale: BTreeSet<SecretName>,
}

impl Secrets {
    pub fn new(cluster: &Cluster, rules: SecretRules) -> Self {
        Self {
            client: cluster.client.clone(),
            rules,
            known: BTreeMap::new(),
            stale: BTreeSet::new(),
        }
    }

    /// Reads `wanted` again and forgets all others. One that cannot be read just now keeps what it
    /// held, so that an API server's outage takes no database away.
    pub async fn refresh(&mut self, wanted: BTreeSet<SecretName>) {
        let this = &*self;
        let reads = stream::iter(wanted).map(|name| async move { (this.read(&name).await, name) });
        let results: Vec<_> = reads.buffer_unordered(READS_AT_ONCE).collect().await;
        let (mut before, was_stale) =
            (std::mem::take(&mut self.known), std::mem::take(&mut self.stale));
        for (result, name) in results {
            let kept = match (result, before.remove(&name)) {
                (Err(SecretError::Unreadable(cause)), Some(Ok(data))) => {
                    if !was_stale.contains(&name) {
                        tracing::warn!(secret = %name, %cause, "cannot read a Secret again; keeping what it held");
                    }
                    self.stale.insert(name.clone());
                    Ok(data)
                }
                (result, _) => result,
            };
            self.known.insert(name, kept);
        }
    }

    /// A Secret that the last [`Secrets::refresh`] asked for.
    pub fn get(&self, name: &SecretName) -> Result<&SecretData, SecretError> {
        self.known.get(name).ok_or(SecretError::Missing)?.as_ref().map_err(Clone::clone)
    }

    async fn read(
        &self,
        SecretName { namespace, name }: &SecretName,
    ) -> Result<SecretData, SecretError> {
        // Both become part of a URL.
        if !crisp_api::names::is_dns_label(namespace) || !crisp_api::names::is_dns_subdomain(name) {
            return Err(SecretError::InvalidName);
        }
        if !self.rules.namespaces.is_empty() && !self.rules.namespaces.contains(namespace) {
            return Err(SecretError::Namespace(self.rules.namespaces.clone()));
        }
        let api = Api::<Secret>::namespaced(self.client.clone(), namespace);
        let secret = ask(api.get_opt(name))
            .await
            .map_err(SecretError::Unreadable)?
            .ok_or(SecretError::Missing)?;
        let opt_in = secret.metadata.labels.as_ref().and_then(|labels| labels.get(OPT_IN_LABEL));
        if self.rules.require_opt_in && opt_in.is_none_or(|value| value != "true") {
            return Err(SecretError::NotOptedIn);
        }
        Ok(secret.data.unwrap_or_default().into_iter().map(|(key, value)| (key, value.0)).collect())
    }
}
