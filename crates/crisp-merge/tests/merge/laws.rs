//! What holds for any data.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{Case, yaml};

const STRATEGIES: &[&str] = &[
    "ForceMergeObjects",
    "MergeObjects",
    "Replace",
    "ForceMergeObjectsAppendArrays",
    "MergeObjectsAppendArrays",
];
const LOOKALIKES: &[&str] = &[
    "",
    "no",
    "On",
    "~",
    "null",
    "0644",
    "1e3",
    "1_000",
    "0b1",
    "+.5",
    ".inf",
    "2024-01-02",
    "<<",
    "1:30",
    "---",
    "...",
    "p: 1",
    "- p",
    " p\n",
    "p\n\n",
    "\n",
    "\u{feff}p",
    "\u{85}",
    "\u{2028}",
];

fn objects(keys: BoxedStrategy<String>, texts: BoxedStrategy<String>) -> BoxedStrategy<Value> {
    let numbers = select(vec![json!(0), json!(-7), json!(2.5), json!(1e21), json!(1e-7)]);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map_into(),
        numbers,
        texts.prop_map_into()
    ];
    let object = move |value| btree_map(keys.clone(), value, 0..4).prop_map(Value::from_iter);
    let inner = object.clone();
    let value = leaf.prop_recursive(3, 16, 3, move |value| {
        prop_oneof![vec(value.clone(), 0..3).prop_map_into(), inner(value)]
    });
    object(value.boxed()).boxed()
}

/// With few keys, so that layers meet.
fn layer() -> BoxedStrategy<Value> {
    objects("[pqr]".boxed(), "x?".boxed())
}

fn awkward() -> BoxedStrategy<Value> {
    let text =
        prop_oneof![select(LOOKALIKES).prop_map_into(), "[ \n\t\r:#'\"p0.é-]{0,5}", ".{0,4}"];
    objects(text.clone().boxed(), text.boxed())
}

fn folded(strategy: &str, layers: &[&Value]) -> Result<Value, String> {
    let merged = Case::of_values(layers.iter().copied().cloned()).strategy(strategy).run()?;
    Ok(merged.target["data"].clone())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn an_empty_layer_changes_nothing(a in layer(), strategy in select(STRATEGIES)) {
        prop_assert_eq!(folded(strategy, &[&a, &json!({})]), Ok(a));
    }

    #[test]
    fn without_appending_a_repeated_layer_changes_nothing(
        a in layer(), b in layer(), strategy in select(&STRATEGIES[..3]),
    ) {
        prop_assert_eq!(folded(strategy, &[&a, &b, &b]), folded(strategy, &[&a, &b]));
    }

    #[test]
    fn a_result_can_stand_for_its_layers(
        a in layer(), b in layer(), c in layer(), strategy in select(STRATEGIES),
    ) {
        let in_two_steps = folded(strategy, &[&a, &b]).and_then(|ab| folded(strategy, &[&ab, &c]));
        prop_assert_eq!(in_two_steps.ok(), folded(strategy, &[&a, &b, &c]).ok());
    }

    #[test]
    fn no_top_level_key_is_removed(a in layer(), b in layer(), strategy in select(STRATEGIES)) {
        if let Ok(result) = folded(strategy, &[&a, &b]) {
            prop_assert!(a.as_object().unwrap().keys().all(|key| result.get(key).is_some()));
        }
    }

    #[test]
    fn the_same_input_gives_the_same_bytes_explained_or_not(
        layers in vec(layer(), 1..4), strategy in select(STRATEGIES),
    ) {
        let case = Case::of_values(layers).strategy(strategy).target_kind("ConfigMap");
        let case = case.target("stringifyScalars: true").source(0, "parse: {format: JSON}");
        let explained = case.plan(|plan| Ok(plan.explain(case.resources.clone())?.0));
        prop_assert_eq!(format!("{:?}", case.run()), format!("{explained:?}"));
    }

    #[test]
    fn what_is_written_reads_back_here_and_in_kubectl(
        value in awkward(), format in select(&["YAML", "JSON"][..]),
    ) {
        let case = Case::of_values([json!({"k": value})]).target_kind("ConfigMap");
        let written = case.source(0, &format!("parse: {{format: {format}}}")).data();
        prop_assert_eq!(&yaml(written["k"].as_str().unwrap()), &value, "{}", written);
        let read = Case::of_values([written]).with("parseEmbedded: true").data();
        prop_assert_eq!(&read["k"], &value);
    }

    #[test]
    fn any_text_is_parsed_or_kept(text in "([pq]|: |[\\[\\]{},\n ?-]|[&*]p|<<|!!int |---){0,12}") {
        let data = Case::of_values([json!({"k": text})]).with("parseEmbedded: true").data();
        prop_assert!(data["k"].is_object() || data["k"] == text);
    }
}
