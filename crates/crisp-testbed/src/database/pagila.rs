//! The Pagila sample database.

use std::fs::{self, File};
use std::path::Path;
use std::sync::OnceLock;
use std::{env, io};

use flate2::read::MultiGzDecoder;

use super::{Database, Postgres};
use crate::skip;

/// A copy of Pagila on the shared PostgreSQL, which the test may change.
///
/// `PAGILA_DIR` holds `pagila-schema.sql` and `pagila-data.sql`, gzipped or not. Without it the
/// test is skipped, in CI too.
pub fn pagila() -> Option<Database> {
    static TEMPLATE: OnceLock<Database> = OnceLock::new();
    let Some(folder) = env::var_os("PAGILA_DIR").filter(|folder| !folder.is_empty()) else {
        skip::announce(
            "PAGILA_DIR is not set: run `scripts/fetch-pagila DIR`, then set it to that folder",
        );
        return None;
    };
    let postgres = Postgres::shared()?;
    let template = TEMPLATE.get_or_init(|| {
        let template = postgres.database();
        for name in ["pagila-schema.sql", "pagila-data.sql"] {
            let path = Path::new(&folder).join(name);
            template.execute(&read(&path).unwrap_or_else(|error| {
                panic!("cannot read {0} or {0}.gz: {error}; check PAGILA_DIR", path.display())
            }));
        }
        template.execute("analyze");
        template
    });
    Some(postgres.maintenance_database().create_sibling(&format!("template {}", template.name)))
}

fn read(path: &Path) -> io::Result<String> {
    if path.exists() {
        return fs::read_to_string(path);
    }
    io::read_to_string(MultiGzDecoder::new(File::open(path.with_extension("sql.gz"))?))
}
