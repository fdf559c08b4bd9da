//! One request to the API server, and its failure in words that hold no credential.

use std::time::Duration;

/// For one request, retries included.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// Why the API server did not answer a request, or refused it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct RequestError {
    message: String,
    fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    Unanswered,
    Refused { code: u16 },
    Undecodable,
}

impl RequestError {
    pub(crate) fn unanswered(within: Duration) -> Self {
        let message = format!("the API server did not answer within {within:?}");
        Self { message, fault: Fault::Unanswered }
    }

    pub(crate) fn is_forbidden(&self) -> bool {
        self.fault == Fault::Refused { code: 403 }
    }

    pub(crate) fn is_not_found(&self) -> bool {
        self.fault == Fault::Refused { code: 404 }
    }

    pub(crate) fn is_conflict(&self) -> bool {
        self.fault == Fault::Refused { code: 409 }
    }

    /// Whether someone must mend it, so that waiting for an answer is of no use.
    pub(crate) fn is_lasting(&self) -> bool {
        self.is_forbidden() || self.fault == Fault::Undecodable
    }
}

impl From<kube::Error> for RequestError {
    fn from(error: kube::Error) -> Self {
        let (fault, message) = match error {
            kube::Error::Api(status) => (Fault::Refused { code: status.code }, status.message),
            // The parser's message may quote the answer, which may be a Secret.
            kube::Error::SerdeError(_) => {
                (Fault::Undecodable, "the API server's answer is not what was asked for".to_owned())
            }
            other => {
                let cause = crisp_kubeconfig::describe(&other);
                (Fault::Unanswered, format!("the API server cannot be reached: {cause}"))
            }
        };
        Self { message, fault }
    }
}

/// The answer to `request`, if it comes in time.
pub(crate) async fn ask<T>(
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, RequestError> {
    match tokio::time::timeout(REQUEST_TIMEOUT, request).await {
        Ok(answer) => Ok(answer?),
        Err(_) => Err(RequestError::unanswered(REQUEST_TIMEOUT)),
    }
}
