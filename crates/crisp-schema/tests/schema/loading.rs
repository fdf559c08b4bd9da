use crisp_schema::Schema;

use crate::{with_spec, yaml};

fn refusals(spec: &str) -> Vec<String> {
    let errors = Schema::compile(&with_spec(yaml(spec))).err().unwrap_or_default();
    errors.iter().map(|error| error.to_string().replacen("properties.spec.", "", 1)).collect()
}

#[test]
fn a_refusal_names_the_keyword_and_the_cause() {
    for (spec, refusal) in [
        (
            "{type: string, maxLenght: 1}",
            r#"maxLenght: unknown field "maxLenght"; did you mean "maxLength"?"#,
        ),
        ("{type: string, minLength: a}", "minLength: must be an integer"),
        ("{type: array}", "items: Required value: must be specified"),
        (
            "{type: string, not: {type: string}}",
            "not.type: Forbidden: must be empty to be structural",
        ),
        (
            "{type: object, default: {a: 1}}",
            r#"default: Invalid value: {"a":1}: must not have unknown fields"#,
        ),
    ] {
        assert_eq!(refusals(spec), [refusal]);
    }
}

#[test]
fn every_rule_that_does_not_check_is_refused_with_its_position() {
    let found = refusals(
        "{type: object, x-kubernetes-validations: [{rule: 'true'}, {rule: 'true && self.b'}], \
         properties: {a: {type: integer, x-kubernetes-validations: [{rule: self}]}}}",
    );
    assert_eq!(found.len(), 2, "{found:?}");
    assert!(found[0].ends_with("[0].rule: cel expression must evaluate to a bool"), "{found:?}");
    assert!(
        found[1].contains("[1].rule: compilation failed: ERROR: <input>:1:13: undefined field 'b'")
    );
}

#[test]
fn a_broken_schema_does_not_break_its_rules_too() {
    let spec =
        "{type: object, properties: {a: {}}, x-kubernetes-validations: [{rule: has(self.a)}]}";
    assert_eq!(
        refusals(spec),
        ["properties.a.type: Required value: must not be empty for specified object fields"]
    );
}

#[test]
fn branches_may_have_types_only_to_spell_out_int_or_string() {
    let spec = |branches| format!("{{x-kubernetes-int-or-string: true, anyOf: [{branches}]}}");
    assert!(refusals(&spec("{type: integer, default: null}, {type: string}")).is_empty());
    assert_eq!(refusals(&spec("{type: integer, minimum: 1}, {type: string}")).len(), 2);
}
