//! Schemas with every type of list and map, and values from so few that managers often meet.

use serde_json::{Map, Value, json};

use crate::generators::random::Random;

const PROPERTIES: [&str; 4] = ["a", "b", "c", "d"];
const MAP_KEYS: [&str; 2] = ["p", "q"];

pub(super) struct Field {
    form: Form,
    nullable: bool,
}

enum Form {
    Scalar {
        scalar: Scalar,
        default: Option<Value>,
    },
    Object {
        properties: Vec<Field>,
        atomic: bool,
        keeps_unknown: bool,
    },
    Map {
        values: Box<Field>,
        atomic: bool,
    },
    AtomicList(Box<Field>),
    Set(Scalar),
    /// Keyed by `name`, and also by `port`, which has a default, if `two_keys`.
    MapList {
        items: Box<Field>,
        two_keys: bool,
    },
    Embedded,
    Anything,
}

#[derive(Clone, Copy)]
enum Scalar {
    Boolean,
    Integer,
    IntOrString,
    Number,
    String,
}

/// How a field may be made. Defaults stay out of atomic values, which they would change on every apply.
#[derive(Clone, Copy)]
struct Room {
    depth: usize,
    defaults: bool,
}

impl Room {
    fn inside(self, atomic: bool) -> Self {
        Self { depth: self.depth.saturating_sub(1), defaults: self.defaults && !atomic }
    }
}

impl Field {
    pub(super) fn root(random: &mut Random, depth: usize) -> Self {
        let form = Form::object(random, Room { depth: depth + 1, defaults: true }, false);
        Self { form, nullable: false }
    }

    fn new(random: &mut Random, room: Room) -> Self {
        let atomic = random.chance(20);
        let inner = |random: &mut _, atomic| Box::new(Self::new(random, room.inside(atomic)));
        let form = match random.below(if room.depth == 0 { 5 } else { 14 }) {
            0..3 => {
                let scalar = Scalar::new(random);
                let default = (room.defaults && random.chance(25)).then(|| scalar.value(random));
                Form::Scalar { scalar, default }
            }
            3 => Form::Set(Scalar::new(random)),
            4 => Form::Anything,
            5..8 => Form::object(random, room, atomic),
            8 | 9 => Form::Map { values: inner(random, atomic), atomic },
            10 => Form::AtomicList(inner(random, true)),
            11 | 12 => Form::MapList {
                items: Box::new(Self { form: Form::object(random, room, atomic), nullable: false }),
                two_keys: room.defaults && !atomic && random.chance(50),
            },
            _ => Form::Embedded,
        };
        Self { form, nullable: random.chance(25) }
    }

    /// A property of an object.
    pub(super) fn property(&self, random: &mut Random) -> (&'static str, &Self) {
        let Form::Object { properties, .. } = &self.form else { panic!("not an object") };
        let index = random.below(properties.len());
        (PROPERTIES[index], &properties[index])
    }

    pub(super) fn schema(&self) -> Value {
        let mut schema = self.form.schema();
        if self.nullable {
            schema["nullable"] = true.into();
        }
        schema
    }

    pub(super) fn value(&self, random: &mut Random) -> Value {
        if self.nullable && random.chance(15) { Value::Null } else { self.form.value(random) }
    }
}

impl Form {
    fn object(random: &mut Random, room: Room, atomic: bool) -> Self {
        let count = random.between(2, 4);
        let properties = (0..count).map(|_| Field::new(random, room.inside(atomic))).collect();
        Self::Object { properties, atomic, keeps_unknown: random.chance(15) }
    }

    fn schema(&self) -> Value {
        let map_type = |atomic: &bool| if *atomic { "atomic" } else { "granular" };
        let list =
            |kind, items| json!({"type": "array", "x-kubernetes-list-type": kind, "items": items});
        match self {
            Self::Scalar { scalar, default } => with(scalar.schema(), "default", default.clone()),
            Self::Object { properties, atomic, keeps_unknown } => {
                let named = PROPERTIES.iter().zip(properties);
                let properties: Value =
                    named.map(|(name, field)| (*name, field.schema())).collect();
                let object = json!({
                    "type": "object", "properties": properties, "x-kubernetes-map-type": map_type(atomic),
                });
                with(object, "x-kubernetes-preserve-unknown-fields", keeps_unknown.then_some(true))
            }
            Self::Map { values, atomic } => json!({
                "type": "object", "additionalProperties": values.schema(),
                "x-kubernetes-map-type": map_type(atomic),
            }),
            Self::AtomicList(items) => list("atomic", items.schema()),
            Self::Set(scalar) => list("set", scalar.schema()),
            Self::MapList { items, two_keys } => {
                let mut items = with(items.schema(), "required", Some(["name"]));
                items["properties"]["name"] = json!({"type": "string"});
                if *two_keys {
                    items["properties"]["port"] = json!({"type": "integer", "default": 80});
                }
                let keys = if *two_keys { &["port", "name"][..] } else { &["name"] };
                with(list("map", items), "x-kubernetes-list-map-keys", Some(keys))
            }
            Self::Embedded => json!({
                "type": "object", "x-kubernetes-embedded-resource": true,
                "x-kubernetes-preserve-unknown-fields": true,
            }),
            Self::Anything => json!({"x-kubernetes-preserve-unknown-fields": true}),
        }
    }

    fn value(&self, random: &mut Random) -> Value {
        match self {
            Self::Scalar { scalar, .. } => scalar.value(random),
            Self::Object { properties, keeps_unknown, .. } => {
                let mut object = if *keeps_unknown {
                    entries(random, |random| anything(random, 1))
                } else {
                    json!({})
                };
                for (name, field) in PROPERTIES.iter().zip(properties) {
                    object = with(object, name, random.chance(55).then(|| field.value(random)));
                }
                object
            }
            Self::Map { values, .. } => entries(random, |random| values.value(random)),
            Self::AtomicList(items) => (0..random.below(3)).map(|_| items.value(random)).collect(),
            Self::Set(scalar) => distinct(random, |random| scalar.value(random)).into(),
            Self::MapList { items, two_keys } => {
                let ports: &[_] = if *two_keys { &[80, 443] } else { &[80] };
                let keys = distinct(random, |random| {
                    (random.pick(&["k", "l", "m", "o"]), random.pick(ports))
                });
                let item = |(name, port)| {
                    let port = (*two_keys && (port != 80 || random.chance(50))).then_some(port);
                    with(with(items.value(random), "name", Some(name)), "port", port)
                };
                keys.into_iter().map(item).collect()
            }
            Self::Embedded => json!({
                "apiVersion": "v1", "kind": "Part", "data": anything(random, 1),
                "metadata": with(metadata(random), "name", Some(random.pick(&["one", "two"]))),
            }),
            Self::Anything => {
                Some(anything(random, 2)).filter(|value| !value.is_null()).unwrap_or(json!(0))
            }
        }
    }
}

impl Scalar {
    fn new(random: &mut Random) -> Self {
        random.pick(&[Self::Boolean, Self::Integer, Self::IntOrString, Self::Number, Self::String])
    }

    fn schema(self) -> Value {
        match self {
            Self::Boolean => json!({"type": "boolean"}),
            Self::Integer => json!({"type": "integer"}),
            Self::IntOrString => json!({"x-kubernetes-int-or-string": true}),
            Self::Number => json!({"type": "number"}),
            Self::String => json!({"type": "string"}),
        }
    }

    fn value(self, random: &mut Random) -> Value {
        match self {
            Self::Boolean => random.chance(50).into(),
            Self::Integer => random.pick(&[0, 1, 2, 10, -3]).into(),
            Self::IntOrString => random.pick(&[json!(1), json!("1"), json!("50%")]),
            Self::Number => random.pick(&[json!(1), json!(1.5), json!(0.000_01), json!(2_000_000)]),
            Self::String => random.pick(&["", "a", "b", "<c>", "d.\"é\""]).into(),
        }
    }
}

/// Some of the metadata that managers can own.
pub(super) fn metadata(random: &mut Random) -> Value {
    let word = |random: &mut Random| random.pick(&["a", "b"]);
    let owner = |uid, name| json!({"apiVersion": "v1", "kind": "Part", "name": name, "uid": uid});
    let owners = distinct(random, |random| random.pick(&["u", "v"]));
    let parts = [
        ("labels", entries(random, |random| word(random).into())),
        ("annotations", entries(random, |random| word(random).into())),
        (
            "finalizers",
            distinct(random, |random| random.pick(&["x.io/a", "x.io/b", "x.io/c"])).into(),
        ),
        ("ownerReferences", owners.into_iter().map(|uid| owner(uid, word(random))).collect()),
    ];
    let is_empty = |part: &Value| *part == json!({}) || *part == json!([]);
    parts.into_iter().filter(|(_, part)| !is_empty(part) && random.chance(20)).collect()
}

fn anything(random: &mut Random, depth: usize) -> Value {
    if depth > 0 && random.chance(55) {
        return entries(random, |random| anything(random, depth - 1));
    }
    random.pick(&[json!(1), json!("a"), json!(null), json!([]), json!([1, {"p": 2}])])
}

fn entries(random: &mut Random, value: impl Fn(&mut Random) -> Value) -> Value {
    let entry = |key: &&str| random.chance(60).then(|| ((*key).to_owned(), value(random)));
    MAP_KEYS.iter().filter_map(entry).collect::<Map<_, _>>().into()
}

fn distinct<T: PartialEq>(random: &mut Random, item: impl Fn(&mut Random) -> T) -> Vec<T> {
    let mut items = Vec::new();
    for _ in 0..random.below(5) {
        let item = item(random);
        if !items.contains(&item) {
            items.push(item);
        }
    }
    items
}

fn with(mut object: Value, key: &str, value: Option<impl Into<Value>>) -> Value {
    if let Some(value) = value {
        object[key] = value.into();
    }
    object
}
