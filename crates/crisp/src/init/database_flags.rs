//! The flags that name one database.

use clap::{ArgGroup, Args};
use crisp_sql::Dsn;

use super::InitError;

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("database").args(["dsn", "dsn_env"]))]
pub(crate) struct DatabaseFlags {
    /// The database: a postgres:// or mysql:// URL, another form of DSN, or a SQLite file
    #[arg(long, value_name = "DSN", value_parser = dsn)]
    dsn: Option<Dsn>,
    /// Take the DSN from this environment variable, to keep its password off the command line
    #[arg(long, value_name = "VAR")]
    dsn_env: Option<String>,
}

impl DatabaseFlags {
    pub(crate) fn are_given(&self) -> bool {
        self.dsn.is_some() || self.dsn_env.is_some()
    }

    pub(crate) fn dsn(&self) -> Result<Dsn, InitError> {
        let from_environment = || {
            let text = std::env::var(self.dsn_env.as_ref()?).ok()?;
            (!text.trim().is_empty()).then(|| Dsn::new(text))
        };
        self.dsn.clone().or_else(from_environment).ok_or(InitError::NoDsn)
    }
}

/// It refuses nothing, since the message would quote the value.
fn dsn(text: &str) -> Result<Dsn, std::convert::Infallible> {
    Ok(Dsn::new(text))
}
