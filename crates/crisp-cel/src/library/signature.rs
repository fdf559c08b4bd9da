//! Types and signatures written as text, so that a library reads like its documentation.

use std::sync::Arc;

use super::Body;
use crate::{Overload, Type};

/// The opaque types: the name in a signature, and the name that users see.
const OPAQUE: [(&str, &str); 6] = [
    ("URL", "kubernetes.URL"),
    ("IP", "net.IP"),
    ("CIDR", "net.CIDR"),
    ("Quantity", "kubernetes.Quantity"),
    ("Format", "kubernetes.NamedFormat"),
    ("Semver", "kubernetes.Semver"),
];

/// The type that an expression means by `name`.
pub(crate) fn named_type(name: &str) -> Option<Type> {
    Some(match name {
        "null_type" => Type::Null,
        "bool" => Type::Bool,
        "int" => Type::Int,
        "uint" => Type::Uint,
        "double" => Type::Double,
        "string" => Type::String,
        "bytes" => Type::Bytes,
        "google.protobuf.Timestamp" => Type::Timestamp,
        "google.protobuf.Duration" => Type::Duration,
        "list" => Type::list(Type::Dyn),
        "map" => Type::map(Type::Dyn, Type::Dyn),
        "optional_type" => Type::Opaque("optional_type"),
        "net.IP" => Type::Opaque("net.IP"),
        "net.CIDR" => Type::Opaque("net.CIDR"),
        "type" => Type::Meta(Arc::new(Type::Error)),
        _ => return None,
    })
}

/// Reads `name(int, list<A>) -> bool`, or `string.name(int) -> bool` for a member.
pub(super) fn parse(text: &str, total: bool, body: Body) -> Option<(&str, Overload)> {
    let (callee, rest) = text.split_once('(')?;
    let (parameters, result) = rest.split_once(") -> ")?;
    let member = callee.split_once('.').and_then(|(of, name)| Some((parse_type(of)?, name)));
    let (receiver, name) = member.map_or((None, callee), |(of, name)| (Some(of), name));
    let member = receiver.is_some();
    let parameters = parameters.split(", ").filter(|it| !it.is_empty()).map(parse_type);
    let parameters = receiver.map(Some).into_iter().chain(parameters).collect::<Option<_>>()?;
    let result = parse_type(result)?;
    Some((name, Overload { member, parameters, result, total, body: Box::new(body) }))
}

fn parse_type(text: &str) -> Option<Type> {
    let Some((name, inner)) = text.strip_suffix('>').and_then(|it| it.split_once('<')) else {
        return match text {
            "A" => Some(Type::Parameter(0)),
            "B" => Some(Type::Parameter(1)),
            "dyn" => Some(Type::Dyn),
            "timestamp" => Some(Type::Timestamp),
            "duration" => Some(Type::Duration),
            _ => named_type(text)
                .or_else(|| Some(Type::Opaque(OPAQUE.iter().find(|(short, _)| *short == text)?.1))),
        };
    };
    Some(match name {
        "list" => Type::list(parse_type(inner)?),
        "optional" => Type::optional(parse_type(inner)?),
        "type" => Type::Meta(Arc::new(parse_type(inner)?)),
        _ => {
            let (key, value) = inner.split_once(',')?;
            Type::map(parse_type(key)?, parse_type(value)?)
        }
    })
}
