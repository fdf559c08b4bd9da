//! Sequences of apply, update and patch by three managers.
//!
//! Left out is any write that changes nothing but an entry's time, such as a status applied to the
//! main resource. Whether it makes a new version depends on the second in which it arrives.

mod field;

use serde_json::{Value, json};

use self::field::{Field, metadata};
use super::random::Random;

const CASES: usize = 50;
const MANAGERS: [&str; 3] = ["alice", "bob", "kubectl"];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

struct Kind {
    spec: Field,
    status: Field,
    has_status_subresource: bool,
}

pub(super) fn document(random: &mut Random) -> Value {
    let kind = Kind {
        spec: Field::root(random, 2),
        status: Field::root(random, 1),
        has_status_subresource: random.chance(70),
    };
    let cases: Vec<_> = (0..CASES).map(|_| kind.case(random)).collect();
    let mut document = json!({
        "spec": kind.spec.schema(),
        "status": kind.status.schema(),
        "versions": [{"name": "v2"}],
        "differs": "patch-cause",
        "cases": cases,
    });
    if kind.has_status_subresource {
        document["subresources"] = json!({"status": {}});
    }
    document
}

impl Kind {
    fn case(&self, random: &mut Random) -> Value {
        let mut steps = vec![self.first_step(random)];
        steps.extend((0..random.between(2, 7)).map(|_| self.step(random)));
        for step in &mut steps {
            step["manager"] = random.pick(&MANAGERS).into();
            step["expect"] = "any".into();
        }
        json!({"steps": steps})
    }

    fn first_step(&self, random: &mut Random) -> Value {
        let spec = self.spec.value(random);
        match random.below(10) {
            0..6 => json!({"apply": spec, "metadata": metadata(random)}),
            6..9 => json!({"create": spec, "metadata": metadata(random)}),
            _ => {
                let applied =
                    json!({"apiVersion": "$(apiVersion)", "kind": "Widget", "spec": spec})
                        .to_string();
                json!({"create": spec, "metadata": {"annotations": {LAST_APPLIED: applied}}})
            }
        }
    }

    fn step(&self, random: &mut Random) -> Value {
        let mut step = match random.below(100) {
            0..3 => json!({"merge": {"metadata": {"managedFields": [{}]}}}),
            3..18 => self.status_step(random),
            _ => self.spec_step(random),
        };
        if step.get("apply").is_some() {
            step["force"] = random.chance(50).into();
        }
        if random.chance(12) {
            step["version"] = "v2".into();
        }
        step
    }

    fn spec_step(&self, random: &mut Random) -> Value {
        let spec = if random.chance(92) { self.spec.value(random) } else { "$(absent)".into() };
        match random.below(100) {
            0..65 => json!({"apply": spec, "metadata": metadata(random)}),
            65..77 => json!({"update": spec, "metadata": metadata(random)}),
            77..90 => json!({"merge": {"spec": spec, "metadata": metadata(random)}}),
            _ => {
                let (name, field) = self.spec.property(random);
                let path = format!("/spec/{name}");
                let set = json!({"op": "add", "path": path, "value": field.value(random)});
                let remove = json!({"op": "remove", "path": path});
                json!({"jsonPatch": if random.chance(60) { vec![set] } else { vec![set, remove] }})
            }
        }
    }

    fn status_step(&self, random: &mut Random) -> Value {
        let status = self.status.value(random);
        let mut step = match random.below(4) {
            0 => json!({"merge": {"status": status}}),
            1 => json!({"update": "$(same)", "with": {"status": status}}),
            _ => json!({"apply": "$(absent)", "with": {"status": status}}),
        };
        if self.has_status_subresource {
            step["sub"] = "status".into();
        }
        step
    }
}
