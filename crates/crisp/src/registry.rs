//! The drivers and credential providers of one build.

use std::sync::Arc;

use crisp_projection::{Capabilities, Dialect};
use crisp_sql::{
    CredentialProvider, CredentialProviders, Driver, Drivers, Dsn, DsnError, Pools, TokenFile,
};

/// The drivers and credential providers that projections can name.
#[must_use]
pub struct Registry {
    drivers: Drivers,
    /// Without `token-file`, which is made from a flag.
    providers: Vec<Arc<dyn CredentialProvider>>,
}

impl Registry {
    /// The drivers `postgres`, `cockroach`, `mysql` and `sqlite`, and the providers `token-file`
    /// and, with the feature of that name, `aws-rds-iam`.
    pub fn built_in() -> Self {
        let providers: Vec<Arc<dyn CredentialProvider>> = vec![
            #[cfg(feature = "aws-rds-iam")]
            Arc::new(crisp_aws::RdsIam),
        ];
        Self { drivers: Drivers::built_in(), providers }
    }

    /// Adds a driver, in place of any with the same name.
    pub fn with_driver(mut self, driver: impl Driver) -> Self {
        self.drivers.register(Arc::new(driver));
        self
    }

    /// Adds a credential provider, in place of any with the same name.
    pub fn with_credential_provider(mut self, provider: impl CredentialProvider) -> Self {
        self.providers.push(Arc::new(provider));
        self
    }

    /// A registered driver, for one that builds on it.
    pub fn driver(&self, name: &str) -> Option<Arc<dyn Driver>> {
        self.drivers.get(name).cloned()
    }

    pub(crate) fn dialect_of(&self, dsn: &Dsn) -> Result<Dialect, DsnError> {
        self.drivers.dialect_of(dsn)
    }

    /// What projections may ask for.
    pub(crate) fn capabilities(&self) -> Capabilities {
        self.pools(&[]).capabilities()
    }

    pub(crate) fn pools(&self, token_file_dirs: &[String]) -> Pools {
        let mut providers = CredentialProviders::default();
        providers.register(Arc::new(TokenFile::new(token_file_dirs)));
        self.providers.iter().for_each(|provider| providers.register(Arc::clone(provider)));
        Pools::new(self.drivers.clone()).with_providers(providers)
    }
}
