//! The calls that are not functions, because they bind variables or test for a field.

use crate::{
    error::Fault,
    syntax::{Access, Call, Expr, Kind, Macro, MacroKind},
};

/// The macro that `call` stands for, or the call itself.
pub(super) fn expand(mut call: Call, sort_by: bool) -> Result<Kind, Fault> {
    let Some(range) = call.target.take() else { return has(call) };
    let Some((kind, count)) = recognize(&call.name, call.arguments.len())
        .filter(|(kind, _)| sort_by || *kind != MacroKind::SortBy)
    else {
        return Ok(Kind::Call(Box::new(Call { target: Some(range), ..call })));
    };
    if kind == MacroKind::SortBy
        && matches!(range.kind, Kind::Literal(_) | Kind::Map(_) | Kind::Message(..))
    {
        let targets = "a list, identifier, comprehension, call or select expression";
        return Err(Fault::new(range.at, format!("sortBy can only be applied to {targets}")));
    }
    let mut variables = Vec::new();
    for argument in &call.arguments[..count] {
        variables.push(variable(&call.name, argument, &variables)?);
    }
    let mut rest = call.arguments.into_iter().skip(count).rev();
    let body = rest.next().ok_or_else(|| Fault::new(range.at, "the macro has no body"))?;
    Ok(Kind::Macro(Box::new(Macro { kind, range, variables, filter: rest.next(), body })))
}

/// A macro and the number of its variables, by its name and the number of its arguments.
fn recognize(name: &str, arguments: usize) -> Option<(MacroKind, usize)> {
    Some(match (name, arguments) {
        ("all", 2 | 3) => (MacroKind::All, arguments - 1),
        ("exists", 2 | 3) => (MacroKind::Exists, arguments - 1),
        ("exists_one", 2 | 3) | ("existsOne", 3) => (MacroKind::ExistsOne, arguments - 1),
        ("filter", 2) => (MacroKind::Filter, 1),
        ("map", 2 | 3) => (MacroKind::Map, 1),
        ("transformList", 3 | 4) => (MacroKind::Map, 2),
        ("transformMap", 3 | 4) => (MacroKind::TransformMap, 2),
        ("transformMapEntry", 3 | 4) => (MacroKind::TransformMapEntry, 2),
        ("sortBy", 2) => (MacroKind::SortBy, 1),
        ("optMap", 2) => (MacroKind::OptMap, 1),
        ("optFlatMap", 2) => (MacroKind::OptFlatMap, 1),
        _ => return None,
    })
}

fn variable(macro_name: &str, argument: &Expr, earlier: &[String]) -> Result<String, Fault> {
    let message = match (&argument.kind, macro_name) {
        (Kind::Name(name), _) if earlier.contains(name) => {
            format!("duplicate variable name: {name}")
        }
        (Kind::Name(name), _) if name == "__result__" && !macro_name.starts_with("opt") => {
            "iteration variable overwrites accumulator variable".into()
        }
        (Kind::Name(name), _) => return Ok(name.clone()),
        (_, "map" | "filter" | "sortBy") => "argument is not an identifier".into(),
        (_, "optMap" | "optFlatMap") => {
            format!("{macro_name}() variable name must be a simple identifier")
        }
        _ => "argument must be a simple name".into(),
    };
    Err(Fault::new(argument.at, message))
}

fn has(mut call: Call) -> Result<Kind, Fault> {
    let is_macro = call.name == "has" && call.arguments.len() == 1;
    match call.arguments.pop_if(|_| is_macro) {
        None => Ok(Kind::Call(Box::new(call))),
        Some(Expr { kind: Kind::Select(operand, field, Access::Plain | Access::Test), .. }) => {
            Ok(Kind::Select(operand, field, Access::Test))
        }
        Some(other) => Err(Fault::new(other.at, "invalid argument to has() macro")),
    }
}
