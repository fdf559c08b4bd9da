//! The credential provider `aws-rds-iam`: RDS's IAM tokens, signed with the process's AWS identity.

mod identity;
mod source;
mod token;

use std::collections::BTreeMap;

use crisp_sql::{CredentialProvider, OptionError, PasswordSource};

use self::source::{Options, Source};

/// The provider `aws-rds-iam`. It looks for an identity only when a password is first needed.
pub struct RdsIam;

impl CredentialProvider for RdsIam {
    fn name(&self) -> &str {
        "aws-rds-iam"
    }

    fn option_names(&self) -> &[&str] {
        &["endpoint", "region", "user"]
    }

    fn source(
        &self,
        options: &BTreeMap<String, String>,
    ) -> Result<Box<dyn PasswordSource>, OptionError> {
        Ok(Box::new(Source::new(Options::parse(options)?)))
    }
}
