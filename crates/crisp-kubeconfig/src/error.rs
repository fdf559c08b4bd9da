//! Failures, in words that hold no credential.

use std::error::Error;
use std::iter;
use std::path::{Path, PathBuf};

use kube::client::AuthError;
use kube::config::KubeconfigError;

/// Why no cluster can be reached by the kubeconfig.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    #[error("cannot use the kubeconfig {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error(
        "no cluster is chosen: pass --kubeconfig or --context, set KUBECONFIG, \
         or run `kubectl config use-context`"
    )]
    NoContext,
    #[error("the kubeconfig has no context {name:?}; {remedy}")]
    UnknownContext { name: String, remedy: String },
    #[error("cannot use the kubeconfig's context: {0}")]
    Unusable(String),
}

/// The root cause, without what a credential plugin printed, which may hold a token.
pub fn describe(error: &kube::Error) -> String {
    let mut causes = iter::successors(Some(error as &dyn Error), |&error| error.source());
    match causes.find_map(|cause| cause.downcast_ref::<AuthError>()) {
        Some(AuthError::AuthExecRun { cmd, out }) => {
            format!("the credential plugin {cmd} failed ({})", out.status)
        }
        Some(AuthError::AuthExecParse(_)) => "the credential plugin gave no ExecCredential".into(),
        Some(other) => other.to_string(),
        None => crisp_api::root_cause(error),
    }
}

pub(crate) fn file_error(path: &Path, error: KubeconfigError) -> ConfigError {
    let cause = match error {
        KubeconfigError::ReadConfig(cause, _) => cause.to_string(),
        // The parser's message quotes lines of the file, tokens included.
        KubeconfigError::Parse(cause) => cause.location().map_or_else(
            || "it is not a kubeconfig".to_owned(),
            |place| format!("line {} is not what a kubeconfig holds", place.line()),
        ),
        other => other.to_string(),
    };
    ConfigError::File { path: path.to_owned(), cause }
}
