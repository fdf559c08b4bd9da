//! No expression overflows a small stack, or takes unbounded time or memory.

use crisp_cel::{Environment, EvalError, RULE_COST_LIMIT, Regex, Shape, Type, Value};
use serde_json::json;

/// Compiles and runs `source` on a 2 MiB stack and a tenth of the budget, with a long string and
/// deep JSON in `self`.
fn run(source: String) -> Result<Result<Option<bool>, EvalError>, String> {
    let work = move || {
        let deep = (0..250).fold(json!(1), |inner, _| json!([inner]));
        let object = json!({"long": "a".repeat(1 << 17), "deep": deep});
        let mut environment = Environment::stored();
        environment.variable("self", Type::Dyn);
        let program = environment.compile(&source).map_err(|error| error.to_string())?;
        let this = Value::view(&object, &Shape::Dyn).unwrap();
        Ok(program
            .evaluate_with(&[this], RULE_COST_LIMIT / 10, &())
            .result
            .map(|value| value.as_bool()))
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

const NESTINGS: [(&str, &str); 17] = [
    ("(", ")"),
    ("[", "]"),
    ("{1:", "}"),
    ("dyn(", ")"),
    ("!(", ")"),
    ("true?1:", ""),
    ("", "+1"),
    ("", ".a"),
    ("", "[0]"),
    ("self[", "]"),
    ("", ".map(x,x)"),
    ("[1].map(x,", ")"),
    ("[1].all(x,", ")"),
    ("optional.of(1).optMap(x,", ")"),
    ("'%s'.format([", "])"),
    ("false||true&&true==dyn(1)+1*dyn(", ")"),
    ("google.protobuf.BoolValue{value:", "}"),
];

#[test]
fn the_deepest_expressions_fit_the_stack_and_deeper_ones_are_refused() {
    // The innermost part recurses as far as a value and a pattern can.
    let pattern = format!("{}a{}", "(b|".repeat(31), ")*".repeat(31));
    let core = format!(
        "dyn(self.deep == self.deep && '%s'.format([self.deep]).matches('{pattern}' + ''))"
    );
    for (open, close) in NESTINGS {
        let too_deep = |depth: usize| {
            let source = format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
            run(source).is_err_and(|error| error.contains("recursion"))
        };
        let depths: Vec<usize> = (0..2000).collect();
        let first_refused = depths.partition_point(|depth| !too_deep(*depth));
        assert!((40..=250).contains(&first_refused), "{open}{close}: {first_refused}");
    }
}

#[test]
fn long_flat_expressions_run() {
    assert_eq!(run(format!("{}true", "true&&".repeat(16_000))), Ok(Ok(Some(true))));
    assert_eq!(run(format!("{}true", "!".repeat(99_000))), Ok(Ok(Some(true))));
    assert_eq!(run(format!("1 in [{}]", "0,".repeat(40_000))), Ok(Ok(Some(false))));
    assert!(run(" ".repeat(100_001)).unwrap_err().contains("size exceeds limit"));
}

#[test]
fn rules_that_would_run_away_pass_the_cost_limit() {
    let doubled =
        |start: &str, step: &str| format!("[{start}]{}", format!(".map(x, {step})").repeat(60));
    let repeated = |body: &str| format!("lists.range(10000).all(i, {body})");
    for source in [
        doubled("'a'", "x + x"),
        doubled("b'a'", "x + x"),
        doubled("[1]", "x + x"),
        doubled("'aa'", "x.replace('a', x)"),
        doubled("'a'", "'%s%s'.format([x, x])"),
        doubled("'a'", "[x, x].join()"),
        doubled("'\"'", "strings.quote(x)"),
        doubled("1", "[x, x]") + ".all(x, x == x)",
        doubled("1", "{1: x, 2: x}") + ".map(x, '%s'.format([x]))",
        doubled("1", "[x, x]") + ".flatten(100)",
        "lists.range(9223372036854775807)".into(),
        "self.long.findAll('a')".into(),
        repeated("lists.range(100).all(j, true)"),
        repeated("size(self.long) > 0"),
        repeated("self[self.long] || true"),
        repeated("'%.60000e'.format([1.0]) != ''"),
        repeated("self.long.matches('(a|b){1000}c') || true"),
        "lists.range(10).all(i, lists.range(10000).all(j, true)) || true".into(),
    ] {
        assert_eq!(run(source.clone()), Ok(Err(EvalError::CostLimit)), "{source:.80}");
    }
}

#[test]
fn a_value_cannot_be_nested_without_end() {
    let wrap = format!(".map(x, dyn({}x{}))", "[".repeat(100), "]".repeat(100));
    let error = run(format!("[1]{}", wrap.repeat(100))).unwrap().unwrap_err();
    assert_eq!(error.to_string(), "a value is nested more than 256 levels deep");
}

#[test]
fn a_quantity_with_a_huge_exponent_is_compared_and_not_added() {
    let huge = "quantity('1e2000000000')";
    assert_eq!(run(format!("{huge}.isGreaterThan(quantity('1e-2000000000'))")), Ok(Ok(Some(true))));
    let error = run(format!("{huge}.add(1)")).unwrap().unwrap_err();
    assert!(error.to_string().contains("digits"), "{error}");
}

#[test]
fn patterns_have_a_bounded_size() {
    for (pattern, problem) in [
        ("(".repeat(5000), "nests too deeply"),
        (format!("a{}", "*(?i)".repeat(5000)), "nests too deeply"),
        ("a{1000}".repeat(300), "too large"),
        (r"(?i)[\x00-\x{10FFFF}]".repeat(1000), "too large"),
        (format!("[{}]", "ab".repeat(5000)), "too large"),
    ] {
        let error = Regex::new(&pattern).unwrap_err().to_string();
        assert!(error.contains(problem), "{error:.80}");
    }
}

#[test]
fn every_listed_unicode_class_compiles() {
    let names = [
        include_str!("../../src/regex/categories.txt"),
        include_str!("../../src/regex/scripts.txt"),
    ];
    for name in names.into_iter().flat_map(str::split_whitespace) {
        assert!(Regex::new(&format!(r"\p{{{name}}}")).is_ok(), "{name}");
    }
}

#[test]
fn damaged_rules_and_patterns_do_not_panic() {
    let (object, shape) = (crate::fixture::object(), crate::fixture::shape());
    let mut environment = Environment::stored();
    environment.variable("self", shape.cel_type());
    let mut evaluated = 0;
    for (seed, (_, case, _)) in crate::recorded::cases().iter().enumerate() {
        let original: Vec<char> = case.trim_start_matches("= ").chars().collect();
        let strays: Vec<char> = "é'\\%.-0[({✓:".chars().collect();
        for round in 1..=4 {
            let (mut damaged, at) = (original.clone(), (seed * 31 + round * 7) % original.len());
            let stray = strays[(seed + round) % strays.len()];
            damaged.splice(at..at + round % 2, (round > 1).then_some(stray));
            if let Ok(program) = environment.compile(&String::from_iter(damaged)) {
                evaluated += usize::from(
                    program.evaluate(&[Value::view(&object, &shape).unwrap()]).result.is_ok(),
                );
            }
        }
    }
    assert!(evaluated > 500, "only {evaluated} damaged rules reached the evaluator");
}

#[test]
fn a_unicode_class_can_be_counted_to_five_hundred() {
    let name = crisp_cel::Regex::new(r"^[\p{L}\p{N} ]{1,500}$").unwrap();
    assert!(name.is_match("Zoë 7") && !name.is_match("a!"));
}
