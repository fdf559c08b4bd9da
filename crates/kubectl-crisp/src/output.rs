//! The two streams and the exit status.
//!
//! All text passes through here a line at a time and is escaped on the way, so that nothing from
//! a cluster or a file can drive the terminal or start a line of its own.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use crisp_api::{needs_escape, printable};
use serde::Serialize;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::error::Error;

const FAILED: u8 = 1;
/// The command line is wrong, or a path, the kubeconfig or a stream cannot be used.
const UNUSABLE: u8 = 2;

pub(crate) struct Output<'a> {
    stdout: &'a mut dyn Write,
    stderr: &'a mut dyn Write,
    /// Once stdout has gone, only errors are printed.
    closed: bool,
    status: u8,
}

impl<'a> Output<'a> {
    pub(crate) fn new(stdout: &'a mut dyn Write, stderr: &'a mut dyn Write) -> Self {
        Self { stdout, stderr, closed: false, status: 0 }
    }

    /// One line of data.
    pub(crate) fn line(&mut self, text: impl Display) {
        self.write(&printable(&text.to_string()));
    }

    /// One line of data, with a tab between its fields.
    pub(crate) fn fields(&mut self, fields: &[&str]) {
        self.write(&fields.iter().map(|field| printable(field)).collect::<Vec<_>>().join("\t"));
    }

    /// Rows in aligned columns, as kubectl prints them.
    pub(crate) fn table(&mut self, indent: &str, rows: &[Vec<String>]) {
        let width = |column: usize| {
            let cells = rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| printable(cell).width()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
        for row in rows {
            let cells = row.iter().zip(&widths).map(|(cell, width)| {
                let cell = printable(cell);
                let gap = " ".repeat(width + 3 - cell.width());
                cell + &gap
            });
            self.write(format!("{indent}{}", cells.collect::<String>()).trim_end());
        }
    }

    pub(crate) fn json(&mut self, value: &impl Serialize) {
        match serde_json::to_string_pretty(value) {
            Ok(text) => text.lines().for_each(|line| self.write(&escape_json(line))),
            Err(cause) => self.error(format_args!("cannot write JSON: {cause}")),
        }
    }

    pub(crate) fn yaml(&mut self, value: &Value) {
        crisp_api::document::to_yaml(value).lines().for_each(|line| self.line(line));
    }

    /// A summary or a legend.
    pub(crate) fn note(&mut self, text: impl Display) {
        if !self.closed {
            self.say(&text.to_string());
        }
    }

    pub(crate) fn warning(&mut self, text: impl Display) {
        self.note(format_args!("warning: {text}"));
    }

    /// Fails the command, which may go on with the rest of its work.
    pub(crate) fn error(&mut self, text: impl Display) {
        self.status = self.status.max(FAILED);
        self.say(&format!("error: {text}"));
    }

    pub(crate) fn failure(&mut self, error: &Error) {
        match error {
            Error::Files { faults, .. } => faults.iter().for_each(|fault| self.error(fault)),
            _ => self.error(error),
        }
        if matches!(error, Error::Config(_) | Error::Files { unreadable: true, .. }) {
            self.status = UNUSABLE;
        }
    }

    /// Help, the version, or a complaint about the command line.
    pub(crate) fn usage(&mut self, usage: &clap::Error) {
        let text = usage.render().to_string();
        if usage.use_stderr() {
            self.status = UNUSABLE;
            text.lines().for_each(|line| self.say(line));
        } else {
            text.lines().for_each(|line| self.line(line));
        }
    }

    pub(crate) fn finish(self) -> ExitCode {
        ExitCode::from(self.status)
    }

    fn write(&mut self, line: &str) {
        if self.closed {
            return;
        }
        let Err(cause) = writeln!(self.stdout, "{line}").and_then(|()| self.stdout.flush()) else {
            return;
        };
        self.closed = true;
        if cause.kind() != io::ErrorKind::BrokenPipe {
            self.error(format_args!("cannot write the output: {cause}"));
            self.status = UNUSABLE;
        }
    }

    fn say(&mut self, line: &str) {
        // There is nowhere left to report this stream's failure.
        _ = writeln!(self.stderr, "{}", printable(line));
    }
}

/// `1 role`, `2 roles`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// JSON leaves DEL, the C1 controls and the bidirectional marks as they are.
fn escape_json(line: &str) -> String {
    let spell = |character: char| match needs_escape(character) {
        true => format!("\\u{:04x}", u32::from(character)),
        false => character.to_string(),
    };
    line.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNRULY: &str = "é\u{1b}[2J\u{9b}m\u{7f}\r\n\u{202e}";

    fn stdout_of(print: impl FnOnce(&mut Output)) -> String {
        let mut stdout = Vec::new();
        print(&mut Output::new(&mut stdout, &mut io::sink()));
        String::from_utf8(stdout).unwrap()
    }

    #[test]
    fn control_characters_are_spelled_out() {
        let printed = stdout_of(|output| output.line(UNRULY));
        assert_eq!(printed, "é\\u{1b}[2J\\u{9b}m\\u{7f}\\r\\n\\u{202e}\n");
    }

    #[test]
    fn json_escapes_them_too_and_keeps_its_value() {
        let printed = stdout_of(|output| output.json(&UNRULY));
        assert_eq!(printed, "\"é\\u001b[2J\\u009bm\\u007f\\r\\n\\u202e\"\n");
        assert_eq!(serde_json::from_str::<String>(&printed).unwrap(), UNRULY);
    }

    #[test]
    fn columns_are_as_wide_as_what_is_shown() {
        let rows = [["A", "B"], ["倉\t", "x"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(stdout_of(|output| output.table(" ", &rows)), " A      B\n 倉\\t   x\n");
    }

    #[test]
    fn output_that_cannot_be_stored_is_an_error() {
        let (mut full, mut stderr): (&mut [u8], _) = (&mut [], Vec::new());
        let mut output = Output::new(&mut full, &mut stderr);
        output.line("data");
        assert_eq!(output.finish(), ExitCode::from(2));
        assert!(stderr.starts_with(b"error: cannot write the output"));
    }
}
