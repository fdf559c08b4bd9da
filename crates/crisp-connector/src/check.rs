//! The `check` command: what in existing manifests would not work here.

mod files;
mod findings;
mod neighbours;

use std::path::PathBuf;
use std::process::ExitCode;

use crisp_api::document::{self, Node};
use crisp_api::printable;

use self::findings::{Finding, Severity};
use self::neighbours::Neighbours;
use crate::cli::{self, Outcome, UNUSABLE};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Files, folders of YAML and JSON files, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Default)]
struct Report {
    lines: Vec<String>,
    documents: usize,
    /// The documents that are Config Connector's.
    objects: usize,
    errors: usize,
    warnings: usize,
    unreadable: usize,
}

pub(crate) fn run(flags: &Flags) -> Outcome {
    let (mut report, mut files) = (Report::default(), Vec::new());
    let mut has_unreadable_path = false;
    for (path, content) in files::read(&flags.paths) {
        let file = path.display().to_string();
        has_unreadable_path |= content.is_err();
        let objects = content.map_err(|cause| format!("{file}: {cause}")).and_then(|bytes| {
            document::read_objects(&bytes).map_err(|error| {
                format!("{file}:{}:{}: {}", error.position.line, error.position.column, error.kind)
            })
        });
        match objects {
            Ok(objects) => files.push((file, objects)),
            Err(message) => {
                cli::report(&message);
                report.unreadable += 1;
            }
        }
    }
    let neighbours = Neighbours::of(files.iter().flat_map(|(_, nodes)| nodes).map(Node::to_value));
    for (file, nodes) in &files {
        nodes.iter().for_each(|node| report.add(file, node, &neighbours));
    }
    if report.documents == 0 && report.unreadable == 0 {
        // As when the command before a pipe has failed.
        cli::report("the input is empty, so nothing was checked");
        return Ok(ExitCode::from(UNUSABLE));
    }
    report.lines.push(report.summary());
    let is_printed = cli::print(&(report.lines.join("\n") + "\n"));
    Ok(match report {
        _ if has_unreadable_path || !is_printed => ExitCode::from(UNUSABLE),
        Report { errors: 1.., .. } | Report { unreadable: 1.., .. } => ExitCode::FAILURE,
        _ => ExitCode::SUCCESS,
    })
}

impl Report {
    fn add(&mut self, file: &str, node: &Node, neighbours: &Neighbours) {
        let object = node.to_value();
        self.documents += 1;
        let mut located = Vec::new();
        let mut found = findings::of(&object);
        if findings::is_config_connectors(&object) {
            self.objects += 1;
            found.extend(neighbours.findings(&object));
            located.extend(node.duplicate_keys().into_iter().map(|(path, position)| {
                let message = "is there twice, and only the last counts";
                (position, Finding::new(Severity::Warning, path.to_string(), message))
            }));
        }
        located.extend(found.into_iter().map(|it| (node.locate(&it.place()), it)));
        located.sort_by_key(|(position, _)| *position);
        let kind = object["kind"].as_str().unwrap_or("object");
        let name = object["metadata"]["name"].as_str().unwrap_or("without a name");
        for (position, Finding { severity, path, message }) in located {
            let (count, word) = match severity {
                Severity::Error => (&mut self.errors, "error"),
                Severity::Warning => (&mut self.warnings, "warning"),
            };
            *count += 1;
            let line = format!("{file}:{}: {word}: {kind} {name}: {path} {message}", position.line);
            self.lines.push(printable(&line));
        }
    }

    fn summary(&self) -> String {
        let counted = |count: usize, noun: &str| {
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        };
        let mut parts = vec![counted(self.errors, "error"), counted(self.warnings, "warning")];
        if self.unreadable > 0 {
            parts.push(counted(self.unreadable, "unreadable file"));
        }
        format!("{}: {}", counted(self.objects, "Config Connector object"), parts.join(", "))
    }
}
