//! The users in the API server's token file.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::server;

const NAMED: [&str; 4] = ["admin", "reader", "writer", "stranger"];

/// The file is read once, so every user that a test may ask for is in it from the start.
const NUMBERED: usize = 1000;

#[derive(Debug)]
pub(super) struct Users {
    secret: String,
    handed_out: AtomicUsize,
}

impl Users {
    pub(super) fn new() -> Self {
        Self { secret: server::secret(), handed_out: AtomicUsize::new(0) }
    }

    pub(super) fn fresh(&self) -> String {
        numbered(self.handed_out.fetch_add(1, Ordering::Relaxed))
    }

    #[track_caller]
    pub(super) fn token(&self, user: &str) -> String {
        assert!(
            names().any(|name| name == user),
            "the control plane has no user {user:?}; take one of {NAMED:?}, or fresh_user()"
        );
        self.token_of(user)
    }

    pub(super) fn token_file(&self) -> String {
        let lines = names().map(|name| {
            let group = if name == "admin" { "system:masters" } else { "testers" };
            format!("{},{name},{name}-uid,{group}\n", self.token_of(&name))
        });
        lines.collect()
    }

    fn token_of(&self, user: &str) -> String {
        format!("{user}-{}", self.secret)
    }
}

fn names() -> impl Iterator<Item = String> {
    NAMED.into_iter().map(str::to_owned).chain((0..NUMBERED).map(numbered))
}

fn numbered(number: usize) -> String {
    format!("user-{number}")
}
