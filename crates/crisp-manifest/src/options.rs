//! The flags that `vet`, `build` and `apply` share.

use std::path::PathBuf;

use crisp_api::{names, suggest};

use crate::finding::{Check, Level};

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// YAML or JSON files, directories, or - for standard input; all form one set
    #[arg(value_name = "PATH", required = true)]
    pub(crate) paths: Vec<PathBuf>,
    /// The namespace of objects that name none
    #[arg(short, long, value_name = "NS", default_value = "default", value_parser = namespace)]
    pub(crate) namespace: String,
    /// The directory that holds .crisp [default: the nearest upward with .crisp or cue.mod]
    #[arg(long, value_name = "DIR")]
    pub(crate) root: Option<PathBuf>,
    /// CRDs and projections to take more schemas from; may be repeated
    #[arg(long, value_name = "PATH")]
    pub(crate) crds: Vec<PathBuf>,
    /// The input is all there is: a kind, Secret, ConfigMap, role or ServiceAccount that it lacks
    /// is an error
    #[arg(long)]
    pub(crate) closed: bool,
    /// The last release, for oldSelf rules and data-loss; may be repeated
    #[arg(long, value_name = "PATH")]
    pub(crate) previous: Vec<PathBuf>,
    /// Where credentials may come from; any other source is an error
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub(crate) accept_secrets: Option<Vec<AcceptedSource>>,
    /// Set a check's level, as ID=error, ID=warning or ID=off; may be repeated
    #[arg(long = "level", value_name = "ID=LEVEL", value_delimiter = ',', value_parser = level)]
    pub(crate) levels: Vec<(Check, Option<Level>)>,
    /// Leave the objects of a kind unchecked; may be repeated
    #[arg(long, value_name = "Kind[.group]", value_delimiter = ',')]
    pub(crate) skip: Vec<String>,
    /// Fail on warnings too
    #[arg(long)]
    pub(crate) strict: bool,
    /// Also list each valid and unchecked object (in human and json reports), and each file passed
    /// over
    #[arg(short, long)]
    pub(crate) verbose: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum AcceptedSource {
    Inline,
    Sops,
    External,
    Controller,
}

pub(crate) fn namespace(name: &str) -> Result<String, String> {
    names::dns_label(name).into_iter().next().map_or_else(|| Ok(name.to_owned()), Err)
}

fn level(setting: &str) -> Result<(Check, Option<Level>), String> {
    let (id, level) = setting.split_once('=').ok_or("write ID=error, ID=warning or ID=off")?;
    let level = match level {
        "error" => Some(Level::Error),
        "warning" => Some(Level::Warning),
        "off" => None,
        _ => {
            let remedy = suggest::remedy(level, &["error", "warning", "off"]);
            return Err(format!("there is no level {level:?}; {remedy}"));
        }
    };
    Ok((Check::from_id(id)?, level))
}
