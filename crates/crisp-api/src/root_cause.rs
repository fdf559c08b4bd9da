//! The part of a library's error that says what went wrong.

use std::error::Error;

/// The text of the innermost source. Those around it mostly name the library's own layers.
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
