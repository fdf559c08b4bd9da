//! What a caller adds to an environment, and gets from a program.

use std::collections::HashMap;

use crisp_cel::{Environment, EvalError, Overload, Program, Shape, Type, Value};
use serde_json::json;

type Answers = HashMap<&'static str, bool>;

fn with_lookup() -> Environment {
    let mut environment = Environment::new();
    let allowed = Overload::global([Type::String], Type::Bool, |values, context| {
        context.charge(100)?;
        let answer = context.host::<Answers>().and_then(|it| it.get(values[0].as_str()?));
        answer.map(|answer| Value::Bool(*answer)).ok_or(EvalError::NotKnownYet)
    });
    environment.function("access.allowed", allowed);
    environment
}

#[test]
fn a_function_that_needs_io_is_asked_again_only_when_its_answer_matters() {
    let run = |source, answers: Answers| {
        let program = with_lookup().compile(source).unwrap();
        program.evaluate_with(&[], 1000, &answers).result.map(|value| value.as_bool())
    };
    assert_eq!(run("access.allowed('a')", Answers::new()), Err(EvalError::NotKnownYet));
    assert_eq!(run("access.allowed('a')", [("a", true)].into()), Ok(Some(true)));
    assert_eq!(run("access.allowed('a') && false", Answers::new()), Ok(Some(false)));
    assert_eq!(
        run("1 / 0 == 1 || access.allowed('a')", Answers::new()),
        Err(EvalError::NotKnownYet)
    );
    assert_eq!(run("access.allowed('a') != true", Answers::new()), Err(EvalError::NotKnownYet));
}

#[test]
fn a_callers_function_is_checked_and_charged() {
    let error = with_lookup().compile("true &&\n access.allowed(1)").unwrap_err();
    assert_eq!((error.issues()[0].line, error.issues()[0].column), (2, 16));
    let program = with_lookup().compile("access.allowed('a')").unwrap();
    assert_eq!(program.evaluate(&[]).cost, 101);
    assert_eq!(program.evaluate_with(&[], 100, &()).result.unwrap_err(), EvalError::CostLimit);
}

#[test]
fn a_program_tells_which_variables_it_uses() {
    fn shared<T: Send + Sync>(_: &T) {}
    let mut environment = Environment::new();
    let limit = environment.variable("variables.limit", Type::Int);
    let hidden = environment.variable("old", Type::Int);
    let program: Program = environment.compile("[1].map(old, old + variables.limit)").unwrap();
    shared(&program);
    assert!(program.uses(limit) && !program.uses(hidden));
    assert_eq!(*program.result_type(), Type::list(Type::Int));
    assert_eq!(program.evaluate(&[Value::Int(2)]).result.unwrap().to_json(), Ok(json!([3])));
}

#[test]
fn json_without_a_schema_keeps_its_nulls_and_numbers() {
    let mut environment = Environment::new();
    environment.variable("object", Type::Dyn);
    let source = "{'null': dyn(has(object.a)), 'types': dyn(object.b.map(n, type(n) == int))}";
    let (program, object) =
        (environment.compile(source).unwrap(), json!({"a": null, "b": [1, 1.5]}));
    let value = program.evaluate(&[Value::view(&object, &Shape::Dyn).unwrap()]).result.unwrap();
    assert_eq!(value.to_json(), Ok(json!({"null": true, "types": [true, false]})));
}
