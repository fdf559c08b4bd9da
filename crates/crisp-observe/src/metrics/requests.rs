//! The series that every Kubernetes API server has, with its names, labels and buckets.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crisp_server::Note;
use http::StatusCode;
use prometheus::{HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Result};

use super::set::Set;
use crate::route::{CLIENT_LEFT, Route};

const DURATION_BUCKETS: [f64; 23] = [
    0.005, 0.025, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0,
    10.0, 15.0, 20.0, 30.0, 45.0, 60.0,
];

/// Each metric has the first few of these.
const LABELS: [&str; 9] = [
    "component",
    "verb",
    "group",
    "version",
    "resource",
    "subresource",
    "scope",
    "dry_run",
    "code",
];
const UP_TO_SCOPE: usize = 7;
const UP_TO_DRY_RUN: usize = 8;

pub(super) struct RequestSeries(Arc<Vectors>);

struct Vectors {
    total: IntCounterVec,
    terminations: IntCounterVec,
    duration: HistogramVec,
    long_running: IntGaugeVec,
}

impl RequestSeries {
    pub(super) fn new(set: &mut Set) -> Result<Self> {
        Ok(Self(Arc::new(Vectors {
            total: set.counters("apiserver_request_total", "Requests that have ended.", &LABELS)?,
            terminations: set.counters(
                "apiserver_request_terminations_total",
                "Requests that were turned away or timed out.",
                &[&LABELS[..UP_TO_SCOPE], &["code"]].concat(),
            )?,
            duration: set.histograms(
                "apiserver_request_duration_seconds",
                "How long a request took until its answer, or a watch until its end.",
                &LABELS[..UP_TO_DRY_RUN],
                DURATION_BUCKETS.to_vec(),
            )?,
            long_running: set.gauges(
                "apiserver_longrunning_requests",
                "Open watches.",
                &LABELS[..UP_TO_SCOPE],
            )?,
        })))
    }

    pub(super) fn begin(&self, route: &Route<'_>, in_flight: &InFlight) -> MeasuredRequest {
        let mut request = MeasuredRequest {
            vectors: Arc::clone(&self.0),
            names: Names::of(route),
            route: Route { group: "", version: "", resource: "", ..*route },
            started: Instant::now(),
            gauge: match route.method {
                "GET" | "HEAD" => in_flight.reads.clone(),
                _ => in_flight.writes.clone(),
            },
            watching: AtomicBool::new(false),
            counted: AtomicBool::new(false),
        };
        if route.is_watch() {
            request.gauge =
                self.0.long_running.with_label_values(&request.labels("")[..UP_TO_SCOPE]);
        }
        request.gauge.inc();
        request
    }
}

pub(super) struct InFlight {
    reads: IntGauge,
    writes: IntGauge,
}

impl InFlight {
    pub(super) fn new(set: &mut Set) -> Result<Self> {
        let gauges = set.gauges(
            "apiserver_current_inflight_requests",
            "Requests in progress, watches aside.",
            &["request_kind"],
        )?;
        let [reads, writes] =
            ["readOnly", "mutating"].map(|kind| gauges.with_label_values(&[kind]));
        Ok(Self { reads, writes })
    }
}

/// A group, a version and a resource, in one allocation.
struct Names {
    text: String,
    version_at: usize,
    resource_at: usize,
}

impl Names {
    fn of(Route { group, version, resource, .. }: &Route<'_>) -> Self {
        let text = [*group, version, resource].concat();
        Self { text, version_at: group.len(), resource_at: group.len() + version.len() }
    }

    fn split(&self) -> [&str; 3] {
        let Self { text, version_at, resource_at } = self;
        [&text[..*version_at], &text[*version_at..*resource_at], &text[*resource_at..]]
    }
}

/// A request that is counted once: at its answer, or when it drops.
pub(crate) struct MeasuredRequest {
    vectors: Arc<Vectors>,
    names: Names,
    /// Without the names.
    route: Route<'static>,
    started: Instant,
    gauge: IntGauge,
    watching: AtomicBool,
    counted: AtomicBool,
}

impl MeasuredRequest {
    pub(crate) fn note(&self, note: &Note<'_>) {
        match note {
            Note::Answered(StatusCode::OK) if self.route.is_watch() => {
                self.watching.store(true, Ordering::Relaxed);
            }
            Note::Answered(code) => self.count(code.as_str()),
            _ => {}
        }
    }

    fn labels<'a>(&'a self, code: &'a str) -> [&'a str; 9] {
        let (Route { verb, subresource, scope, dry_run, .. }, [group, version, resource]) =
            (self.route, self.names.split());
        let component = if scope.is_empty() { "" } else { "apiserver" };
        [component, verb, group, version, resource, subresource, scope, dry_run, code]
    }

    fn count(&self, code: &str) {
        if self.counted.swap(true, Ordering::Relaxed) {
            return;
        }
        let (labels, Vectors { total, terminations, duration, .. }) =
            (self.labels(code), &*self.vectors);
        total.with_label_values(&labels).inc();
        duration
            .with_label_values(&labels[..UP_TO_DRY_RUN])
            .observe(self.started.elapsed().as_secs_f64());
        if matches!(code, "429" | "504") {
            terminations.with_label_values(&[&labels[..UP_TO_SCOPE], &[code]].concat()).inc();
        }
    }
}

impl Drop for MeasuredRequest {
    fn drop(&mut self) {
        let code = if self.watching.load(Ordering::Relaxed) { 200 } else { CLIENT_LEFT };
        self.count(StatusCode::from_u16(code).unwrap_or_default().as_str());
        self.gauge.dec();
    }
}
