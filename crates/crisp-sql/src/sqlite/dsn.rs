//! SQLite DSNs: a path, `:memory:`, a `file:` URI or a `sqlite:` URL, each with options.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::DsnError;
use crate::dsn::{query_pairs, split_scheme, unescape};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'/');

#[derive(Default)]
pub(super) struct Config {
    /// What SQLite opens.
    pub(super) uri: String,
    pub(super) in_memory: bool,
    /// The file, if the mode creates one that is missing.
    pub(super) creates: Option<PathBuf>,
    pub(super) pragmas: Vec<String>,
    /// `_txlock=exclusive`. A write transaction is otherwise immediate.
    pub(super) exclusive: bool,
    /// `_time_format=sqlite`: a bound time ends in `+00:00`.
    pub(super) time_with_offset: bool,
}

/// Opening a missing file would create it, under a name that may be another database's mistyped DSN.
pub(super) fn recognises(text: &str) -> Result<bool, DsnError> {
    let location = text.split_once('?').map_or(text, |(location, _)| location);
    let is_named =
        ["file:", "sqlite:", "sqlite3:"].iter().any(|scheme| location.starts_with(scheme));
    match path(location) {
        Ok(path) if Path::new(&path).is_file() => Ok(true),
        Ok(_) if is_named => Err(DsnError::invalid("path", "there is no such file")),
        Err(error) if is_named => Err(error),
        _ => Ok(false),
    }
}

pub(super) fn parse(text: &str) -> Result<Config, DsnError> {
    let (location, query) = text.split_once('?').unwrap_or((text, ""));
    let path = path(location)?;
    let mut config = Config { in_memory: path == ":memory:", ..Config::default() };
    let (mut parameters, mut shared_cache) = (Vec::new(), false);
    for (key, value) in query_pairs(query)? {
        match (key.as_str(), value.to_ascii_lowercase().as_str()) {
            ("_pragma", _) => config.pragmas.push(value),
            ("_txlock", "deferred" | "immediate") => config.exclusive = false,
            ("_txlock", "exclusive") => config.exclusive = true,
            ("_txlock", _) => {
                return Err(DsnError::invalid("_txlock", "use deferred, immediate or exclusive"));
            }
            ("_time_format", "sqlite") => config.time_with_offset = true,
            ("_time_format", "datetime" | "") => config.time_with_offset = false,
            ("_time_format", _) => {
                return Err(DsnError::invalid("_time_format", "use sqlite or datetime"));
            }
            ("mode", "memory") => config.in_memory = true,
            ("mode", mode @ ("ro" | "rw" | "rwc")) => parameters.push(format!("mode={mode}")),
            ("mode", _) => return Err(DsnError::invalid("mode", "use ro, rw, rwc or memory")),
            // A real shared cache would fail at once on a locked table, where a file waits.
            ("cache", "shared" | "private") => shared_cache = value.eq_ignore_ascii_case("shared"),
            ("cache", _) => return Err(DsnError::invalid("cache", "use shared or private")),
            ("immutable" | "nolock" | "psow" | "vfs" | "modeof", _) => {
                parameters.push(format!("{key}={}", utf8_percent_encode(&value, ESCAPED)));
            }
            _ => tracing::warn!(
                "an unknown option of a SQLite DSN has no effect; set pragmas as _pragma=name(value)"
            ),
        }
    }
    let must_exist = parameters.iter().any(|it| it == "mode=ro" || it == "mode=rw");
    config.creates = (!config.in_memory && !must_exist).then(|| Path::new(".").join(&path));
    let path = utf8_percent_encode(&path, ESCAPED).to_string();
    config.uri = if config.in_memory {
        memory_uri(shared_cache.then_some(&path))
    } else if path.is_empty() {
        return Err(DsnError::invalid("path", "give the database file, or :memory:"));
    } else {
        let authority = if path.starts_with('/') { "//" } else { "" };
        format!("file:{authority}{path}?{}", parameters.join("&"))
    };
    Ok(config)
}

fn path(location: &str) -> Result<String, DsnError> {
    match split_scheme(location) {
        Some((scheme, rest)) if scheme == "sqlite" || scheme == "sqlite3" => unescape(rest, "path"),
        Some((scheme, rest)) if scheme == "file" => {
            let path = rest.strip_prefix("localhost").unwrap_or(rest);
            if !path.starts_with('/') {
                let remedy = "write file:///absolute/path or file:relative/path";
                return Err(DsnError::invalid("path", remedy));
            }
            unescape(path, "path")
        }
        Some(_) => Err(DsnError::invalid(
            "scheme",
            "the sqlite driver takes a path, :memory:, file: or sqlite://",
        )),
        None => match location.strip_prefix("file:").or(location.strip_prefix("sqlite:")) {
            Some(path) => unescape(path, "path"),
            None if location.contains('\0') => Err(DsnError::invalid("path", "remove the NUL")),
            None => Ok(location.to_owned()),
        },
    }
}

/// Connections share a `memdb` database by its name, with ordinary locking.
fn memory_uri(shared_name: Option<&String>) -> String {
    static PRIVATE: AtomicU64 = AtomicU64::new(0);
    match shared_name {
        Some(name) => format!("file:/shared-{name}?vfs=memdb"),
        None => format!("file:/private-{}?vfs=memdb", PRIVATE.fetch_add(1, Ordering::Relaxed)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_its_file() {
        for (dsn, uri) in [
            ("/data/a.db", "file:///data/a.db?"),
            ("a 100%.db", "file:a%20100%25.db?"),
            ("file:a%20b.db?mode=ro&cache=shared", "file:a%20b.db?mode=ro"),
            ("file:///data/a.db", "file:///data/a.db?"),
            ("file://localhost/data/a.db?immutable=1", "file:///data/a.db?immutable=1"),
            ("sqlite:///data/a.db", "file:///data/a.db?"),
            ("sqlite://data/a.db", "file:data/a.db?"),
            ("sqlite:a.db", "file:a.db?"),
        ] {
            assert_eq!(parse(dsn).unwrap().uri, uri);
        }
    }

    #[test]
    fn memory_is_private_unless_the_cache_is_shared() {
        for dsn in [":memory:", "file::memory:", "sqlite://:memory:", "file:x?mode=memory"] {
            assert!(parse(dsn).unwrap().in_memory);
            assert_ne!(parse(dsn).unwrap().uri, parse(dsn).unwrap().uri);
        }
        let shared = "file:x?mode=memory&cache=shared";
        assert_eq!(parse(shared).unwrap().uri, parse(shared).unwrap().uri);
    }

    #[test]
    fn pragmas_keep_their_order() {
        let config = parse("a.db?_pragma=foreign_keys(1)&_pragma=journal_mode%3DWAL").unwrap();
        assert_eq!(config.pragmas, ["foreign_keys(1)", "journal_mode=WAL"]);
    }

    #[test]
    fn a_refusal_names_the_part() {
        for (dsn, expected) in [
            ("", "path"),
            ("file://data/a.db", "path"),
            ("postgres://u:secret@h/db", "scheme"),
            ("a.db?mode=secret", "mode"),
            ("a.db?_txlock=secret", "_txlock"),
            ("a.db?secret", "query string"),
        ] {
            let Err(DsnError { part, .. }) = parse(dsn) else { panic!("{dsn}") };
            assert_eq!(part, expected);
        }
    }
}
