//! Semantic versions.

use std::cmp::Ordering;

use crisp_api::Quoted;

use super::{Arguments, Library, strings::scanned};
use crate::{Context, EvalError, Opaque, Value, evaluator::Outcome};

/// A version without its build metadata. The derived order is that of precedence.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    numbers: [u64; 3],
    is_release: bool,
    prerelease: Vec<Identifier>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(u64),
    Word(String),
}

impl Opaque for Version {
    fn type_name(&self) -> &'static str {
        "kubernetes.Semver"
    }

    fn equals(&self, other: &Value<'_>) -> Result<bool, EvalError> {
        Ok(self == other.as_opaque().ok_or_else(EvalError::no_overload)?)
    }

    fn size(&self) -> usize {
        let size = |it: &Identifier| if let Identifier::Word(word) = it { word.len() } else { 0 };
        self.prerelease.iter().map(|identifier| 64 + size(identifier)).sum()
    }
}

pub(super) fn declare(library: &mut Library) {
    library.add("semver(string) -> Semver; semver(string, bool) -> Semver", |values, context| {
        read(values, context)?.map(Value::opaque).map_err(EvalError::new)
    });
    library.add("isSemver(string) -> bool; isSemver(string, bool) -> bool", |values, context| {
        Ok(read(values, context)?.is_ok().into())
    });
    library
        .add("Semver.compareTo(Semver) -> int", |values, _| Ok(Value::Int(order(values)? as i64)));
    library
        .add("Semver.isGreaterThan(Semver) -> bool", |values, _| Ok(order(values)?.is_gt().into()));
    library.add("Semver.isLessThan(Semver) -> bool", |values, _| Ok(order(values)?.is_lt().into()));
    library.add("Semver.major() -> int", |values, _| part(values, 0));
    library.add("Semver.minor() -> int", |values, _| part(values, 1));
    library.add("Semver.patch() -> int", |values, _| part(values, 2));
}

fn order(values: &[Value<'_>]) -> Result<Ordering, EvalError> {
    Ok(values.opaque::<Version>(0)?.cmp(values.opaque(1)?))
}

fn part<'a>(values: &[Value<'a>], index: usize) -> Outcome<'a> {
    Ok(Value::Int(values.opaque::<Version>(0)?.numbers[index] as i64))
}

/// The version in the first argument, normalized first if the second says so.
fn read(values: &[Value<'_>], context: &mut Context) -> Result<Result<Version, String>, EvalError> {
    let text = scanned(values, 1, context)?;
    context.allocate_values(text.matches('.').count())?;
    Ok(match values.get(1) {
        Some(Value::Bool(true)) => normalize(text).and_then(|text| parse(&text)),
        _ => parse(text),
    })
}

/// Drops a `v` and leading zeros, and fills in a missing minor or patch number.
fn normalize(text: &str) -> Result<String, String> {
    let trim = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() <= 1 => part.to_owned(),
        rest if rest.starts_with(|c: char| c.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let mut parts: Vec<_> =
        text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trim).collect();
    if parts.len() < 3 && parts.last().is_some_and(|last| last.contains(['+', '-'])) {
        return Err("short version cannot contain PreRelease/Build meta data".into());
    }
    parts.resize(3, "0".into());
    Ok(parts.join("."))
}

fn parse(text: &str) -> Result<Version, String> {
    let [major, minor, rest] = text.splitn(3, '.').collect::<Vec<_>>()[..] else {
        let problem = if text.is_empty() {
            "Version string empty"
        } else {
            "No Major.Minor.Patch elements found"
        };
        return Err(problem.into());
    };
    let (rest, build) = rest.split_once('+').map_or((rest, None), |(it, build)| (it, Some(build)));
    let (patch, tag) = rest.split_once('-').map_or((rest, None), |(it, tag)| (it, Some(tag)));
    let numbers = [
        number(major, "Major number")?,
        number(minor, "Minor number")?,
        number(patch, "Patch number")?,
    ];
    let prerelease =
        tag.iter().flat_map(|tag| tag.split('.')).map(identifier).collect::<Result<_, _>>()?;
    for part in build.iter().flat_map(|build| build.split('.')) {
        check_word(part, "Build meta data")?;
    }
    Ok(Version { numbers, is_release: tag.is_none(), prerelease })
}

fn stray_characters(text: &str, name: &str) -> String {
    format!("Invalid character(s) found in {} {}", name.to_lowercase(), Quoted(text))
}

fn number(text: &str, name: &str) -> Result<u64, String> {
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(stray_characters(text, name));
    } else if text.len() > 1 && text.starts_with('0') {
        return Err(format!("{name} must not contain leading zeroes {}", Quoted(text)));
    }
    let problem = if text.is_empty() { "invalid syntax" } else { "value out of range" };
    text.parse().map_err(|_| format!("strconv.ParseUint: parsing {}: {problem}", Quoted(text)))
}

fn check_word(text: &str, name: &str) -> Result<(), String> {
    if text.is_empty() {
        return Err(format!("{name} is empty"));
    } else if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return Err(stray_characters(text, name));
    }
    Ok(())
}

fn identifier(text: &str) -> Result<Identifier, String> {
    check_word(text, "Prerelease")?;
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return number(text, "Numeric PreRelease version").map(Identifier::Number);
    }
    Ok(Identifier::Word(text.into()))
}
