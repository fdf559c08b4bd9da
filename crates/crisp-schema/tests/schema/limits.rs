use crisp_api::json::MAX_DEPTH;
use crisp_schema::Schema;
use serde_json::{Value, json};

use crate::{compile, errors, with_spec};

fn nest(levels: usize, innermost: Value, wrap: impl Fn(Value) -> Value) -> Value {
    (0..levels).fold(innermost, |inner, _| wrap(inner))
}

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn the_deepest_schema_fits_a_small_stack_and_a_deeper_one_is_refused() {
    on_small_stack(|| {
        let rule = format!("{}self > 0{}", "(".repeat(30), ")".repeat(30));
        let leaf = json!({"type": "integer", "default": 1, "maximum": 5, "x-kubernetes-validations": [{"rule": rule}]});
        let maps = |levels| {
            with_spec(nest(
                levels,
                leaf.clone(),
                |inner| json!({"type": "object", "additionalProperties": inner}),
            ))
        };
        let schema = Schema::compile(&maps(127)).unwrap();
        let value = |leaf| nest(127, leaf, |inner| json!({"a": inner}));
        let mut object = json!({"spec": value(Value::Null)});
        schema.prune(&mut object).unwrap();
        schema.apply_defaults(&mut object);
        assert_eq!(object["spec"], value(json!(1)));
        for wrong in [0, 6] {
            assert_eq!(errors(&schema, value(json!(wrong)), Some(value(json!(1)))).len(), 1);
        }
        assert!(Schema::compile(&maps(128)).unwrap_err()[0].message.contains("128 levels"));
    });
}

#[test]
fn deep_branches_take_neither_the_stack_nor_exponential_time() {
    on_small_stack(|| {
        let mut spec = nest(127, json!({"minimum": 1}), |inner| json!({"anyOf": [inner]}));
        spec["type"] = "integer".into();
        let schema = Schema::compile(&with_spec(spec)).unwrap();
        assert_eq!(errors(&schema, json!(0), None).len(), 2);
    });
}

#[test]
fn the_deepest_object_fits_a_small_stack() {
    on_small_stack(|| {
        let mut object =
            json!({"spec": nest(MAX_DEPTH - 2, json!({"a": 1}), |inner| json!([inner]))});
        assert_eq!(compile("{type: string}").prune(&mut object).unwrap().len(), 1);
    });
}

#[test]
fn a_rule_that_runs_away_loads_and_is_stopped() {
    let schema = compile(
        "{type: array, items: {type: integer}, x-kubernetes-validations: \
         [{rule: 'self.all(a, self.all(b, self.all(c, a + b + c >= 0)))'}, {rule: 'false'}]}",
    );
    let found = errors(&schema, (0..1000).collect(), None);
    assert_eq!(found.len(), 1);
    assert!(found[0].contains("actual cost limit exceeded"), "{found:?}");
}

#[test]
fn a_long_set_gives_its_one_duplicate() {
    let schema = compile("{type: array, items: {type: integer}, x-kubernetes-list-type: set}");
    let found = errors(&schema, (0..100_000).chain([7]).collect(), None);
    assert_eq!(found, ["spec[100000]: Duplicate value: 7"]);
}

#[test]
fn many_faults_under_a_long_key_are_reported_in_bounded_space() {
    let schema = compile(
        "{type: object, additionalProperties: {type: array, items: \
         {type: object, minProperties: 1, x-kubernetes-validations: [{rule: 'false'}]}}}",
    );
    let mut object = json!({"spec": {"k".repeat(1 << 18): vec![json!({"a": 1}); 10_000]}});
    let unknown = schema.prune(&mut object).unwrap();
    assert_eq!(object["spec"].as_object().unwrap().values().next().unwrap()[9_999], json!({}));
    for found in [unknown, errors(&schema, object["spec"].take(), None)] {
        assert!((1..100).contains(&found.len()), "{}", found.len());
    }
}
