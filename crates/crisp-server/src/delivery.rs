//! Gives up on answers that are not delivered in time.
//!
//! hyper stops polling a body when the client stops reading, so a body cannot time itself out.
//! Instead it posts its deadline to the future that sends it (an HTTP/2 stream's, or an HTTP/1.1
//! connection's), and that ends when the deadline passes. This drops the body with all that
//! it holds, and aborts the answer. An answer that is sent in one go never sets a timer.

use std::cell::Cell;
use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Frame, SizeHint};
use tokio::time::{Instant, sleep_until};

use crate::connection::Busy;
use crate::limits::Place;
use crate::{Body, Record};

tokio::task_local! {
    static DUE: Cell<Option<Instant>>;
}

fn post(due: Option<Instant>) {
    // There is no task to tell when a body is dropped along with the runtime.
    let _ = DUE.try_with(|posted| posted.set(due));
}

/// Runs `sender` until it ends or the answer that it is sending is overdue.
pub(crate) async fn until_overdue(sender: impl Future) {
    let mut sender = pin!(sender);
    let mut timer = pin!(None::<tokio::time::Sleep>);
    let supervise = poll_fn(|cx| {
        if sender.as_mut().poll(cx).is_ready() {
            return Poll::Ready(());
        }
        let due = DUE.with(Cell::get);
        if due != timer.as_ref().as_pin_ref().map(|timer| timer.deadline()) {
            timer.set(due.map(sleep_until));
        }
        let Some(timer) = timer.as_mut().as_pin_mut() else { return Poll::Pending };
        timer
            .poll(cx)
            .map(|()| tracing::debug!("an answer was not delivered in time, and is aborted"))
    });
    DUE.scope(Cell::new(None), supervise).await;
}

/// How long delivery may take.
#[derive(Clone, Copy)]
pub(crate) enum Patience {
    /// The whole answer is due by then.
    Until(Instant),
    /// The answer may be silent for ever, but the client has this long to take each piece.
    PerFrame(Duration),
}

/// A body on its way to the client.
pub(crate) struct Delivery {
    body: Body,
    patience: Patience,
    _seat: Option<Place>,
    /// Goes before `_busy`, so that a drain waits for its last audit event.
    _record: Option<Arc<dyn Record>>,
    _busy: Busy,
}

impl Delivery {
    pub(crate) fn new(
        body: Body,
        patience: Patience,
        seat: Option<Place>,
        record: Option<Arc<dyn Record>>,
        busy: Busy,
    ) -> Self {
        let delivery = Self { body, patience, _seat: seat, _record: record, _busy: busy };
        post(delivery.due(true));
        delivery
    }

    fn due(&self, clients_turn: bool) -> Option<Instant> {
        match self.patience {
            Patience::Until(deadline) => Some(deadline),
            Patience::PerFrame(timeout) => clients_turn.then(|| Instant::now() + timeout),
        }
    }
}

impl hyper::body::Body for Delivery {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let frame = Pin::new(&mut self.body).poll_frame(cx);
        post(self.due(frame.is_ready()));
        frame
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        post(None);
    }
}
