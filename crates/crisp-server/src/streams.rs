//! Where the streams of one HTTP/2 connection run.
//!
//! A get is so little work that waking another thread for it, and writing its answer alone, would add half as much
//! again. So a few gets at a time run in the connection's own task, and their answers leave together. Every other
//! stream has a task of its own.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use parking_lot::Mutex;

use crate::delivery::until_overdue;

/// Further gets may have other cores.
const MOST_IN_THE_TASK: usize = 32;
/// How often the task goes on with what it has woken itself, before it lets others run.
const ROUNDS: usize = 8;
/// Gets that search a list, or have huge objects, would hold up the connection. Once a round takes this long for each
/// stream, so many streams get tasks of their own.
const LONG_TURN: Duration = Duration::from_millis(1);
const SENT_AWAY_AFTER_A_LONG_TURN: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct Streams(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    next_is_brief: bool,
    new: Vec<BoxFuture<'static, ()>>,
    running: usize,
    to_send_away: usize,
}

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for Streams {
    fn execute(&self, stream: F) {
        let mut state = self.0.lock();
        let has_room = state.running + state.new.len() < MOST_IN_THE_TASK;
        state.to_send_away = state.to_send_away.saturating_sub(1);
        if std::mem::take(&mut state.next_is_brief) && has_room && state.to_send_away == 0 {
            // As in a task of its own, a panic ends only this stream.
            state
                .new
                .push(Box::pin(AssertUnwindSafe(until_overdue(stream)).catch_unwind().map(drop)));
        } else {
            tokio::spawn(until_overdue(stream));
        }
    }
}

impl Streams {
    /// Tells of the request whose stream hyper is about to start.
    pub(crate) fn expect(&self, is_brief: bool) {
        self.0.lock().next_is_brief = is_brief;
    }

    fn note_turn(&self, running: usize, was_long: bool) {
        let mut state = self.0.lock();
        state.running = running;
        if was_long {
            state.to_send_away = SENT_AWAY_AFTER_A_LONG_TURN;
        }
    }

    /// Runs `connection`, and the brief streams that it starts, until it ends.
    pub(crate) async fn run_with(&self, connection: impl Future<Output = ()>) {
        let (mut connection, mut streams) = (pin!(connection), FuturesUnordered::new());
        let alarm = Arc::new(Alarm(Mutex::new(Rest::Working)));
        let waker = Waker::from(Arc::clone(&alarm));
        let mut round = |cx: &mut Context<'_>| {
            let too_late = Instant::now() + LONG_TURN * streams.len().max(1) as u32;
            while let Poll::Ready(Some(())) = streams.poll_next_unpin(cx) {}
            self.note_turn(streams.len(), Instant::now() > too_late);
            let ended = connection.as_mut().poll(cx);
            for stream in self.0.lock().new.drain(..) {
                streams.push(stream);
                cx.waker().wake_by_ref();
            }
            ended
        };
        poll_fn(|task| {
            for _ in 0..ROUNDS {
                *alarm.0.lock() = Rest::Working;
                if round(&mut Context::from_waker(&waker)).is_ready() {
                    return Poll::Ready(());
                }
                let mut rest = alarm.0.lock();
                if matches!(*rest, Rest::Working) {
                    *rest = Rest::Asleep(task.waker().clone());
                    return Poll::Pending;
                }
            }
            task.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }
}

/// Keeps a task's wake-ups of itself from Tokio, which would rouse another thread for each.
struct Alarm(Mutex<Rest>);

enum Rest {
    Working,
    Woken,
    Asleep(Waker),
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let rest = std::mem::replace(&mut *self.0.lock(), Rest::Woken);
        if let Rest::Asleep(task) = rest {
            task.wake();
        }
    }
}

#[cfg(test)]
mod tests {
    use hyper::rt::Executor;
    use tokio::sync::oneshot;

    use super::*;

    /// Whether a brief stream runs in the caller's task.
    async fn runs_here(streams: &Streams, work: fn()) -> Option<bool> {
        let (sender, receiver) = oneshot::channel();
        streams.expect(true);
        streams.execute(async move {
            work();
            sender.send(tokio::task::try_id())
        });
        Some(receiver.await.ok()? == tokio::task::try_id())
    }

    #[tokio::test]
    async fn a_stream_that_panics_ends_alone_and_a_slow_one_sends_the_next_away() {
        let streams = Streams::default();
        let connection = async {
            assert_eq!(runs_here(&streams, || std::thread::sleep(2 * LONG_TURN)).await, Some(true));
            assert_eq!(runs_here(&streams, || ()).await, Some(false));
            streams.0.lock().to_send_away = 0;
            assert_eq!(runs_here(&streams, || panic!("in a stream")).await, None);
        };
        streams.run_with(connection).await;
    }
}
