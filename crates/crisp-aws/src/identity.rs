//! The process's AWS identity and region, found as AWS's own tools find them.

use std::error::Error;
use std::time::Duration;

use aws_config::default_provider::credentials::DefaultCredentialsChain;
use aws_config::environment::EnvironmentVariableRegionProvider;
use aws_config::imds::region::ImdsRegionProvider;
use aws_config::meta::region::RegionProviderChain;
use aws_config::profile::ProfileFileRegionProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region};
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::{Builder, Connector};
use crisp_sql::CredentialError;
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;

const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(5);

/// The region of the environment, the profile or the instance.
pub(crate) async fn region() -> Result<String, CredentialError> {
    let found = unlogged(async {
        let instance = ImdsRegionProvider::builder().configure(&config()).build();
        configured_region().or_else(instance).region().await
    });
    found.await.map(|region| region.to_string()).ok_or_else(|| {
        CredentialError::new("the host's name has no region; set the option region, or AWS_REGION")
    })
}

/// The keys of this moment. STS is asked in the configured region, or else in the database's.
pub(crate) async fn keys(database_region: &str) -> Result<Credentials, CredentialError> {
    let found = unlogged(async {
        let region = configured_region().or_else(Region::new(database_region.to_owned()));
        let chain = DefaultCredentialsChain::builder().configure(config()).region(region);
        chain.build().await.provide_credentials().await
    });
    found.await.map_err(explain)
}

fn configured_region() -> RegionProviderChain {
    RegionProviderChain::first_try(EnvironmentVariableRegionProvider::new())
        .or_else(ProfileFileRegionProvider::new())
}

/// The SDK's traces quote its requests, and so the pod's token.
fn unlogged<T>(work: impl Future<Output = T>) -> impl Future<Output = T> {
    Box::pin(work).with_subscriber(NoSubscriber::default())
}

fn config() -> ProviderConfig {
    let client = Builder::new().build_with_connector_fn(|settings, components| {
        let mut connector = Connector::builder().proxy_config(ProxyConfig::from_env());
        connector.set_connector_settings(settings.cloned());
        connector.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        connector.tls_provider(Provider::Rustls(CryptoMode::Ring)).build()
    });
    let is_on = |name| std::env::var(name).ok().map(|value| value.eq_ignore_ascii_case("true"));
    ProviderConfig::without_region()
        .with_http_client(client)
        .with_behavior_version(Some(BehaviorVersion::latest()))
        .with_use_fips(is_on("AWS_USE_FIPS_ENDPOINT"))
        .with_use_dual_stack(is_on("AWS_USE_DUALSTACK_ENDPOINT"))
        .with_timeout_config(
            TimeoutConfig::builder().operation_attempt_timeout(ATTEMPT_TIMEOUT).build(),
        )
}

fn explain(error: CredentialsError) -> CredentialError {
    if matches!(error, CredentialsError::CredentialsNotLoaded(_)) {
        return CredentialError::new(
            "there is no AWS identity; give the pod a role through IRSA or Pod Identity, \
             or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        );
    }
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let mut causes: Vec<_> = causes.map(ToString::to_string).collect();
    causes.dedup();
    CredentialError::new(format!("cannot get AWS credentials: {}", causes.join(": ")))
}
