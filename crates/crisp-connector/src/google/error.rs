//! Why a call to Google did not do what was asked.

use serde_json::Value;

/// With any of these, a refusal is about load and says nothing of the resource or of permissions.
const THROTTLING_REASONS: [&str; 4] =
    ["rateLimitExceeded", "userRateLimitExceeded", "dailyLimitExceeded", "quotaExceeded"];

#[derive(Debug, thiserror::Error)]
pub(crate) enum GoogleError {
    #[error("Google answered {code} {reason}: {message}")]
    Refused { code: u16, reason: String, message: String },
    /// The request may have taken effect.
    #[error("no answer from Google: {0}")]
    Unanswered(String),
    #[error("no credentials for Google: {0}")]
    Credentials(String),
    #[error("the operation {operation} failed: {causes}")]
    OperationFailed { operation: String, causes: String },
    /// The resource needs a person's attention.
    #[error("{0}")]
    Unusable(String),
    /// What has the resource's name is someone else's, and is left alone.
    #[error("{0}")]
    Foreign(String),
    /// Google is at work on it, and waiting is enough.
    #[error("{0}")]
    Busy(&'static str),
    /// Part of the work is done, and the next pass can go on at once.
    #[error("{0}")]
    Unfinished(&'static str),
}

impl GoogleError {
    /// Only an answer in Google's form is a refusal. A proxy's 404 says nothing of the resource.
    pub(super) fn from_answer(code: u16, body: &Value) -> Self {
        let error = &body["error"];
        if !error.is_object() {
            return Self::Unanswered(format!(
                "something answered {code}, but not in Google's form"
            ));
        }
        let reason = error["errors"][0]["reason"].as_str().or(error["status"].as_str());
        // Cloud SQL has sent it with 403 as well as with 409.
        if matches!(code, 403 | 409) && reason == Some("operationInProgress") {
            return Self::Busy("waiting for another operation on the instance");
        }
        let message = super::text_of(error, "message").to_owned();
        Self::Refused { code, reason: reason.unwrap_or("error").to_owned(), message }
    }

    /// A refusal's code. Throttling is always 429, though Google may send it as 403 or 400.
    pub(crate) fn code(&self) -> Option<u16> {
        match self {
            Self::Refused { code: 403, reason, .. }
                if THROTTLING_REASONS.contains(&reason.as_str()) =>
            {
                Some(429)
            }
            Self::Refused { code: 400, .. } if self.says("too many operations") => Some(429),
            Self::Refused { code, .. } => Some(*code),
            _ => None,
        }
    }

    pub(crate) fn is_not_found(&self) -> bool {
        self.code() == Some(404)
    }

    /// Whether the request is known to have changed nothing.
    pub(crate) fn had_no_effect(&self) -> bool {
        match self {
            // Those two are for a request that was cut short.
            Self::Refused { code, .. } => (400..500).contains(code) && !matches!(code, 408 | 499),
            Self::Credentials(_) | Self::Busy(_) => true,
            _ => false,
        }
    }

    /// Adds what to do about a refusal.
    pub(crate) fn with_remedy(mut self, remedy: &str) -> Self {
        if let Self::Refused { message, .. } = &mut self {
            *message = format!("{}; {remedy}", message.trim_end_matches('.'));
        }
        self
    }

    /// Whether it is a refusal with `words`, which are in lowercase, in its message.
    pub(crate) fn says(&self, words: &str) -> bool {
        matches!(self, Self::Refused { message, .. } if message.to_lowercase().contains(words))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn load_is_told_from_a_missing_permission_and_a_bad_request() {
        let answer = |code, reason: &str, message: &str| {
            let body = json!({"error": {"errors": [{"reason": reason}], "message": message}});
            GoogleError::from_answer(code, &body)
        };
        let crowded = "Invalid request: Too many operations are being executed on the instance.";
        assert_eq!(answer(403, "rateLimitExceeded", "").code(), Some(429));
        assert_eq!(answer(403, "notAuthorized", "").code(), Some(403));
        assert_eq!(answer(400, "invalid", crowded).code(), Some(429));
        assert_eq!(answer(400, "invalid", "Invalid request.").code(), Some(400));
        assert!(matches!(answer(403, "operationInProgress", ""), GoogleError::Busy(_)));
    }

    #[test]
    fn only_googles_own_404_means_absence() {
        let googles = json!({"error": {"code": 404, "message": "gone", "status": "NOT_FOUND"}});
        let error = GoogleError::from_answer(404, &googles);
        assert!(error.is_not_found());
        assert_eq!(error.to_string(), "Google answered 404 NOT_FOUND: gone");
        assert!(!GoogleError::from_answer(404, &Value::Null).is_not_found());
        assert!(!GoogleError::from_answer(404, &json!({"error": "no route"})).is_not_found());
    }
}
