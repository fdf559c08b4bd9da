//! Schemas of single values, each with values on both sides of its edge.

use std::sync::LazyLock;

use crisp_api::document::read_value;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::generators::Random;

#[derive(Clone, Deserialize)]
pub(super) struct Leaf {
    pub schema: Value,
    pub fits: Vec<Value>,
    pub misses: Vec<Value>,
}

static LISTED: LazyLock<Vec<Leaf>> = LazyLock::new(|| {
    serde_json::from_value(read_value(include_bytes!("leaves.yaml")).unwrap().value).unwrap()
});

impl Leaf {
    pub(super) fn any(random: &mut Random) -> Self {
        if random.chance(40) { Self::scalar(random) } else { random.pick(&LISTED) }
    }

    /// One that can be in a set, with at least two values that fit.
    pub(super) fn scalar(random: &mut Random) -> Self {
        match random.below(3) {
            0 => Self::range(random, "integer", 1.0),
            1 => Self::range(random, "number", 0.25),
            _ => Self::text(random),
        }
    }

    fn range(random: &mut Random, type_name: &str, unit: f64) -> Self {
        let number = |units: i64| {
            let value = units as f64 * unit;
            if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
        };
        // What fits is an odd number of units, since the reference cuts a number's bounds and factor
        // to whole ones when the value is whole.
        let step = random.pick(&[1, 1, 3, 5]);
        let low = random.between(-2, 2) * 2 * step;
        let high = low + random.between(2, 4) * 2 * step;
        let mut schema = json!({"type": type_name});
        for (key, exclusive, bound) in
            [("minimum", "exclusiveMinimum", low), ("maximum", "exclusiveMaximum", high)]
        {
            if random.chance(70) {
                schema[key] = number(bound);
                schema[exclusive] = random.chance(30).into();
            }
        }
        if step > 1 {
            schema["multipleOf"] = number(step);
        }
        let misses = [low - step, low, low + 1, high, high + 1].map(number).into();
        Self { schema, fits: [low + step, high - step].map(number).into(), misses }
    }

    fn text(random: &mut Random) -> Self {
        let (letter, shortest) = (random.pick(&["a", "é", "日", "\"", "<"]), random.below(3) + 1);
        let longest = shortest + random.below(3) + 1;
        let mut schema = json!({"type": "string", "maxLength": longest});
        if random.chance(60) {
            schema["minLength"] = shortest.into();
        }
        let text = |length| Value::from(letter.repeat(length));
        Self {
            schema,
            fits: [shortest, longest].map(text).into(),
            misses: [shortest - 1, longest + 1].map(text).into(),
        }
    }
}
