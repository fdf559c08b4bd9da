//! A line for each finding, as compilers write them. On a terminal its source follows.

use std::io::{self, Write};

use annotate_snippets::renderer::{AnsiColor, DecorStyle};
use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use crisp_api::{needs_escape, printable};

use super::cases::{self, Summary, Verdict};
use crate::finding::{Check, Finding, Level};
use crate::host::Host;
use crate::options::Options;
use crate::review::Review;

/// A longer line is minified text, where an excerpt helps nobody.
const MAX_EXCERPT_BYTES: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Style {
    excerpts: bool,
    colour: bool,
    verbose: bool,
}

impl Style {
    pub(super) fn new(is_terminal: bool, options: &Options, host: &Host) -> Self {
        let colour = is_terminal && host.allows_colour();
        Self { excerpts: is_terminal, colour, verbose: options.verbose }
    }

    fn paint(self, colour: AnsiColor, text: &str) -> String {
        let style = colour.on_default().bold();
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }
}

pub(super) fn write(review: &Review, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let cases = cases::of(review);
    for case in cases.iter().filter(|_| style.verbose) {
        let verdict = match case.verdict {
            Verdict::Valid => style.paint(AnsiColor::Green, "valid"),
            Verdict::Unchecked => style.paint(AnsiColor::Yellow, "unchecked"),
            Verdict::Invalid => continue,
        };
        let object = case.object.map(ToString::to_string).unwrap_or_default();
        writeln!(out, "{}: {verdict} {}", printable(case.file), printable(&object))?;
    }
    for finding in &review.findings {
        writeln!(out, "{}", text(finding, style))?;
        if let Some(excerpt) = style.excerpts.then(|| excerpt(finding, style)).flatten() {
            writeln!(out, "{excerpt}")?;
        }
    }
    let Summary { valid, invalid, unchecked, assumed_external, errors, warnings } =
        Summary::of(review, &cases);
    let count = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    writeln!(
        out,
        "{valid} valid, {invalid} invalid, {unchecked} unchecked, \
         {assumed_external} assumed external; {}, {}",
        count(errors, "error"),
        count(warnings, "warning")
    )
}

pub(super) fn plain_text(finding: &Finding) -> String {
    text(finding, Style { excerpts: false, colour: false, verbose: false })
}

fn text(finding: &Finding, style: Style) -> String {
    let colour = if finding.level == Level::Error { AnsiColor::Red } else { AnsiColor::Yellow };
    let label = style.paint(colour, &format!("{}[{}]", finding.level.name(), finding.check.id()));
    let mut lines = finding.message.split('\n');
    let headline = printable(&headline(finding, lines.next().unwrap_or_default()));
    let mut text = format!("{}: {label} {headline}", printable(&finding.place.to_string()));
    if let Some(source) = finding.place.helm_source() {
        text += &format!(" (# Source: {})", printable(source));
    }
    for line in lines {
        // Only a quota's details are ours.
        // Others may be the user's, and must not pass for a CI's commands.
        let (margin, line) = match finding.check {
            Check::Quota => ("\n  ", line.strip_prefix("  ").unwrap_or(line)),
            _ => ("\n  | ", line.strip_prefix(" | ").unwrap_or(line)),
        };
        text.extend([margin, &printable(line)]);
    }
    text
}

/// `Deployment/shop/web FIELD: message`. The API server's messages start with their field already.
pub(super) fn headline(finding: &Finding, message: &str) -> String {
    let Some(subject) = &finding.subject else { return message.to_owned() };
    let (object, path) = (&subject.id, &finding.path);
    if path.is_empty() {
        format!("{object}: {message}")
    } else if message.strip_prefix(path).is_some_and(|rest| rest.starts_with(": ")) {
        format!("{object} {message}")
    } else {
        format!("{object} {path}: {message}")
    }
}

fn excerpt(finding: &Finding, style: Style) -> Option<String> {
    let place = &finding.place;
    let line = place.excerpt().filter(|line| line.len() <= MAX_EXCERPT_BYTES)?;
    let (start, _) = line.char_indices().nth(place.column.checked_sub(1)?)?;
    let word = line[start..].split([':', ' ', ',', '}', ']']).next().unwrap_or_default();
    let mark = AnnotationKind::Primary.span(start..start + word.len());
    let level = match finding.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
    };
    if line.chars().any(|character| needs_escape(character) && character != '\t') {
        return None;
    }
    let snippet = Snippet::source(line).line_start(place.line).annotation(mark);
    let renderer = if style.colour { Renderer::styled() } else { Renderer::plain() };
    Some(
        renderer
            .decor_style(DecorStyle::Ascii)
            .render(&[Group::with_level(level).element(snippet)]),
    )
}
