//! What the user sees of a rollout: a line for each event and, on a terminal, what is awaited now.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::Instant;

use crisp_api::printable;

use crate::host::Host;

const SHOWN_WAITS: usize = 8;
const SPINNER: [char; 4] = ['|', '/', '-', '\\'];

pub(super) struct Progress<'h, 'a> {
    host: &'h mut Host<'a>,
    is_live: bool,
    total: usize,
    done: usize,
    /// Each waiting step's line.
    waits: BTreeMap<usize, String>,
    /// How many lines the live part has on the screen.
    drawn: usize,
    started: Instant,
}

impl<'h, 'a> Progress<'h, 'a> {
    pub(super) fn new(host: &'h mut Host<'a>, total: usize) -> Self {
        let is_live =
            host.stderr_is_terminal && host.variable("TERM").is_none_or(|it| it != "dumb");
        Self {
            host,
            is_live,
            total,
            done: 0,
            waits: BTreeMap::new(),
            drawn: 0,
            started: Instant::now(),
        }
    }

    /// Output that nobody reads is no reason to leave a rollout half done.
    pub(super) fn event(&mut self, subject: impl Display, what: &str) {
        self.erase();
        let line = printable(format!("{subject} {what}").trim_end());
        _ = self.host.print(|out| writeln!(out, "{line}"));
    }

    pub(super) fn warn(&mut self, subject: impl Display, warning: &str) {
        self.tell(&format!("warning: {subject}: {warning}"));
    }

    pub(super) fn tell(&mut self, line: &str) {
        self.erase();
        self.host.tell(|out| writeln!(out, "{}", printable(line)));
    }

    pub(super) fn waiting(&mut self, step: usize, subject: impl Display, awaited: &str) {
        let what = format!("waiting for {awaited}");
        let line = printable(&format!("{subject} {what}"));
        if !self.is_live && self.waits.get(&step) != Some(&line) {
            self.event(subject, &what);
        }
        self.waits.insert(step, line);
    }

    /// Whether the step had been waiting.
    pub(super) fn finish(&mut self, step: usize) -> bool {
        self.done += 1;
        self.waits.remove(&step).is_some()
    }

    pub(super) fn waits(&self) -> impl Iterator<Item = &String> {
        self.waits.values()
    }

    pub(super) fn draw(&mut self) {
        if !self.is_live {
            return;
        }
        self.erase();
        let elapsed = self.started.elapsed();
        let spinner = SPINNER[(elapsed.as_millis() / 200 % 4) as usize];
        let mut lines =
            vec![format!("{spinner} {} of {} done, {}s", self.done, self.total, elapsed.as_secs())];
        lines.extend(self.waits.values().take(SHOWN_WAITS).map(|line| format!("  {line}")));
        if self.waits.len() > SHOWN_WAITS {
            lines.push(format!("  and {} more", self.waits.len() - SHOWN_WAITS));
        }
        self.drawn = lines.len();
        // With wrapping off, each line takes one row whatever the terminal's width.
        self.host.tell(|out| writeln!(out, "\x1b[?7l{}\x1b[?7h", lines.join("\n")));
    }

    fn erase(&mut self) {
        if let rows @ 1.. = std::mem::take(&mut self.drawn) {
            self.host.tell(|out| write!(out, "\x1b[{rows}A\x1b[J"));
        }
    }
}

impl Drop for Progress<'_, '_> {
    fn drop(&mut self) {
        self.erase();
    }
}
