//! One destination of audit events: how they are encoded for it, and whether requests wait for it.

use std::time::Duration;

use crisp_api::json;
use prometheus::IntCounter;

use super::event::Event;
use crate::Batching;
use crate::queue::{Queue, Receipt, Sink};

/// While one delivery is under way, the events of other blocked requests gather for the next.
const BLOCKING: Batching =
    Batching { buffer_size: 10_000, max_size: 400, max_wait: Duration::ZERO, throttle: None };

#[derive(Clone, Copy, Debug)]
pub struct BackendOptions {
    pub mode: Mode,
    /// For [`Mode::Batch`].
    pub batching: Batching,
    pub truncation: Option<Truncation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// No request waits.
    Batch,
    /// A request waits for each of its events.
    Blocking,
    /// And it is refused if its `RequestReceived` event is lost.
    BlockingStrict,
}

/// Limits, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Truncation {
    /// A larger event loses its bodies. If that is not enough, it is dropped.
    pub max_event_size: usize,
    pub max_batch_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    Json,
    Legacy,
}

pub(super) struct Backend {
    pub mode: Mode,
    pub queue: Queue,
    format: LogFormat,
    max_event_size: usize,
}

impl Backend {
    pub(super) fn start(
        what: &'static str,
        format: LogFormat,
        BackendOptions { mode, batching, truncation }: BackendOptions,
        lost: IntCounter,
        sink: impl Sink,
    ) -> Self {
        let batching = if mode == Mode::Batch { batching } else { BLOCKING };
        let Truncation { max_event_size, max_batch_size } = truncation
            .unwrap_or(Truncation { max_event_size: usize::MAX, max_batch_size: usize::MAX });
        let queue = Queue::start(what, batching, max_batch_size, Some(lost), sink);
        Self { mode, queue, format, max_event_size }
    }

    pub(super) fn push(&self, event: &Event) -> Receipt {
        let mut bytes = self.encode(event);
        if bytes.len() > self.max_event_size {
            let mut event = event.clone();
            (event.request_object, event.response_object) = (None, None);
            event.annotations.insert("audit.k8s.io/truncated".to_owned(), "true".to_owned());
            bytes = self.encode(&event);
        }
        if bytes.len() > self.max_event_size {
            tracing::error!(
                bytes = bytes.len(),
                "an audit event is lost: it is over the max-event-size even without its bodies"
            );
            return self.queue.refuse();
        }
        self.queue.push(bytes.into())
    }

    fn encode(&self, event: &Event) -> Vec<u8> {
        match self.format {
            LogFormat::Json => json::to_vec(event),
            LogFormat::Legacy => event.legacy_line().into_bytes(),
        }
    }
}
