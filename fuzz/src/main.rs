//! Every fuzz target, in one program so that it is linked once. `CRISP_FUZZ_TARGET` picks one.
//!
//! A target panics if its input breaks a property. That of a private parser is in its crate's
//! `fuzzing` module.

#![no_main]

mod cel;
mod jsonpath;
mod managed_fields;
mod names;
mod selectors;
mod sql;
mod yaml;

use std::sync::LazyLock;

enum Target {
    Bytes(fn(&[u8])),
    Text(fn(&str)),
}

use Target::{Bytes, Text};

static TARGET: LazyLock<Target> =
    LazyLock::new(|| match std::env::var("CRISP_FUZZ_TARGET").unwrap_or_default().as_str() {
        "cel" => Text(cel::check),
        "continue-tokens" => Bytes(crisp_store::fuzzing::continue_token),
        "dsns" => Text(crisp_sql::fuzzing::dsn),
        "embedded-yaml" => Text(crisp_merge::fuzzing::embedded),
        "jsonpath" => Text(jsonpath::check),
        "managed-fields" => Bytes(managed_fields::check),
        "managed-fields-column" => Text(crisp_store::fuzzing::managed_fields),
        "names" => Bytes(names::check),
        "postgres-messages" => Bytes(crisp_sql::fuzzing::postgres_messages),
        "protobuf-structs" => Bytes(crisp_function_merge::fuzzing::protobuf_struct),
        "selectors" => Text(selectors::check),
        "sql" => Text(sql::check),
        "yaml-documents" => Bytes(yaml::documents),
        "yaml-scalars" => Text(yaml::scalar),
        other => {
            eprintln!(
                "no target is called {other:?}; set CRISP_FUZZ_TARGET to a name in fuzz/seeds"
            );
            std::process::exit(2)
        }
    });

libfuzzer_sys::fuzz_target!(|input: &[u8]| match *TARGET {
    Bytes(check) => check(input),
    Text(check) => check(&String::from_utf8_lossy(input)),
});
