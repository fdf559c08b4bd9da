//! The provider `environment`: the password is in a variable of the server's process.

use std::collections::BTreeMap;

use crisp::async_trait;
use crisp::credentials::{
    CredentialError, CredentialProvider, Login, OptionError, Password, PasswordSource,
};

/// Whoever writes a projection chooses the options, so they must not reach just any variable.
const PREFIX: &str = "DB_PASSWORD_";

pub(crate) struct Environment;

impl CredentialProvider for Environment {
    fn name(&self) -> &str {
        "environment"
    }

    fn option_names(&self) -> &[&str] {
        &["variable"]
    }

    fn source(
        &self,
        options: &BTreeMap<String, String>,
    ) -> Result<Box<dyn PasswordSource>, OptionError> {
        match options.get("variable") {
            Some(name) if name.starts_with(PREFIX) => Ok(Box::new(Variable(name.clone()))),
            _ => {
                Err(OptionError::new("variable", format!("give a name that starts with {PREFIX}")))
            }
        }
    }
}

struct Variable(String);

#[async_trait]
impl PasswordSource for Variable {
    async fn password(&self, _login: &Login) -> Result<Password, CredentialError> {
        let unset = |_| CredentialError::new(format!("set {:?} to the password", self.0));
        std::env::var(&self.0).map(Password::new).map_err(unset)
    }
}
