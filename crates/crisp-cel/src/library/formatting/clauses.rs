//! The clauses of a template, and the types that each takes.

use crisp_api::Quoted;

#[derive(Clone, Copy)]
pub(super) enum Verb {
    String,
    Decimal,
    /// With the digits after the point.
    Fixed(usize),
    Scientific(usize),
    Binary,
    Octal,
    Hex {
        upper: bool,
    },
}

pub(super) enum Part<'t> {
    Text(&'t str),
    /// With the position of its argument.
    Clause(usize, Verb),
}

impl Verb {
    pub(super) fn takes(self, type_name: &str) -> bool {
        let integer = matches!(type_name, "int" | "uint");
        match self {
            Self::String => {
                integer
                    || type_name.starts_with("google.protobuf.")
                    || ["string", "bool", "bytes", "double", "list", "map", "type", "null_type"]
                        .contains(&type_name)
            }
            Self::Decimal | Self::Octal => integer,
            // The strings are "NaN", "Infinity" and "-Infinity".
            Self::Fixed(_) | Self::Scientific(_) => matches!(type_name, "double" | "string"),
            Self::Binary => integer || type_name == "bool",
            Self::Hex { .. } => integer || matches!(type_name, "string" | "bytes"),
        }
    }

    pub(super) fn refusal(self, type_name: &str) -> String {
        let rule = match self {
            Self::String => {
                "string clause can only be used on strings, bools, bytes, ints, doubles, maps, \
                 lists, types, durations, and timestamps"
            }
            Self::Decimal => "decimal clause can only be used on integers",
            Self::Fixed(_) => "fixed-point clause can only be used on doubles",
            Self::Scientific(_) => "scientific clause can only be used on doubles",
            Self::Binary => "only integers and bools can be formatted as binary",
            Self::Octal => "octal clause can only be used on integers",
            Self::Hex { .. } => "only integers, byte buffers, and strings can be formatted as hex",
        };
        format!("error during formatting: {rule}, was given {type_name}")
    }
}

/// The parts of `template`, for a list of `arguments` items. The caller stops at an error.
pub(super) fn parts(
    template: &str,
    arguments: usize,
) -> impl Iterator<Item = Result<Part<'_>, String>> {
    let (mut rest, mut next) = (template, 0);
    std::iter::from_fn(move || {
        let Some(clause) = rest.strip_prefix('%') else {
            let text;
            (text, rest) = rest.split_at(rest.find('%').unwrap_or(rest.len()));
            return (!text.is_empty()).then_some(Ok(Part::Text(text)));
        };
        if let Some(after) = clause.strip_prefix('%') {
            rest = after;
            return Some(Ok(Part::Text("%")));
        } else if clause.is_empty() {
            return Some(Err("unexpected end of string".into()));
        } else if next >= arguments {
            return Some(Err(format!("index {next} out of range")));
        }
        next += 1;
        Some(match verb(clause) {
            Ok((verb, after)) => {
                rest = after;
                Ok(Part::Clause(next - 1, verb))
            }
            Err(cause) => Err(format!("could not parse formatting clause: {cause}")),
        })
    })
}

fn verb(clause: &str) -> Result<(Verb, &str), String> {
    let (precision, rest) = match clause.strip_prefix('.') {
        Some(text) => {
            precision(text).map_err(|it| format!("error while parsing precision: {it}"))?
        }
        None => (6, clause),
    };
    let verb = match rest.bytes().next().unwrap_or_default() {
        b's' => Verb::String,
        b'd' => Verb::Decimal,
        b'f' => Verb::Fixed(precision),
        b'e' => Verb::Scientific(precision),
        b'b' => Verb::Binary,
        b'o' => Verb::Octal,
        letter @ (b'x' | b'X') => Verb::Hex { upper: letter == b'X' },
        other => return Err(format!("unrecognized formatting clause \"{}\"", char::from(other))),
    };
    Ok((verb, &rest[1..]))
}

fn precision(text: &str) -> Result<(usize, &str), String> {
    let end = text.find(|c: char| !c.is_ascii_digit());
    let (digits, rest) = text.split_at(end.ok_or("could not find end of precision specifier")?);
    let precision = digits.parse::<i64>().map_err(|_| {
        let problem = if digits.is_empty() { "invalid syntax" } else { "value out of range" };
        let cause = format!("strconv.Atoi: parsing {}: {problem}", Quoted(digits));
        format!("error while converting precision to integer: {cause}")
    })?;
    Ok((precision as usize, rest))
}
