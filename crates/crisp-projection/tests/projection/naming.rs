use std::collections::HashMap;

use crisp_api::names::is_dns_subdomain;
use crisp_projection::naming::{key_of, name_of, name_of_parts};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

fn check<S: Strategy>(strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases: 2000, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    runner.run(&strategy, |value| Ok(value).map(&test)).unwrap();
}

/// Any bytes, text of the kinds that the format treats apart, and the names of such keys.
fn key() -> impl Strategy<Value = Vec<u8>> {
    let plain = || {
        prop_oneof![
            prop::collection::vec(any::<u8>(), 0..8),
            "[-.aAlu2dxz0 é]{0,8}".prop_map(String::into_bytes),
            "(minus|a|x)(-3)?--[lutmnz2de]{1,4}".prop_map(String::into_bytes),
        ]
    };
    prop_oneof![3 => plain(), 1 => plain().prop_map(|key| name_of(&key).as_bytes().to_vec())]
}

/// Users store these. None may ever change.
#[test]
fn names_are_as_documented() {
    for (key, name) in [
        (&["order-17"][..], "order-17"),
        (&["a.example"], "a.example"),
        (&["xn--bcher-kva"], "xn--bcher-kva"),
        (&["ALFKI"], "alfki--u"),
        (&["Hello World"], "hello-world--t20t"),
        (&["McDonald"], "mcdonald--mululllll"),
        (&["a@b.example"], "a-b.example--l40l2el"),
        (&["-3"], "minus-3--nl"),
        (&["東京"], "x--e69db1e4baac"),
        (&[""], "x--z"),
        (&["alfki--u"], "alfki-u--l2d2dl"),
        (&["abc--l"], "abc--l"),
        (&["1", "23"], "1.23"),
        (&["a.b", "C"], "a-b--l2el.c--u"),
    ] {
        assert_eq!(name_of_parts(key), name);
    }
}

#[test]
fn a_name_is_valid_and_gives_its_key_back() {
    check(prop::collection::vec(key(), 1..4), |parts| {
        let name = name_of_parts(&parts);
        assert!(is_dns_subdomain(&name), "{name}");
        assert_eq!(key_of(&name, parts.len()), Some(parts), "{name}");
    });
}

#[test]
fn a_key_has_no_second_name() {
    let part = "(a|x|minus-3|a-b|a\\.b|a1)(--[lutmnz2de0]{1,5})?";
    check(prop::collection::vec(part, 1..3), |parts| {
        let name = parts.join(".");
        for count in 1..4 {
            if let Some(key) = key_of(&name, count) {
                assert_eq!(name_of_parts(&key), name);
            }
        }
    });
}

#[test]
fn no_two_short_keys_share_a_name() {
    let (mut keys, mut seen) = (vec![Vec::new()], HashMap::new());
    for _ in 0..5 {
        let longer = |key: &Vec<u8>| b"-.aAu1".map(|byte| [key.as_slice(), &[byte]].concat());
        keys = keys.iter().flat_map(longer).collect();
        for key in &keys {
            assert_eq!(seen.insert(name_of(key).into_owned(), key.clone()), None);
        }
    }
}
