//! Posts batches of audit events, and tries again when that may help.

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::StatusCode;
use tokio::time::sleep;

use crate::queue::Sink;

const ATTEMPTS: u32 = 5;

/// Posts JSON to the webhook. The error says why no answer came.
pub type Post =
    Box<dyn Fn(Vec<u8>) -> BoxFuture<'static, Result<StatusCode, String>> + Send + Sync>;

pub(super) struct Webhook {
    pub post: Post,
    pub initial_backoff: Duration,
}

#[async_trait]
impl Sink for Webhook {
    async fn send(&mut self, events: Vec<Bytes>) -> Result<(), String> {
        let head = br#"{"kind":"EventList","apiVersion":"audit.k8s.io/v1","metadata":{},"items":["#;
        let list = [&head[..], &events.join(&b","[..]), b"]}\n"].concat();
        let (mut attempt, mut backoff) = (1, self.initial_backoff);
        loop {
            let (cause, may_pass) = match (self.post)(list.clone()).await {
                Ok(code) if code.is_success() => return Ok(()),
                Ok(code) => (
                    format!("the webhook answered {code}"),
                    code.is_server_error() || code == StatusCode::TOO_MANY_REQUESTS,
                ),
                Err(cause) => (cause, true),
            };
            if !may_pass || attempt == ATTEMPTS {
                return Err(cause);
            }
            tracing::debug!(cause, attempt, "the audit webhook failed; trying again");
            sleep(backoff).await;
            (attempt, backoff) = (attempt + 1, backoff.saturating_add(backoff / 2));
        }
    }
}
