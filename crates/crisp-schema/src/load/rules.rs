//! Checks and compiles `x-kubernetes-validations`.

use crisp_api::CauseType;
use crisp_api::document::Segment;
use crisp_cel::{Environment, Program, Shape, Type};

use super::keywords::{Holds, Keywords, VALIDATIONS};
use super::{Context, Errors, Role};
use crate::SchemaError;
use crate::rules::{OldSelf, Rule, field_path, shape};
use crate::structural::Structural;

const FIELDS: &[(&str, Holds)] = &[
    ("fieldPath", Holds::Text),
    ("message", Holds::Text),
    ("messageExpression", Holds::Text),
    ("optionalOldSelf", Holds::Flag),
    ("reason", Holds::Text),
    ("rule", Holds::Text),
];

const REASONS: [(&str, CauseType); 4] = [
    ("FieldValueDuplicate", CauseType::FieldValueDuplicate),
    ("FieldValueForbidden", CauseType::FieldValueForbidden),
    ("FieldValueInvalid", CauseType::FieldValueInvalid),
    ("FieldValueRequired", CauseType::FieldValueRequired),
];

pub(super) fn is_about_rule(error: &SchemaError) -> bool {
    error
        .path
        .segments()
        .iter()
        .any(|segment| matches!(segment, Segment::Key(key) if key == VALIDATIONS))
}

/// Rules are compiled only if `node` is sound.
pub(super) fn read(
    node: &Structural,
    keywords: &Keywords,
    context: Context,
    is_sound: bool,
    errors: &mut Errors,
) -> Vec<Rule> {
    let entries = keywords.list(VALIDATIONS);
    if entries.is_empty() {
        return Vec::new();
    }
    let at = keywords.at.key(VALIDATIONS);
    let shape = shape::of(node, context.role == Role::Root).filter(|_| is_sound);
    if is_sound && shape.is_none() {
        let message = "failed to construct type information for x-kubernetes-validations rules: \
            give this schema a type, and its items or additionalProperties too";
        errors.add(at.clone(), message);
    }
    let mut rules = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let at = at.index(index);
        let Some(entry) = Keywords::among(FIELDS, entry, &at, errors) else { continue };
        check_texts(&entry, errors);
        let (cause, field_path) =
            (read_reason(&entry, errors), read_field_path(node, &entry, errors));
        let compiled = shape.as_ref().and_then(|shape| compile(shape, &entry, context, errors));
        rules.extend(compiled.map(|rule| Rule { cause, field_path, ..rule }));
    }
    rules
}

fn trimmed<'a>(entry: &Keywords<'a>, name: &str) -> &'a str {
    entry.text(name).unwrap_or_default().trim()
}

fn check_texts(entry: &Keywords, errors: &mut Errors) {
    let (rule, message) = (trimmed(entry, "rule"), trimmed(entry, "message"));
    let (at, written) = (entry.at, entry.text("message").unwrap_or_default());
    if rule.is_empty() {
        errors.required(at.key("rule"), "rule is not specified");
    } else if message.is_empty() && !written.is_empty() {
        errors.invalid(at.key("message"), written, "must be non-empty if specified");
    } else if message.contains(['\n', '\r']) {
        errors.invalid(at.key("message"), written, "must not contain line breaks");
    } else if message.is_empty() && rule.contains(['\n', '\r']) {
        errors
            .required(at.key("message"), "message must be specified if rule contains line breaks");
    }
    if entry.is_set("messageExpression") && trimmed(entry, "messageExpression").is_empty() {
        errors.required(
            at.key("messageExpression"),
            "messageExpression must be non-empty if specified",
        );
    }
}

fn read_reason(entry: &Keywords, errors: &mut Errors) -> CauseType {
    let word = entry.text("reason").unwrap_or("FieldValueInvalid");
    REASONS.iter().find(|(name, _)| *name == word).map_or_else(
        || {
            errors.not_supported(entry.at.key("reason"), word, &REASONS.map(|(name, _)| name));
            CauseType::FieldValueInvalid
        },
        |(_, cause)| *cause,
    )
}

fn read_field_path(node: &Structural, entry: &Keywords, errors: &mut Errors) -> Option<String> {
    let path = entry.text("fieldPath").filter(|path| !path.is_empty())?;
    let fault = match field_path::resolve(node, path) {
        _ if path.trim().is_empty() => "must be non-empty if specified",
        _ if path.contains(['\n', '\r']) => "must not contain line breaks",
        None => "must be a valid path",
        resolved => return resolved,
    };
    errors.invalid(entry.at.key("fieldPath"), path, fault);
    None
}

fn compile(shape: &Shape, entry: &Keywords, context: Context, errors: &mut Errors) -> Option<Rule> {
    let optional = entry.flag("optionalOldSelf");
    let mut environment =
        if context.is_stored { Environment::stored() } else { Environment::new() };
    let self_variable = environment.variable("self", shape.cel_type());
    let old_type =
        if optional == Some(true) { Type::optional(shape.cel_type()) } else { shape.cel_type() };
    let old_variable = environment.variable("oldSelf", old_type);

    let program = compile_field(&environment, entry, "rule", errors)?;
    let old_self = match (program.uses(old_variable), optional) {
        (true, Some(true)) => OldSelf::Optional,
        (true, _) => OldSelf::Required,
        (false, None) => OldSelf::Unused,
        (false, Some(flag)) => {
            let detail = "may not be set if oldSelf is not used in rule";
            errors.invalid(entry.at.key("optionalOldSelf"), flag, detail);
            OldSelf::Unused
        }
    };
    if let Some(list) = context.uncorrelated_list.filter(|_| old_self != OldSelf::Unused) {
        let detail = format!(
            "oldSelf cannot be used on the uncorrelatable portion of the schema within {list}"
        );
        errors.invalid(entry.at.key("rule"), entry.text("rule"), &detail);
    }
    let message_source = entry.text("messageExpression").unwrap_or_default().to_owned();
    let message_program = compile_field(&environment, entry, "messageExpression", errors);
    Some(Rule {
        shape: shape.clone(),
        uses_self: program.uses(self_variable),
        program,
        old_self,
        source: trimmed(entry, "rule").to_owned(),
        message: Some(trimmed(entry, "message").to_owned()).filter(|message| !message.is_empty()),
        message_expression: message_program.map(|program| (program, message_source)),
        cause: CauseType::FieldValueInvalid,
        field_path: None,
    })
}

/// Compiles `rule` or `messageExpression`, unless it is blank.
fn compile_field(
    environment: &Environment,
    entry: &Keywords,
    name: &str,
    errors: &mut Errors,
) -> Option<Program> {
    let source = entry.text(name).filter(|source| !source.trim().is_empty())?;
    let (prefix, result, wrong_result) = match name {
        "rule" => ("", Type::Bool, "cel expression must evaluate to a bool"),
        _ => ("messageExpression ", Type::String, "messageExpression must evaluate to a string"),
    };
    let message = match environment.compile(source) {
        Ok(program) if *program.result_type() == result => return Some(program),
        Ok(_) => wrong_result.to_owned(),
        Err(error) if !error.is_instantiation() => {
            // A refusal is one line, so each fault goes without its excerpt of the source.
            for fault in error.to_string().lines().filter(|line| line.starts_with("ERROR: <input>"))
            {
                errors.add(entry.at.key(name), format!("{prefix}compilation failed: {fault}"));
            }
            return None;
        }
        Err(error) if prefix.is_empty() => format!("program instantiation failed: {error}"),
        Err(error) => format!("{prefix}instantiation failed: {error}"),
    };
    errors.add(entry.at.key(name), message);
    None
}
