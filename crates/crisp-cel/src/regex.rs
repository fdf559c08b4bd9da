//! Regular expressions with the syntax and meaning that they have in Go.
//!
//! A pattern is read by Go's rules and rewritten in the few forms that mean the same to
//! `regex-automata`.

mod class;
mod translate;

use regex_automata::{meta, nfa::thompson::WhichCaptures};

/// The most memory that one automaton may take.
const MAX_BYTES: usize = 16 << 20;
const TOO_LARGE: &str = "expression too large";

/// A compiled pattern. Matching takes time linear in the text.
#[derive(Clone, Debug)]
pub struct Regex {
    pattern: String,
    compiled: meta::Regex,
    atoms: usize,
    effort: usize,
}

/// Why a pattern is refused, in Go's words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("error parsing regexp: {problem}: `{part}`")]
pub struct RegexError {
    problem: &'static str,
    part: String,
}

impl RegexError {
    fn new(problem: &'static str, part: &str) -> Self {
        Self { problem, part: part.into() }
    }

    /// The memory that was filled before the pattern was given up.
    pub(crate) fn wasted_bytes(&self) -> usize {
        if self.problem == TOO_LARGE { 2 * MAX_BYTES } else { 0 }
    }
}

impl Regex {
    pub fn new(pattern: &str) -> Result<Self, RegexError> {
        let translation = translate::translate(pattern)?;
        let config = meta::Config::new()
            .nfa_size_limit(Some(MAX_BYTES))
            .which_captures(WhichCaptures::Implicit);
        let build =
            |config| meta::Builder::new().configure(config).build(&translation.pattern).ok();
        // The quick engines also need the automaton in reverse, which is far larger for Unicode.
        let compiled = build(config.clone())
            .or_else(|| build(config.hybrid(false).dfa(false)))
            .ok_or_else(|| RegexError::new(TOO_LARGE, pattern))?;
        let translate::Translation { atoms, effort, .. } = translation;
        Ok(Self { pattern: pattern.into(), compiled, atoms, effort })
    }

    /// The pattern as it was given.
    pub fn as_str(&self) -> &str {
        &self.pattern
    }

    /// Whether it matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        self.compiled.is_match(text)
    }

    /// Checks the syntax alone.
    pub(crate) fn check(pattern: &str) -> Result<(), RegexError> {
        translate::translate(pattern).map(drop)
    }

    pub(crate) fn matches(&self, text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.compiled.find_iter(text).map(|found| found.range())
    }

    /// Its characters and classes with repeats written out: the most work for one byte of text.
    pub(crate) fn atoms(&self) -> usize {
        self.atoms
    }

    /// A measure of the time and memory that compiling took, in bytes.
    pub(crate) fn weight(&self) -> usize {
        self.compiled.memory_usage() + self.effort * 256
    }
}
