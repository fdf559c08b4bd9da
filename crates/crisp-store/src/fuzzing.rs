//! What `scripts/fuzz` checks of this crate's private parsers.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

pub use crate::mapper::fuzzing::{managed_fields, typed_name};
use crate::paging::Paging;

/// A token that is accepted survives being handed out again.
pub fn continue_token(bytes: &[u8]) {
    let pagings = [
        Paging::ByKey { column: "a".to_owned() },
        Paging::ByColumns { columns: vec!["a".to_owned(), "b".to_owned()], may_tie: false },
        Paging::ByOffset,
    ];
    for text in [BASE64_URL_SAFE_NO_PAD.encode(bytes), String::from_utf8_lossy(bytes).into()] {
        for paging in &pagings {
            if let Ok(token) = paging.decode(&text) {
                assert_eq!(paging.decode(&token.encode()).ok(), Some(token));
            }
        }
    }
}
