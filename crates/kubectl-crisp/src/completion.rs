//! `kubectl_complete-crisp`: completes a command line for kubectl.
//!
//! kubectl passes the words after `crisp`, the last being the one to complete. It reads back one
//! candidate a line, with a description after a tab, and then a directive. Subcommands, flags and
//! formats come from the parser's own definition. No failure is ever reported.

use std::ffi::OsString;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use clap::builder::StyledStr;
use clap::{Arg, Command, CommandFactory, ValueHint};
use k8s_openapi::api::core::v1::Namespace;
use kube::config::ExecInteractiveMode;

use crate::cli::Plugin;
use crate::cluster::Cluster;
use crate::error::Error;
use crate::kubeconfig::Connection;
use crate::output::Output;
use crate::{block_on, projections};

const OFFER_FILES: &str = ":0";
const OFFER_NO_FILES: &str = ":4";
/// Someone is waiting at a prompt.
const PATIENCE: Duration = Duration::from_secs(5);

struct Candidate {
    value: String,
    description: String,
}

impl Candidate {
    fn plain(value: String) -> Self {
        Self { value, description: String::new() }
    }

    fn with_help(value: String, help: Option<&StyledStr>) -> Self {
        Self { value, description: help.map(ToString::to_string).unwrap_or_default() }
    }
}

/// The words before the last one.
struct Line<'a> {
    command: &'a Command,
    connection: Connection,
    names: Vec<&'a str>,
    reads_files: bool,
    /// The flag that the next word is the value of.
    open_flag: Option<&'a Arg>,
}

pub(crate) fn run(words: &[OsString], output: &mut Output) {
    let words: Vec<String> = words.iter().map(|word| word.to_string_lossy().into()).collect();
    let (word, before) = words.split_last().map_or(("", &[][..]), |(last, rest)| (last, rest));
    let mut root = Plugin::command();
    root.build();
    let line = Line::read(&root, before);

    // Shells put `--flag=` back in front of a candidate themselves.
    let attached = || line.flag(word).and_then(|(flag, value)| Some((flag, value?)));
    let value_of = line
        .open_flag
        .map(|flag| (flag, word))
        .or_else(|| attached().filter(|_| word.contains('=')));
    let (candidates, start) = match value_of {
        Some((flag, _)) if takes_path(flag) => return output.line(OFFER_FILES),
        Some((flag, start)) => (line.values(flag), start),
        None if word.starts_with('-') => (line.flags(), word),
        None => (line.operands(), word),
    };
    for Candidate { value, description } in candidates.iter().filter(|c| c.value.starts_with(start))
    {
        if description.is_empty() {
            output.line(value);
        } else {
            output.fields(&[value, description]);
        }
    }
    output.line(OFFER_NO_FILES);
}

fn takes_next_word(flag: &Arg) -> bool {
    flag.get_action().takes_values() && !flag.is_require_equals_set()
}

fn takes_path(flag: &Arg) -> bool {
    matches!(flag.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath)
}

impl<'a> Line<'a> {
    fn read(root: &'a Command, words: &'a [String]) -> Self {
        let mut line = Self {
            command: root,
            connection: Connection::default(),
            names: Vec::new(),
            reads_files: false,
            open_flag: None,
        };
        for word in words {
            if let Some(flag) = line.open_flag.take() {
                line.set(flag, word);
            } else if let Some((flag, value)) = line.flag(word) {
                match value {
                    Some(value) => line.set(flag, value),
                    None => line.open_flag = takes_next_word(flag).then_some(flag),
                }
            } else if let Some(subcommand) = line.command.find_subcommand(word) {
                line.command = subcommand;
            } else {
                line.names.push(word);
            }
        }
        line
    }

    /// The flag that `word` spells, and its value if that is attached: `--output=json`, `-ojson`.
    fn flag<'w>(&self, word: &'w str) -> Option<(&'a Arg, Option<&'w str>)> {
        let mut flags = self.command.get_arguments();
        if let Some(long) = word.strip_prefix("--") {
            let (name, value) = long.split_once('=').map_or((long, None), |(n, v)| (n, Some(v)));
            return Some((flags.find(|flag| flag.get_long() == Some(name))?, value));
        }
        let mut letters = word.strip_prefix('-')?.chars();
        let (letter, rest) = (letters.next()?, letters.as_str());
        let value = (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest));
        Some((flags.find(|flag| flag.get_short() == Some(letter))?, value))
    }

    fn set(&mut self, flag: &Arg, value: &str) {
        match flag.get_id().as_str() {
            "kubeconfig" => self.connection.kubeconfig = Some(expand_home(value)),
            "context" => self.connection.context = Some(value.to_owned()),
            "filename" => self.reads_files = true,
            _ => {}
        }
    }

    fn flags(&self) -> Vec<Candidate> {
        let candidate = |flag: &Arg| {
            Some(Candidate::with_help(format!("--{}", flag.get_long()?), flag.get_help()))
        };
        self.command.get_arguments().filter_map(candidate).collect()
    }

    fn values(&self, flag: &Arg) -> Vec<Candidate> {
        match flag.get_id().as_str() {
            "context" => {
                let contexts = self.connection.read().unwrap_or_default().contexts;
                contexts.into_iter().map(|context| Candidate::plain(context.name)).collect()
            }
            "namespace" => ask_cluster(&self.connection, namespaces),
            _ => (flag.get_possible_values().iter())
                .map(|value| Candidate::plain(value.get_name().to_owned()))
                .collect(),
        }
    }

    /// Subcommands, or the projections that are not on the line yet.
    fn operands(&self) -> Vec<Candidate> {
        if self.command.get_positionals().next().is_some() && !self.reads_files {
            let mut all = ask_cluster(&self.connection, projection_names);
            all.retain(|candidate| !self.names.contains(&candidate.value.as_str()));
            return all;
        }
        let subcommands = self.command.get_subcommands().filter(|_| self.names.is_empty());
        subcommands
            .map(|sub| Candidate::with_help(sub.get_name().into(), sub.get_about()))
            .collect()
    }
}

/// A shell leaves `~` as it is in a line that it has not run yet.
fn expand_home(path: &str) -> OsString {
    match path.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest).into(),
        None => path.into(),
    }
}

/// Asks on a thread of its own, because a credential plugin blocks and cannot be timed out.
fn ask_cluster(
    connection: &Connection,
    question: impl AsyncFnOnce(&Cluster) -> Result<Vec<Candidate>, Error> + Send + 'static,
) -> Vec<Candidate> {
    let (connection, (sender, receiver)) = (connection.clone(), mpsc::channel());
    _ = thread::Builder::new().spawn(move || {
        _ = sender.send(block_on(async {
            let mut config = connection.config().await?;
            if let Some(exec) = &mut config.auth_info.exec {
                exec.interactive_mode = Some(ExecInteractiveMode::Never);
            }
            question(&Cluster::new(config)?).await
        }));
    });
    receiver.recv_timeout(PATIENCE).ok().and_then(Result::ok).unwrap_or_default()
}

async fn projection_names(cluster: &Cluster) -> Result<Vec<Candidate>, Error> {
    let all = projections::list(cluster).await?.into_iter().map(|stored| Candidate {
        description: stored.declared.map(|declared| declared.resource()).unwrap_or_default(),
        value: stored.name,
    });
    Ok(all.collect())
}

async fn namespaces(cluster: &Cluster) -> Result<Vec<Candidate>, Error> {
    let all = cluster.list::<Namespace>("/api/v1/namespaces", "").await;
    let all = all.map_err(Error::during("list namespaces"))?;
    Ok(all.into_iter().filter_map(|one| one.metadata.name).map(Candidate::plain).collect())
}
