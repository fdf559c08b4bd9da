//! The series of what decides whether a request goes on: fair queueing, and webhooks.

use crisp_server::Note;
use prometheus::{HistogramVec, IntCounterVec, Result, exponential_buckets};

use super::set::Set;

const WAIT_BUCKETS: [f64; 13] =
    [0.0, 0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0];
const WEBHOOK_BUCKETS: [f64; 8] = [0.005, 0.025, 0.1, 0.5, 1.0, 2.5, 10.0, 25.0];

pub(super) struct GateSeries {
    dispatched: IntCounterVec,
    rejected: IntCounterVec,
    queue_wait: HistogramVec,
    webhook_duration: HistogramVec,
    reviews: IntCounterVec,
    review_duration: HistogramVec,
}

impl GateSeries {
    pub(super) fn new(set: &mut Set) -> Result<Self> {
        let series = Self {
            dispatched: set.counters(
                "apiserver_flowcontrol_dispatched_requests_total",
                "Requests that fair queueing let pass.",
                &["flow_schema", "priority_level"],
            )?,
            rejected: set.counters(
                "apiserver_flowcontrol_rejected_requests_total",
                "Requests that fair queueing turned away.",
                &["flow_schema", "priority_level", "reason"],
            )?,
            queue_wait: set.histograms(
                "apiserver_flowcontrol_request_wait_duration_seconds",
                "How long a request waited in its queue.",
                &["flow_schema", "priority_level", "execute"],
                WAIT_BUCKETS.to_vec(),
            )?,
            webhook_duration: set.histograms(
                "apiserver_admission_webhook_admission_duration_seconds",
                "How long an admission webhook took.",
                &["name", "type", "operation", "rejected"],
                WEBHOOK_BUCKETS.to_vec(),
            )?,
            reviews: set.counters(
                "kube_crisp_admission_reviews_total",
                "Calls of the projection webhook.",
                &["result"],
            )?,
            review_duration: set.histograms(
                "kube_crisp_admission_duration_seconds",
                "How long the projection webhook took.",
                &["result"],
                exponential_buckets(0.005, 2.0, 10)?,
            )?,
        };
        for result in ["allowed", "denied", "error", "refused"] {
            series.reviews.with_label_values(&[result]);
        }
        Ok(series)
    }

    pub(super) fn count(&self, note: &Note<'_>) {
        match *note {
            Note::Queued { flow_schema, priority_level, waited, rejection } => {
                match rejection {
                    Some(reason) => self
                        .rejected
                        .with_label_values(&[flow_schema, priority_level, reason])
                        .inc(),
                    None => self.dispatched.with_label_values(&[flow_schema, priority_level]).inc(),
                }
                let labels = [flow_schema, priority_level, boolean(rejection.is_none())];
                self.queue_wait.with_label_values(&labels).observe(waited.as_secs_f64());
            }
            Note::WebhookCalled { name, is_mutating, operation, rejected, duration } => {
                let labels = [
                    name,
                    if is_mutating { "admit" } else { "validating" },
                    operation,
                    boolean(rejected),
                ];
                self.webhook_duration.with_label_values(&labels).observe(duration.as_secs_f64());
            }
            Note::ProjectionReviewed { verdict, duration } => {
                let result = match verdict {
                    Ok(true) => "allowed",
                    Ok(false) => "denied",
                    Err(status) if matches!(status.code, 401 | 403) => "refused",
                    Err(_) => "error",
                };
                self.reviews.with_label_values(&[result]).inc();
                self.review_duration.with_label_values(&[result]).observe(duration.as_secs_f64());
            }
            _ => {}
        }
    }
}

fn boolean(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}
