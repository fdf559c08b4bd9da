//! Starting a server on a port that something outside the tests may take first.

use crate::free_port;

const ATTEMPTS: usize = 5;

/// Calls `start` with a free port, and again with another while its error says that a port was
/// taken.
pub(crate) fn on_free_port<T>(mut start: impl FnMut(u16) -> Result<T, String>) -> (u16, T) {
    retry_while_port_is_taken(|| {
        let port = free_port();
        Ok((port, start(port)?))
    })
}

pub(crate) fn retry_while_port_is_taken<T>(mut start: impl FnMut() -> Result<T, String>) -> T {
    let mut attempts = 1;
    loop {
        match start() {
            Ok(server) => return server,
            Err(log) if attempts < ATTEMPTS && log.contains("ddress already in use") => {
                attempts += 1;
            }
            Err(log) => panic!("{log}"),
        }
    }
}

/// A password or token that other users of the machine cannot guess.
pub(crate) fn secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}
