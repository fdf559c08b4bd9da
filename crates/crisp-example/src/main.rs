//! `crisp`, with one more driver and one more credential provider. See `docs/extending.md`.

mod environment;
mod tsv;

use std::process::ExitCode;

fn main() -> ExitCode {
    let registry = crisp::Registry::built_in()
        .with_driver(tsv::Tsv)
        .with_credential_provider(environment::Environment);
    crisp::run(registry)
}
