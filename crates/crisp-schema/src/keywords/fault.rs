//! The ways to break a keyword, and the API server's words for each.

use crisp_api::{CauseType, FieldError, Quoted, Shown};
use serde_json::Value;

use super::scalars::Numeric;
use crate::place::Place;

#[derive(Clone, Copy)]
pub(super) enum Fault<'a> {
    /// `found` is a type's name, or the text that is not in the format.
    Type {
        expected: &'a str,
        found: &'a str,
    },
    Required,
    NotAllowed {
        value: &'a Value,
        allowed: &'a [Value],
    },
    TooShort {
        text: &'a str,
        min: i64,
    },
    TooLong {
        max: i64,
    },
    Pattern {
        text: &'a str,
        pattern: &'a str,
    },
    /// `relation` is what the value should be to the limit, such as "less than".
    Number {
        value: Numeric,
        relation: &'static str,
        limit: Numeric,
    },
    FactorNotPositive(Numeric),
    TooFew {
        count: usize,
        min: i64,
        of: &'static str,
    },
    TooMany {
        count: usize,
        max: i64,
    },
    ForbiddenProperty(&'a str),
    AnyOf,
    OneOf {
        valid: usize,
    },
    AllOf {
        valid: usize,
    },
    Not,
}

impl Fault<'_> {
    pub(super) fn into_error(self, at: &Place, base: Option<&str>) -> FieldError {
        let name = at.in_body();
        let whole = base.unwrap_or(FieldError::NO_FIELD);
        let field = match (base, name.strip_prefix('.').unwrap_or(&name)) {
            (_, "") => whole.to_owned(),
            (Some(base), name) => format!("{base}.{name}"),
            (None, name) => name.to_owned(),
        };
        let invalid = |value: Value, rule: String| {
            FieldError::invalid(&field, value, format!("{name} in body {rule}"))
        };
        let junctor =
            |rule: &str| FieldError::invalid(whole, "", format!("{} {rule}", Quoted(&name)));
        match self {
            Self::Type { expected, found } => FieldError {
                cause: CauseType::FieldValueTypeInvalid,
                ..invalid(found.into(), format!("must be of type {expected}: {}", Quoted(found)))
            },
            Self::Required => FieldError::required(field, ""),
            Self::NotAllowed { value, allowed } => {
                let spell = |value: &Value| {
                    value.as_str().map_or_else(|| Shown(value).json(), str::to_owned)
                };
                let allowed: Vec<String> = allowed.iter().map(spell).collect();
                FieldError::not_supported(field, value.clone(), &allowed)
            }
            Self::TooShort { text, min } => {
                invalid(text.into(), format!("should be at least {min} chars long"))
            }
            Self::TooLong { max } => match usize::try_from(max) {
                Ok(max) => FieldError::too_long(field, max),
                Err(_) => {
                    FieldError::new(CauseType::FieldValueTooLong, field, None, "value is too long")
                }
            },
            Self::Pattern { text, pattern } => {
                invalid(text.into(), format!("should match '{pattern}'"))
            }
            Self::Number { value, relation, limit } => {
                invalid(value.into(), format!("should be {relation} {}", Shown(&limit.into())))
            }
            Self::FactorNotPositive(factor) => {
                let factor = Value::from(factor);
                let rule = format!(
                    "factor MultipleOf declared for {name} must be positive: {}",
                    Shown(&factor)
                );
                FieldError::invalid(field, factor, rule)
            }
            Self::TooFew { count, min, of } => {
                invalid(count.into(), format!("should have at least {min} {of}"))
            }
            Self::TooMany { count, max } => too_many(field, count, max),
            Self::ForbiddenProperty(key) => FieldError::invalid(
                field,
                key,
                format!("{name}.{key} in body is a forbidden property"),
            ),
            Self::AnyOf => junctor("must validate at least one schema (anyOf)"),
            Self::OneOf { valid: 0 } => junctor(&format!("{ONE_OF}. Found none valid")),
            Self::OneOf { valid } => {
                junctor(&format!("{ONE_OF}. Found {valid} valid alternatives"))
            }
            Self::AllOf { valid: 0 } => junctor(&format!("{ALL_OF}. None validated")),
            Self::AllOf { .. } => junctor(ALL_OF),
            Self::Not => junctor("must not validate the schema (not)"),
        }
    }
}

const ONE_OF: &str = "must validate one and only one schema (oneOf)";
const ALL_OF: &str = "must validate all the schemas (allOf)";

fn too_many(field: String, count: usize, max: i64) -> FieldError {
    let detail = match max {
        ..=-1 => "has too many items".to_owned(),
        1 => "must have at most 1 item".to_owned(),
        _ => format!("must have at most {max} items"),
    };
    FieldError::new(CauseType::FieldValueTooMany, field, Some(count.into()), detail)
}
