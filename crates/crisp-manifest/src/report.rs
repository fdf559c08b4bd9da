//! A review, for people and for programs.

mod cases;
mod human;
mod json;
mod junit;
mod sarif;

use std::io::{self, Write};

use serde::Serialize;

use self::human::Style;
use crate::exit::Fatal;
use crate::host::Host;
use crate::options::Options;
use crate::review::Review;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Format {
    Human,
    Json,
    Sarif,
    Junit,
}

/// The whole report, on stdout.
pub(crate) fn print(
    review: &Review,
    format: Format,
    options: &Options,
    host: &mut Host,
) -> Result<(), Fatal> {
    let style = Style::new(host.stdout_is_terminal, options, host);
    host.print(|out| match format {
        Format::Human => human::write(review, style, out),
        Format::Json => json::write(review, options.verbose, out),
        Format::Sarif => sarif::write(review, out),
        Format::Junit => junit::write(review, out),
    })
}

/// The report for people, on stderr, if there is a finding or `-v` asks.
pub(crate) fn tell(review: &Review, options: &Options, host: &mut Host) {
    if options.verbose || !review.findings.is_empty() {
        let style = Style::new(host.stderr_is_terminal, options, host);
        host.tell(|out| human::write(review, style, out));
    }
}

fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
