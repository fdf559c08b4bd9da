//! What the handles and leases of one pool share.
//!
//! A connection that is not idle holds a slot, and a new one opens only when none is idle. So
//! there are never more connections than slots. Waiters' [`UserQueue`]s take turns.

use std::sync::{Arc, Once};
use std::time::Duration;

use crisp_projection::Dialect;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};

use super::stats::{Counters, Limit, Share};
use super::{PoolOptions, PoolStats, upkeep};
use crate::{Connection, Connector, Error, ErrorKind, Seat, Seats, UserQueue};

/// How long a rollback, a cancellation or a goodbye may take before the socket is just dropped.
pub(super) const CLEAN_UP_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a request waits for a ping before it tries a new connection.
const PING_TIMEOUT: Duration = Duration::from_secs(2);

/// Clean-up that goes on in the background, and that a shutdown waits for.
#[derive(Clone, Default)]
pub(super) struct Tasks(watch::Sender<()>);

impl Tasks {
    /// Without a runtime the work is dropped, which closes its sockets.
    pub(super) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let running = self.0.subscribe();
        runtime.spawn(async move {
            let _ = timeout(CLEAN_UP_TIMEOUT, work).await;
            drop(running);
        });
    }

    pub(super) async fn finished(&self) {
        self.0.closed().await;
    }
}

pub(super) struct Shared {
    pub(super) label: String,
    pub(super) dialect: Dialect,
    pub(super) connector: Box<dyn Connector>,
    pub(super) tasks: Tasks,
    pub(super) state: Mutex<State>,
    pub(super) counters: Counters,
    pub(super) slots: Seats,
    upkeep: Once,
}

pub(super) struct State {
    /// The options of each live handle.
    wishes: Vec<PoolOptions>,
    pub(super) options: PoolOptions,
    /// The most recently used is last, and goes out first, so that spare ones can age.
    pub(super) idle: Vec<Session>,
    pub(super) closed: bool,
}

/// A connection and its ages.
pub(super) struct Session {
    pub(super) connection: Box<dyn Connection>,
    opened: Instant,
    used: Instant,
    /// When the server last answered: a use, or a keep-alive.
    pub(super) heard: Instant,
    statements: Share,
}

impl Session {
    /// Whether it is too old to keep. If so it is counted, and the caller closes it.
    pub(super) fn retire(&self, options: &PoolOptions, now: Instant, counters: &Counters) -> bool {
        let limit = if options.max_lifetime.is_some_and(|limit| now - self.opened >= limit) {
            Limit::Lifetime
        } else if options.max_idle_time.is_some_and(|limit| now - self.used >= limit) {
            Limit::IdleTime
        } else {
            return false;
        };
        counters.closed(limit);
        true
    }
}

/// The right to one connection.
pub(super) struct Slot {
    pool: Arc<Shared>,
    _seat: Seat,
}

/// A connection that is out of the pool.
pub(super) struct Held {
    pub(super) session: Session,
    pub(super) slot: Slot,
}

impl Held {
    /// Gives the connection back after a use. An open transaction is rolled back first.
    pub(super) fn release(mut self) {
        if !self.session.connection.is_usable() {
            return self.abort();
        }
        self.session.statements.set(self.session.connection.prepared_statements());
        self.session.used = Instant::now();
        self.session.heard = self.session.used;
        if !self.session.connection.in_transaction() {
            return self.park();
        }
        self.slot.pool.tasks.clone().spawn(async move {
            let connection = &mut self.session.connection;
            if connection.rollback().await.is_ok() && !connection.in_transaction() {
                self.park();
            }
        });
    }

    /// Makes a clean connection idle, or closes it if the pool has no use for it.
    pub(super) fn park(self) {
        let Self { session, slot } = self;
        let mut state = slot.pool.state.lock();
        let wanted = !state.closed
            && slot.pool.slots.held() <= state.options.max_open
            && !session.retire(&state.options, session.heard, &slot.pool.counters);
        if wanted && state.idle.len() >= state.options.max_idle {
            slot.pool.counters.closed(Limit::Idle);
        } else if wanted {
            let place = state.idle.partition_point(|other| other.used <= session.used);
            state.idle.insert(place, session);
            return;
        }
        drop(state);
        slot.pool.tasks.clone().spawn(async move {
            session.connection.close().await;
            drop(slot);
        });
    }

    /// Cancels what runs and closes. The slot stays taken until the server has let go.
    pub(super) fn abort(self) {
        let Self { session, slot } = self;
        slot.pool.tasks.clone().spawn(async move {
            session.connection.abort().await;
            drop(slot);
        });
    }
}

impl Shared {
    pub(super) fn new(
        label: String,
        dialect: Dialect,
        connector: Box<dyn Connector>,
        tasks: Tasks,
    ) -> Self {
        let options = PoolOptions::merged(&[]);
        let state = State { wishes: Vec::new(), options, idle: Vec::new(), closed: false };
        let slots = Seats::new(options.max_open);
        Self {
            label,
            dialect,
            connector,
            tasks,
            state: state.into(),
            counters: Counters::default(),
            slots,
            upkeep: Once::new(),
        }
    }

    /// Counts one more handle, unless the pool has closed.
    pub(super) fn join(&self, options: PoolOptions) -> bool {
        let mut state = self.state.lock();
        if !state.closed {
            state.wishes.push(options);
            self.resize(&mut state);
        }
        !state.closed
    }

    pub(super) fn leave(&self, options: PoolOptions) {
        let mut state = self.state.lock();
        if let Some(index) = state.wishes.iter().position(|wish| *wish == options) {
            state.wishes.swap_remove(index);
        }
        if state.wishes.is_empty() {
            state.closed = true;
            drop(state);
            self.close();
        } else {
            self.resize(&mut state);
        }
    }

    fn resize(&self, state: &mut State) {
        if state.closed {
            return;
        }
        state.options = PoolOptions::merged(&state.wishes);
        self.slots.set_limit(state.options.max_open);
        let free = state.options.max_open.saturating_sub(self.slots.held());
        let room = state.options.max_idle.min(free);
        let spare = state.idle.len().saturating_sub(room);
        self.dismiss(state.idle.drain(..spare));
    }

    pub(super) fn close(&self) {
        let mut state = self.state.lock();
        state.closed = true;
        // Every waiter wakes, and finds the pool closed.
        self.slots.set_limit(usize::MAX);
        self.dismiss(state.idle.drain(..));
    }

    /// Closes idle connections in the background.
    pub(super) fn dismiss(&self, sessions: impl IntoIterator<Item = Session>) {
        for session in sessions {
            self.tasks.spawn(session.connection.close());
        }
    }

    pub(super) fn stats(&self) -> PoolStats {
        let state = self.state.lock();
        self.counters.stats(state.idle.len(), self.slots.held())
    }

    pub(super) fn try_slot(self: &Arc<Self>) -> Option<Slot> {
        self.slot_of(self.slots.claim(&[UserQueue::default().0], 0)?)
    }

    /// `None` if the pool has closed.
    fn slot_of(self: &Arc<Self>, seat: Seat) -> Option<Slot> {
        let is_open = !self.state.lock().closed;
        is_open.then(|| Slot { pool: Arc::clone(self), _seat: seat })
    }

    async fn slot(self: &Arc<Self>, deadline: Instant) -> Result<Slot, Error> {
        let waited = || Error::new(ErrorKind::Timeout, "timed out waiting for a free connection");
        if Instant::now() >= deadline {
            return Err(waited());
        }
        let mut seat = self.slots.line_up();
        if seat.is_awaited() {
            let _wait = self.counters.wait();
            if !seat.wait(deadline - Instant::now()).await {
                return Err(waited());
            }
        }
        self.slot_of(seat).ok_or_else(|| Error::unavailable("the connection pool is closed"))
    }

    pub(super) async fn acquire(self: &Arc<Self>, deadline: Instant) -> Result<Held, Error> {
        let slot = self.slot(deadline).await?;
        match timeout_at(deadline, self.live_session()).await {
            Ok(session) => Ok(Held { session: session?, slot }),
            Err(_) => Err(Error::unavailable("the database did not answer in time")),
        }
    }

    /// A connection is checked before use, because a write is never sent a second time.
    async fn live_session(self: &Arc<Self>) -> Result<Session, Error> {
        let now = Instant::now();
        while let Some(mut session) = self.take_idle(now) {
            if !session.connection.needs_ping(now - session.heard) {
                return Ok(session);
            }
            match timeout(PING_TIMEOUT, session.connection.ping()).await {
                Ok(Ok(())) => return Ok(session),
                Ok(Err(error)) => {
                    tracing::debug!(datasource = %self.label, %error, "dropped an idle connection");
                }
                // After a failover the others are as silent, and each would cost the same wait.
                Err(_) => self.dismiss(self.state.lock().idle.drain(..)),
            }
        }
        let connection = self.connector.connect().await;
        let connection = connection.map_err(|error| error.with_kind(ErrorKind::Unavailable))?;
        self.upkeep.call_once(|| drop(tokio::spawn(upkeep::run(Arc::downgrade(self)))));
        let now = Instant::now();
        Ok(Session {
            connection,
            opened: now,
            used: now,
            heard: now,
            statements: self.counters.statement_share(),
        })
    }

    fn take_idle(&self, now: Instant) -> Option<Session> {
        let mut state = self.state.lock();
        loop {
            let session = state.idle.pop()?;
            if !session.retire(&state.options, now, &self.counters) {
                return Some(session);
            }
            self.dismiss([session]);
        }
    }
}
