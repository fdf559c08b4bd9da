//! Random structural schemas, with objects that fit them and objects that nearly do.

mod leaf;
mod shape;

use serde_json::{Value, json};

use self::shape::Shape;
use super::Random;

const CASES: usize = 50;
const DEPTH: usize = 3;

pub(super) fn document(random: &mut Random) -> Value {
    let mut shape = Shape::object(random, DEPTH);
    shape.add_transition_rules(random);
    let cases: Vec<Value> = (0..CASES).map(|_| case(random, &shape)).collect();
    json!({"spec": shape.schema, "cases": cases})
}

fn case(random: &mut Random, shape: &Shape) -> Value {
    let mut case = json!({"expect": "any"});
    let start = random.pick(&["", "", "given", "stored"]);
    let mut spec = if start == "stored" { shape.fitting(random) } else { shape.sparse(random) };
    if start == "stored" {
        shape.spoil(random, &mut spec, true);
    }
    if !start.is_empty() {
        case[start] = spec.clone();
        shape.change(random, &mut spec);
    }
    for _ in 0..random.pick(&[0, 0, 1, 1, 1, 2, 3]) {
        shape.spoil(random, &mut spec, false);
    }
    let action = if start.is_empty() { "create" } else { "update" };
    if start == "given" && random.chance(30) {
        case["merge"] = json!({"spec": spec});
    } else {
        case[action] = spec;
    }
    if random.chance(15) {
        case["query"] = random.pick(&["fieldValidation=Strict", "fieldValidation=Ignore"]).into();
    }
    case
}
