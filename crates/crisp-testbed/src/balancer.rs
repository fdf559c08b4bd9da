//! What a Service does for pods, done for processes on loopback.

use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

type Backends = Mutex<VecDeque<u16>>;

/// Hands each new connection to the next of its backends, and hangs up if that one refuses.
#[derive(Debug)]
pub struct Balancer {
    port: u16,
    backends: Arc<Backends>,
}

impl Balancer {
    /// One with no backends yet.
    pub fn start() -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("bind a loopback port");
        let port = listener.local_addr().expect("read the balancer's port").port();
        let backends = Arc::<Backends>::default();
        let shared = Arc::downgrade(&backends);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(backends) = shared.upgrade() else { return };
                let _ = next(&backends).map(|port| link(client, port));
            }
        });
        Self { port, backends }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn add(&self, port: u16) {
        lock(&self.backends).push_back(port);
    }

    /// Open connections stay, as they do when a pod leaves a Service.
    pub fn remove(&self, port: u16) {
        lock(&self.backends).retain(|&backend| backend != port);
    }
}

impl Drop for Balancer {
    fn drop(&mut self) {
        self.backends = Arc::default();
        // Wakes the thread that accepts.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

fn lock(backends: &Backends) -> MutexGuard<'_, VecDeque<u16>> {
    backends.lock().unwrap_or_else(PoisonError::into_inner)
}

fn next(backends: &Backends) -> Option<u16> {
    let mut backends = lock(backends);
    let port = backends.pop_front()?;
    backends.push_back(port);
    Some(port)
}

fn link(client: TcpStream, port: u16) -> io::Result<()> {
    let server = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    for (mut from, mut to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
        to.set_nodelay(true)?;
        thread::spawn(move || {
            let how =
                if io::copy(&mut from, &mut to).is_ok() { Shutdown::Write } else { Shutdown::Both };
            to.shutdown(how)
        });
    }
    Ok(())
}
