//! The time of a rule, beside that of the same test written in Rust over the same JSON.

use std::{
    error::Error,
    hint::black_box,
    io::{Write, stdout},
    time::Instant,
};

use crisp_cel::{Environment, Field, ListKind, Regex, Shape, Value};
use serde_json::{Value as Json, json};

const NAME: &str = "^[a-z]([-a-z0-9]*[a-z0-9])?$";

/// Nanoseconds a call, in the fastest of many short runs.
fn time(work: impl Fn() -> bool) -> f64 {
    let run = |_| {
        let start = Instant::now();
        assert!((0..200).all(|_| black_box(work())));
        start.elapsed().as_secs_f64() * 1e9 / 200.0
    };
    (0..50).map(run).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Box<dyn Error>> {
    let object = json!({"low": 1, "high": 5, "name": "order-17", "items": Vec::from_iter(0..16)});
    let list = Shape::list(Shape::Int, ListKind::Atomic);
    let fields =
        [("low", Shape::Int), ("high", Shape::Int), ("name", Shape::String), ("items", list)];
    let shape = Shape::object("Order", fields.map(|(key, shape)| Field::new(key, shape)));
    let mut environment = Environment::new();
    environment.variable("self", shape.cel_type());
    let compare = |rule: &str, by_hand: &dyn Fn(&Json) -> bool| -> Result<(), Box<dyn Error>> {
        let (program, this) = (environment.compile(rule)?, [Value::view(&object, &shape)?]);
        let cel =
            time(|| matches!(program.evaluate(black_box(&this)).result, Ok(Value::Bool(true))));
        let rust = time(|| by_hand(black_box(&object)));
        Ok(writeln!(stdout(), "{cel:9.0} ns, {:5.1} times Rust's: {rule}", cel / rust)?)
    };
    let regex = Regex::new(NAME)?;
    compare("self.low <= self.high", &|it| it["low"].as_i64() <= it["high"].as_i64())?;
    compare(&format!("self.name.matches('{NAME}')"), &|it| {
        it["name"].as_str().is_some_and(|name| regex.is_match(name))
    })?;
    compare("self.items.all(a, self.items.exists_one(b, a == b))", &|it| {
        let items = || it["items"].as_array().into_iter().flatten();
        items().all(|a| items().filter(|b| a == *b).count() == 1)
    })
}
