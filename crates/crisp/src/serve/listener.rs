//! The listening socket.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use tokio::net::{TcpListener, TcpSocket};

use super::ServeError;
use super::flags::ServingFlags;

const BACKLOG: u32 = 4096;

pub(super) fn listen(flags: &ServingFlags, standalone: bool) -> Result<TcpListener, ServeError> {
    let default = if standalone { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
    let address = SocketAddr::new(flags.bind_address.unwrap_or(default.into()), flags.secure_port);
    let bind = |ip: IpAddr| bind(SocketAddr::new(ip, address.port()), flags.permit_port_sharing);
    // To a Kubernetes program 0.0.0.0 means both families, which an IPv6-only cluster needs.
    let both_families =
        address.ip().is_unspecified().then(|| bind(Ipv6Addr::UNSPECIFIED.into()).ok()).flatten();
    both_families
        .map_or_else(|| bind(address.ip()), Ok)
        .map_err(|cause| ServeError::Listen { address, cause })
}

fn bind(address: SocketAddr, shared: bool) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    if address.is_ipv6() {
        socket2::SockRef::from(&socket).set_only_v6(false)?;
    }
    // A restart must not wait for the last run's connections to leave TIME_WAIT.
    socket.set_reuseaddr(true)?;
    if shared {
        socket.set_reuseport(true)?;
    }
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Where a client on this machine reaches a server that listens on `address`.
pub(super) fn reachable(address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        (Ipv4Addr::LOCALHOST, address.port()).into()
    } else {
        address
    }
}
