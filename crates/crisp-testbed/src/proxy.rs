//! The network between a client and a database, with its faults.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;

use crate::Database;

/// A loopback TCP proxy, for [`Database::dsn_through`]. It runs on threads of its own, and cuts
/// every connection when dropped.
#[derive(Debug)]
pub struct Proxy {
    port: u16,
    shared: Arc<Shared>,
}

#[derive(Debug, Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    links: Vec<Weak<Link>>,
    stalled: bool,
    refusing: bool,
    dropped: bool,
    cut_after: Option<Vec<u8>>,
    round_trips: usize,
}

#[derive(Debug)]
struct Link {
    client: TcpStream,
    server: TcpStream,
    /// The server spoke last.
    answered: AtomicBool,
    loses_answer: AtomicBool,
    is_cut: AtomicBool,
}

impl Proxy {
    /// A proxy for the server of `database`. Panics for SQLite.
    pub fn in_front_of(database: &Database) -> Self {
        let target = database.port().expect("SQLite has no server to stand in front of");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("bind a loopback port");
        let port = listener.local_addr().expect("read the proxy's port").port();
        let shared = Arc::<Shared>::default();
        let accepting = Arc::clone(&shared);
        thread::spawn(move || accepting.accept(&listener, target));
        Self { port, shared }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Closes every open connection, and loses what a stall holds back. New ones are unaffected.
    pub fn cut(&self) {
        for link in self.shared.state().links.drain(..).filter_map(|link| link.upgrade()) {
            link.cut();
        }
        self.shared.changed.notify_all();
    }

    /// Forwards the next client packet that holds `bytes`, and closes that connection in place of
    /// the answer. So the server has acted, and the client cannot know. It happens once; empty
    /// `bytes` match any packet, and TLS hides all others.
    pub fn cut_after(&self, bytes: impl AsRef<[u8]>) {
        self.shared.state().cut_after = Some(bytes.as_ref().to_vec());
    }

    /// Whether [`Proxy::cut_after`] still waits for its packet.
    pub fn is_armed(&self) -> bool {
        self.shared.state().cut_after.is_some()
    }

    /// Holds back all that either side sends, hang-ups too, on open and new connections.
    pub fn stall(&self) {
        self.shared.state().stalled = true;
    }

    /// Hangs up on each new connection. Open ones are unaffected.
    pub fn refuse(&self) {
        self.shared.state().refusing = true;
    }

    /// Ends a stall, delivering what it held back, and a refusal.
    pub fn resume(&self) {
        let mut state = self.shared.state();
        (state.stalled, state.refusing) = (false, false);
        self.shared.changed.notify_all();
    }

    /// How often a client has spoken first, or after hearing from the server.
    pub fn round_trips(&self) -> usize {
        self.shared.state().round_trips
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.state().dropped = true;
        self.cut();
        // Wakes the thread that accepts.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn accept(self: &Arc<Self>, listener: &TcpListener, target: u16) {
        for client in listener.incoming().flatten() {
            let mut state = self.state();
            if state.dropped {
                return;
            }
            if state.refusing {
                continue;
            }
            let Ok(link) = Link::open(client, target).map(Arc::new) else { continue };
            state.links.retain(|link| link.strong_count() > 0);
            state.links.push(Arc::downgrade(&link));
            for from_client in [true, false] {
                let (shared, link) = (Arc::clone(self), Arc::clone(&link));
                thread::spawn(move || shared.relay(&link, from_client).inspect_err(|_| link.cut()));
            }
        }
    }

    /// Copies one direction, to its end.
    fn relay(&self, link: &Link, from_client: bool) -> io::Result<()> {
        let (mut from, mut to) =
            if from_client { (&link.client, &link.server) } else { (&link.server, &link.client) };
        let mut buffer = vec![0; 64 << 10];
        loop {
            let count = from.read(&mut buffer);
            let held = |state: &mut State| state.stalled && !link.is_cut.load(SeqCst);
            let state = self.changed.wait_while(self.state(), held);
            let mut state = state.unwrap_or_else(PoisonError::into_inner);
            let packet = &buffer[..count?];
            if packet.is_empty() {
                return to.shutdown(Shutdown::Write);
            }
            if from_client {
                state.note_request(link, packet);
            } else if link.loses_answer.load(SeqCst) {
                return Err(io::ErrorKind::ConnectionAborted.into());
            } else {
                link.answered.store(true, SeqCst);
            }
            drop(state);
            to.write_all(packet)?;
        }
    }
}

impl State {
    fn note_request(&mut self, link: &Link, packet: &[u8]) {
        self.round_trips += usize::from(link.answered.swap(false, SeqCst));
        let matches = |bytes: &mut Vec<u8>| {
            bytes.is_empty() || packet.windows(bytes.len()).any(|window| window == bytes)
        };
        if self.cut_after.take_if(matches).is_some() {
            link.loses_answer.store(true, SeqCst);
        }
    }
}

impl Link {
    fn open(client: TcpStream, target: u16) -> io::Result<Self> {
        let server = TcpStream::connect((Ipv4Addr::LOCALHOST, target))?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let (answered, loses_answer, is_cut) = (true.into(), false.into(), false.into());
        Ok(Self { client, server, answered, loses_answer, is_cut })
    }

    fn cut(&self) {
        self.is_cut.store(true, SeqCst);
        let _ = self.client.shutdown(Shutdown::Both);
        let _ = self.server.shutdown(Shutdown::Both);
    }
}
