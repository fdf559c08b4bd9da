//! Rules in `cases/`, each with the answer that kube-apiserver 1.34.3 gave.
//!
//! A line is `RULE ⟹ ANSWER`, with `␤` for a line break. `= EXPRESSION` stands for a rule that
//! fails with the value in its message, and has that value as its answer. Compile errors have their
//! source line and caret only in `carets.txt`. The rules of `stored.txt` were in a stored CRD. The
//! answers of `costs.txt` are costs, found by padding each rule until it passed the limit.

use std::{fs, path::Path};

use crisp_cel::{Environment, Type, Value};

use crate::fixture;

fn answer(environment: &Environment, this: &Value<'_>, case: &str) -> String {
    let shown = case.strip_prefix("= ").map(|it| format!("{{'':true}}['%s'.format([{it}])]"));
    let program = match environment.compile(shown.as_deref().unwrap_or(case)) {
        Ok(program) if *program.result_type() == Type::Bool => program,
        Ok(_) => return "cel expression must evaluate to a bool".into(),
        Err(error) if error.is_instantiation() => {
            return format!("program instantiation failed: {error}");
        }
        Err(error) => return error.to_string(),
    };
    match program.evaluate(std::slice::from_ref(this)).result {
        Ok(value) => (value.as_bool() == Some(true)).to_string(),
        Err(error) => match error.to_string().strip_prefix("no such key: ") {
            Some(value) if shown.is_some() => value.into(),
            _ => format!("error: {error}"),
        },
    }
}

/// Each case: the name of its file, its rule and its answer.
pub(crate) fn cases() -> Vec<(String, String, String)> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language/cases");
    let mut cases = Vec::new();
    for file in fs::read_dir(directory).unwrap().map(Result::unwrap) {
        for line in fs::read_to_string(file.path()).unwrap().lines() {
            let line = line.replace('␤', "\n");
            let (rule, answer) = line.split_once(" ⟹ ").unwrap();
            cases.push((file.file_name().into_string().unwrap(), rule.into(), answer.into()));
        }
    }
    cases.sort();
    assert!(cases.len() > 1500, "only {} cases were found", cases.len());
    cases
}

#[test]
fn rules_get_the_answers_that_the_api_server_gave() {
    let (object, shape) = (fixture::object(), fixture::shape());
    let this = Value::view(&object, &shape).unwrap();
    let mut differences = Vec::new();
    for (file, rule, expected) in cases() {
        let mut environment =
            if file == "stored.txt" { Environment::stored() } else { Environment::new() };
        environment.variable("self", shape.cel_type());
        let answer = if file == "costs.txt" {
            environment
                .compile(&rule)
                .unwrap()
                .evaluate(std::slice::from_ref(&this))
                .cost
                .to_string()
        } else {
            answer(&environment, &this, &rule)
        };
        let kept = answer.split('\n').filter(|it| file == "carets.txt" || !it.starts_with(" | "));
        let answer = kept.collect::<Vec<_>>().join("\n");
        if answer != expected {
            differences.push(format!("{rule}\n  want {expected}\n  have {answer}"));
        }
    }
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}
