//! What goes wrong, in the API server's words.

use std::{borrow::Cow, fmt};

/// The most issues that one error shows.
const MAX_SHOWN: usize = 100;
/// A longer source line is left out of an error.
const MAX_SNIPPET: usize = 16_384;

/// Why an expression does not compile.
///
/// It prints as the API server's text after `compilation failed: `, or after
/// `program instantiation failed: ` when [`CompileError::is_instantiation`] says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    issues: Vec<Issue>,
    text: String,
    instantiation: bool,
}

/// One fault in an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Issue {
    /// Counted from 1; 0 for a fault of the whole expression.
    pub line: usize,
    /// In characters, counted from 1; 0 for a fault of the whole expression.
    pub column: usize,
    pub message: String,
}

/// A message with the byte offset that it is about.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) at: Option<usize>,
    pub(crate) message: String,
}

impl Fault {
    pub(crate) fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at: Some(at), message: message.into() }
    }
}

impl CompileError {
    pub(crate) fn new(source: &str, mut faults: Vec<Fault>) -> Self {
        let hidden = faults.len().saturating_sub(MAX_SHOWN);
        faults.truncate(MAX_SHOWN);
        faults.sort_by_key(|fault| fault.at);
        let (issues, mut lines): (Vec<_>, Vec<_>) =
            faults.into_iter().map(|fault| locate(source, fault)).unzip();
        if hidden > 0 {
            lines.push(format!("{hidden} more errors were truncated"));
        }
        Self { issues, text: lines.join("\n"), instantiation: false }
    }

    pub(crate) fn instantiation(source: &str, fault: Fault) -> Self {
        let (issue, _) = locate(source, fault);
        Self { text: issue.message.clone(), issues: vec![issue], instantiation: true }
    }

    /// The faults, in the order of the source. There is at least one.
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }

    /// Whether the types are right but a constant is not, as in `int('x')`.
    pub fn is_instantiation(&self) -> bool {
        self.instantiation
    }
}

fn locate(source: &str, Fault { at, message }: Fault) -> (Issue, String) {
    let Some((before, after)) = at.and_then(|at| source.split_at_checked(at)) else {
        let text = format!("ERROR: <input>:-1:0: {message}");
        return (Issue { line: 0, column: 0, message }, text);
    };
    let line = before.matches('\n').count() + 1;
    let left = before.rsplit('\n').next().unwrap_or_default();
    let right = after.split('\n').next().unwrap_or_default();
    let column = left.chars().count() + 1;
    let mut text = format!("ERROR: <input>:{line}:{column}: {message}");
    if !source.is_empty() && left.len() + right.len() <= MAX_SNIPPET {
        text.push_str("\n | ");
        text.push_str(&format!("{left}{right}").replace('\t', " "));
        text.push_str("\n | ");
        text.extend(left.chars().map(|c| if c.is_ascii() { '.' } else { '\u{ff0e}' }));
        text.push(if right.starts_with(|c: char| !c.is_ascii()) { '\u{ff3e}' } else { '^' });
    }
    (Issue { line, column, message }, text)
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for CompileError {}

/// Why an evaluation has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EvalError {
    /// An error of the language, such as `no such key: x`. `&&` and `||` can absorb it.
    #[error("{0}")]
    Failed(Cow<'static, str>),
    /// The cost limit was passed, which ends the evaluation.
    #[error("operation cancelled: actual cost limit exceeded")]
    CostLimit,
    /// The result depends on a function that needs I/O. Fetch its answer, and evaluate again.
    #[error("the result is not known yet")]
    NotKnownYet,
}

impl EvalError {
    pub fn new(message: impl Into<Cow<'static, str>>) -> Self {
        Self::Failed(message.into())
    }

    pub(crate) fn no_overload() -> Self {
        Self::new("no such overload")
    }

    pub(crate) fn no_overload_for(name: &str, arguments: &[crate::Value<'_>]) -> Self {
        let types: Vec<_> = arguments.iter().map(crate::Value::type_name).collect();
        Self::new(format!("no such overload: {name}({})", types.join(", ")))
    }
}

/// Returns an [`EvalError::Failed`] with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::EvalError::new(format!($($message)*)))
    };
}
pub(crate) use fail;
