use std::collections::BTreeMap;

use proptest::{prelude::*, test_runner::RngSeed};
use serde::Deserialize;
use serde_json::json;

use super::*;

fn value(text: &str) -> Value {
    read_value(text.as_bytes()).unwrap().value
}

fn objects(bytes: impl AsRef<[u8]>) -> Vec<Value> {
    read_objects(bytes.as_ref()).unwrap().iter().map(Node::to_value).collect()
}

fn node(text: &str) -> Node {
    read_documents(text.as_bytes()).unwrap().remove(0)
}

fn fault(bytes: impl AsRef<[u8]>) -> ReadError {
    read_value(bytes.as_ref()).unwrap_err()
}

#[test]
fn yaml_means_what_it_means_to_kubectl() {
    let ours = read_value(include_bytes!("quirks.yaml")).unwrap();
    let kubectl = read_json(include_bytes!("quirks.json")).unwrap().value;
    for (key, expected) in kubectl.as_object().unwrap() {
        assert_eq!(&ours.value[key], expected, "{key}");
    }
    assert_eq!(ours.duplicate_fields, ["duplicate.a"]);
}

#[test]
fn what_json_cannot_hold_is_refused_at_its_line() {
    for bad in [
        "b: .inf",
        "b: .nan",
        "~: 1",
        "[x]: 1",
        "b: {{ x }}",
        "b: !!int x",
        "<<: 1",
        "b: &b [*b]",
        "b: *c",
    ] {
        assert_eq!(fault(format!("a: 1\n{bad}\n")).position.line, 2, "{bad}");
    }
    assert!(fault("a:\n\tb: 1\n").to_string().ends_with("indent YAML with spaces"));
}

#[test]
fn what_pasting_brings_along_is_named() {
    for (text, hint) in [
        ("```yaml\na: 1\n```\n", "line 1 has a Markdown fence"),
        ("a:\u{a0}1\nb: 2\n", "line 1 has a no-break space"),
        ("// note\n{\n\"a\": 1}\n", "line 1 has a comment"),
    ] {
        assert!(fault(text).to_string().contains(hint), "{}", fault(text));
    }
}

#[test]
fn encodings_and_line_endings_read_alike() {
    let text = "a: é😀\nb: |\n  x\n  y\n";
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in
        [text.as_bytes(), marked.as_bytes(), &little, &big, text.replace('\n', "\r").as_bytes()]
    {
        assert_eq!(objects(bytes), [json!({"a": "é😀", "b": "x\ny\n"})]);
    }
}

#[test]
fn other_encodings_are_refused_with_the_remedy() {
    assert_eq!(fault(b"a: 1\nb: caf\xe9\n").position, Position { line: 2, column: 7 });
    for bytes in
        [&b"a\0:\0 \x001\0"[..], b"\xff\xfea\0:", b"\xff\xfe\0\0a\0\0\0", b"\xff\xfe\x00\xd8"]
    {
        assert!(fault(bytes).to_string().ends_with("save it as UTF-8"), "{bytes:?}");
    }
}

#[test]
fn json_files_read_as_json_does() {
    let long_key = "k".repeat(2000);
    let text = format!(
        "\t{{\n\t\"a\"\n:\t[\n\t\t\"\\ud83d\\ude00\\/\u{7f}\u{85}\u{2028}\",1e3,-0.5,\"yes\"\n\t],\"<<\":{{}},\"{long_key}\":null\n}}\t\n"
    );
    assert_eq!(objects(&text), [read_json(text.as_bytes()).unwrap().value]);
}

#[test]
fn json_objects_in_a_row_are_documents_with_their_own_lines() {
    let nodes = read_documents(b"{\"a\": 1}\n{\n \"b\": 2} {\"c\": 3}").unwrap();
    assert_eq!(nodes.len(), 3);
    assert_eq!(nodes[1].locate(&"b".into()), Position { line: 3, column: 2 });
    assert_eq!(nodes[2].locate(&"c".into()), Position { line: 3, column: 11 });
}

#[test]
fn empty_documents_vanish_and_lists_are_unwrapped() {
    let text = "---\n# nothing\n---\nkind: List\nitems:\n- {kind: A}\n- {kind: List, items: [{kind: B}]}\n\
                ---\n{apiVersion: v1, kind: PodList, items: [{}]}\n---\n{kind: WishList}\n...\n";
    let pod = json!({"apiVersion": "v1", "kind": "Pod"});
    assert_eq!(
        objects(text),
        [json!({"kind": "A"}), json!({"kind": "B"}), pod, json!({"kind": "WishList"})]
    );
}

#[test]
fn a_body_holds_one_document() {
    assert_eq!(value(""), Value::Null);
    assert_eq!(value("---\n{a: 1}\n---\n"), json!({"a": 1}));
    assert_eq!(fault("a: 1\n---\nb: 2\n").kind, ReadErrorKind::SeveralDocuments);
}

#[test]
fn strict_json_is_only_json() {
    for text in ["", "{a: 1}", "{\"a\": 1,}", "{} {}", "[01]", "1e999", "\"\\x\""] {
        assert!(read_json(text.as_bytes()).is_err(), "{text}");
    }
}

#[test]
fn numbers_are_int64_or_else_float64() {
    let parsed = read_json(b"[9007199254740993, 9223372036854775808, 2.0, 1e3, 0.1]").unwrap();
    assert_eq!(parsed.value, json!([9_007_199_254_740_993_i64, 2_f64.powi(63), 2, 1000, 0.1]));
}

#[test]
fn the_last_duplicate_wins_and_is_named_once() {
    let text = r#"{"spec": {"ports": [{}, {"name": 1, "name": 2, "name": 3}]}}"#;
    for parsed in [read_json(text.as_bytes()), read_value(format!("---\n{text}").as_bytes())] {
        let Parsed { value, duplicate_fields } = parsed.unwrap();
        assert_eq!(value["spec"]["ports"][1]["name"], 3);
        assert_eq!(duplicate_fields, ["spec.ports[1].name"]);
    }
}

#[test]
fn nesting_stops_at_the_limit_within_a_small_stack() {
    let flow = |depth: usize| format!("{}1{}", "{\"a\":".repeat(depth), "}".repeat(depth));
    let block = |depth: usize| format!("{}1", "- ".repeat(depth));
    let aliased =
        move |depth: usize| format!("- &a {}\n- {}*a", flow(200), "- ".repeat(depth - 201));
    let check = move || {
        assert!(read_json(flow(MAX_DEPTH).as_bytes()).is_ok());
        assert_eq!(
            read_json(flow(MAX_DEPTH + 1).as_bytes()).unwrap_err().kind,
            ReadErrorKind::TooDeep
        );
        for nested in [&flow as &dyn Fn(usize) -> String, &block, &aliased] {
            let deepest = value(&nested(MAX_DEPTH));
            assert_eq!(node(&nested(MAX_DEPTH)).decode::<Value>().unwrap(), deepest);
            assert_eq!(value(&to_yaml(&deepest)), deepest);
            for depth in [MAX_DEPTH + 1, 100_000] {
                assert_eq!(fault(nested(depth)).kind, ReadErrorKind::TooDeep);
            }
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn aliases_may_be_many_but_may_not_multiply() {
    let many = format!("- &a {{name: value}}\n{}", "- *a\n".repeat(5000));
    assert_eq!(value(&many)[5000], json!({"name": "value"}));

    let levels = (1..12).map(|n| format!("- &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    let bomb = format!("- &a0 lol\n{}", levels.collect::<String>());
    assert_eq!(fault(bomb).kind, ReadErrorKind::TooManyAliases);
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Order {
    customer_name: String,
    size: Option<Size>,
    count: Option<i32>,
    #[serde(default)]
    lines: Vec<Order>,
    #[serde(default)]
    notes: BTreeMap<String, String>,
}

#[derive(Debug, PartialEq, Deserialize)]
enum Size {
    Small,
    Large,
}

fn complaints(text: &str) -> Vec<String> {
    node(text).decode::<Order>().unwrap_err().errors.iter().map(ToString::to_string).collect()
}

#[test]
fn every_faulty_field_is_reported_with_line_and_remedy() {
    let text = "customer_name: a\nsize: large\ncount: '3'\nnotes: {a.b: no}\nlines:\n- {}\n- customerName: 7\n";
    assert_eq!(
        complaints(text),
        [
            r#"line 1: customer_name: unknown field "customer_name"; did you mean "customerName"?"#,
            r#"line 2: size: unsupported value "large"; did you mean "Large"?"#,
            r#"line 3: count: expected a whole number of 32 bits, found the string "3"; write it without quotes"#,
            "line 4: notes.a.b: expected a string, found the boolean false; put it in quotes, \
             since YAML reads y, n, yes, no, on and off as booleans",
            "line 6: lines[0].customerName: required field is missing",
            "line 7: lines[1].customerName: expected a string, found the number 7; put it in quotes",
        ]
    );
}

#[test]
fn a_list_is_not_read_as_a_struct() {
    assert_eq!(
        complaints("customerName: a\nlines: [[b]]"),
        ["line 2: lines[0]: expected an object, found a list"]
    );
}

#[test]
fn a_null_field_is_absent() {
    assert_eq!(node("customerName: a\nlines:\nsize: ~").decode::<Order>().unwrap().lines, []);
    assert_eq!(complaints("customerName:"), ["line 1: customerName: required field is missing"]);
}

fn values() -> impl Strategy<Value = Value> {
    let text = prop_oneof![
        "[-+._0-9xXoObBeE:]{0,6}",
        "(?i)y|n|yes|no|on|off|null|true|~|<<|=|\\.inf|\\.nan|2024-01-02",
        "[ a\n\t#:'\"\\-\\[{&*!|>%@`,?\\\\\r\u{85}\u{a0}\u{2028}\u{2029}\u{feff}\u{7f}\0é]{0,8}",
        "[ a\n]{70,120}",
        "[ a]{70,120}",
        "[ab]{1020,1030}",
    ];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(|number| scalar::float_number(number).into()),
        text.clone().prop_map(Value::from),
        text.clone().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text.clone(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back_the_same(inner in values()) {
        let written = json!({"a": inner});
        let yaml = to_yaml(&written);
        prop_assert_eq!(read_value(yaml.as_bytes()).map(|parsed| parsed.value), Ok(written.clone()), "{}", yaml);
        // To kubectl, though not to our parser, these break a line.
        prop_assert!(!yaml.contains(['\u{85}', '\u{2028}', '\u{2029}']), "{:?}", yaml);
        prop_assert_eq!(objects(written.to_string()), [written]);
    }

    #[test]
    fn an_error_lies_within_the_text(text in "[-a1 \n\t:,&*!<{}\\[\\]\"'#|?é]{0,24}") {
        if let Err(error) = read_value(text.as_bytes()) {
            prop_assert!((1..=text.lines().count() + 1).contains(&error.position.line));
        }
    }
}

#[test]
fn duplicates_under_a_long_key_are_not_all_spelled_out() {
    let repeats = Vec::from_iter((0..100).map(|key| format!(r#""{key}":1,"{key}":1"#)));
    let text = format!(r#"{{"{}":{{{}}}}}"#, "k".repeat(1 << 20), repeats.join(","));
    assert_eq!(read_json(text.as_bytes()).unwrap().duplicate_fields.len(), 4);
}
