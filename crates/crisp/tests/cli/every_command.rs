//! What holds for each command of the four binaries.

mod closed_pipe;
mod input;
mod interrupt;

use std::path::Path;

use crate::support::commands::{self, long_flags};

#[test]
fn every_help_has_an_example_with_flags_that_exist() {
    let Some(binaries) = commands::binaries() else { return };
    for command in commands::all(binaries) {
        let (name, help) = (command.name.replace("kubectl-crisp", "kubectl crisp"), &command.help);
        let (reference, examples) = help.split_once("\nExample").unwrap_or((help, ""));
        let examples = examples.replace("\\\n", "");
        let calls = examples.split(['\n', '|']).filter_map(|part| part.split_once(&name));
        let arguments: Vec<&str> = calls.map(|(_, arguments)| arguments).collect();
        assert!(!arguments.is_empty(), "the help of {name} has no example of it:\n{help}");
        for flag in arguments.into_iter().filter(|_| command.is_leaf).flat_map(long_flags) {
            assert!(long_flags(reference).any(|it| it == flag), "{name} has no {flag}:\n{help}");
        }
    }
}

/// Fails if a command starts none of `lines`, so that a new one is not forgotten.
#[track_caller]
fn assert_covered<'a>(binaries: &Path, lines: impl IntoIterator<Item = &'a str>) {
    let lines: Vec<String> = lines.into_iter().map(|line| format!("{line} ")).collect();
    for command in commands::all(binaries).iter().filter(|command| command.is_leaf) {
        let start = format!("{} ", command.name);
        assert!(lines.iter().any(|line| line.starts_with(&start)), "add a case for {start}");
    }
}
