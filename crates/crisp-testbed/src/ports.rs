//! Loopback ports that stay ours while a server is stopped.

use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::ops::Range;

/// Below the ports that kernels hand to outgoing connections and to `bind(0)`.
const PORTS: Range<u16> = 15_000..30_000;

/// A loopback port that nothing listens on, and that no other test, in this process or another,
/// is given until this process ends.
pub fn free_port() -> u16 {
    for _ in PORTS {
        let port = rand::random_range(PORTS);
        // The UDP port of the same number is the lock: it holds across users and dies with us.
        let Ok(lock) = UdpSocket::bind((Ipv4Addr::LOCALHOST, port)) else { continue };
        if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() {
            std::mem::forget(lock);
            return port;
        }
    }
    panic!("no free loopback port in {PORTS:?}")
}
