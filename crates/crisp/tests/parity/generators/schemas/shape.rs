//! A random schema that knows how to make, change and spoil its values.

use serde_json::{Map, Value, json};

use super::leaf::Leaf;
use crate::generators::Random;

const PROPERTY_NAMES: [&str; 7] = ["a", "b", "size", "x-y", "dotted.name", "namespace", "Z"];
const KEYS: [&str; 3] = ["k1", "k2", "k.3"];
const RULES: &str = "x-kubernetes-validations";

pub(super) struct Shape {
    pub schema: Value,
    form: Form,
}

enum Form {
    Leaf(Leaf),
    /// Each property, and whether it is required.
    Object(Vec<(&'static str, Shape, bool)>),
    Map(Box<Shape>),
    List(Box<Shape>),
    Set(Leaf),
    /// A list of objects, keyed by `key`.
    Keyed(Box<Shape>),
}

impl Shape {
    pub(super) fn object(random: &mut Random, depth: usize) -> Self {
        let (mut schema, mut properties) = (json!({"type": "object"}), Vec::new());
        let first = random.below(PROPERTY_NAMES.len());
        for name in PROPERTY_NAMES.into_iter().cycle().skip(first).take(depth + random.below(3)) {
            let (mut shape, is_required) = (Self::any(random, depth - 1), random.chance(25));
            if random.chance(20) {
                shape.schema["default"] = shape.fitting(random);
            }
            schema["properties"][name] = shape.schema.clone();
            properties.push((name, shape, is_required));
        }
        let required = properties.iter().filter(|(.., is_required)| *is_required);
        schema["required"] = required.map(|(name, ..)| *name).collect();
        match random.below(10) {
            0 => schema["x-kubernetes-preserve-unknown-fields"] = true.into(),
            1 => schema["x-kubernetes-map-type"] = "atomic".into(),
            2 => schema["maxProperties"] = (properties.len() + 1).into(),
            _ => {}
        }
        Self { schema, form: Form::Object(properties) }
    }

    fn any(random: &mut Random, depth: usize) -> Self {
        let mut shape = match if depth == 0 { 0 } else { random.below(10) } {
            0..4 => Self::leaf(random),
            4 | 5 => Self::object(random, depth),
            6 => Self::map(random, depth),
            _ => Self::list(random, depth),
        };
        if random.chance(15) {
            shape.schema["nullable"] = true.into();
        }
        shape
    }

    fn leaf(random: &mut Random) -> Self {
        let leaf = Leaf::any(random);
        Self { schema: leaf.schema.clone(), form: Form::Leaf(leaf) }
    }

    fn map(random: &mut Random, depth: usize) -> Self {
        let values = Self::any(random, depth - 1);
        let mut schema =
            json!({"type": "object", "additionalProperties": values.schema, "maxProperties": 2});
        schema["minProperties"] = random.below(2).into();
        Self { schema, form: Form::Map(Box::new(values)) }
    }

    fn list(random: &mut Random, depth: usize) -> Self {
        let mut schema = json!({"type": "array", "minItems": random.below(2), "maxItems": 3});
        let form = match random.below(3) {
            0 => {
                let leaf = Leaf::scalar(random);
                schema["x-kubernetes-list-type"] = "set".into();
                schema["items"] = leaf.schema.clone();
                Form::Set(leaf)
            }
            1 => {
                let item = Self::object(random, depth);
                schema["x-kubernetes-list-type"] = "map".into();
                schema["x-kubernetes-list-map-keys"] = json!(["key"]);
                schema["items"] = item.schema.clone();
                schema["items"]["properties"]["key"] = json!({"type": "string", "maxLength": 8});
                schema["items"]["required"].as_array_mut().unwrap().push("key".into());
                Form::Keyed(Box::new(item))
            }
            _ => {
                let item = Self::any(random, depth - 1);
                schema["items"] = item.schema.clone();
                Form::List(Box::new(item))
            }
        };
        Self { schema, form }
    }

    /// Adds rules that compare with the old value, where there is one to compare with.
    pub(super) fn add_transition_rules(&mut self, random: &mut Random) {
        let properties = self.schema["properties"].as_object_mut().unwrap();
        for schema in properties.values_mut().filter(|schema| schema.get(RULES).is_none()) {
            let rule = match schema["type"].as_str() {
                Some("integer") => "self >= oldSelf",
                Some("boolean") => "self == oldSelf",
                Some("array") => "self.size() >= oldSelf.size()",
                _ => continue,
            };
            if random.chance(30) {
                schema[RULES] = json!([{"rule": rule}]);
            }
        }
    }

    /// A value that is valid, and that defaulting and pruning leave as it is.
    pub(super) fn fitting(&self, random: &mut Random) -> Value {
        self.value(random, true)
    }

    /// A value that is valid once it has its defaults.
    pub(super) fn sparse(&self, random: &mut Random) -> Value {
        self.value(random, false)
    }

    fn value(&self, random: &mut Random, has_defaults: bool) -> Value {
        let least = self.schema.get("minItems").or(self.schema.get("minProperties"));
        let count = random.between(least.and_then(Value::as_i64).unwrap_or(0), 2) as usize;
        match &self.form {
            Form::Leaf(leaf) => random.pick(&leaf.fits),
            Form::Set(leaf) => leaf.fits[..count].into(),
            Form::List(item) => (0..count).map(|_| item.value(random, has_defaults)).collect(),
            Form::Map(item) => {
                KEYS[..count].iter().map(|key| (*key, item.value(random, has_defaults))).collect()
            }
            Form::Keyed(item) => {
                let keyed = |key: &&str| {
                    let mut value = item.value(random, has_defaults);
                    value["key"] = (*key).into();
                    value
                };
                KEYS[..count].iter().map(keyed).collect()
            }
            Form::Object(properties) => {
                let mut fields = Map::new();
                for (name, shape, is_required) in properties {
                    let is_needed = if shape.schema.get("default").is_some() {
                        has_defaults
                    } else {
                        *is_required
                    };
                    if is_needed || random.chance(65) {
                        fields.insert((*name).to_owned(), shape.value(random, has_defaults));
                    }
                }
                fields.into()
            }
        }
    }

    /// Replaces one part with another that fits, or turns a list around.
    pub(super) fn change(&self, random: &mut Random, value: &mut Value) {
        let (shape, part) = self.part(random, value);
        match part {
            Value::Array(items) if random.chance(40) => items.reverse(),
            Value::Object(fields) if fields.contains_key("key") => {}
            _ => *part = shape.sparse(random),
        }
    }

    /// Makes one part nearly fit. A CRD prunes and defaults what it reads and crisp does not, so a
    /// value that `is_stored` gets no fault that either would mend.
    pub(super) fn spoil(&self, random: &mut Random, value: &mut Value, is_stored: bool) {
        let (shape, part) = self.part(random, value);
        let is_root = std::ptr::eq(shape, self);
        if !is_stored && !is_root && random.chance(30) {
            *part = random.pick(&[
                Value::Null,
                Value::Null,
                json!(7),
                json!("x"),
                json!([]),
                json!({}),
                json!(true),
            ]);
            return;
        }
        match (&shape.form, part) {
            (Form::Leaf(leaf), part) => {
                let miss = random.pick(&leaf.misses);
                if !(is_stored && (miss.is_object() || part.is_object())) {
                    *part = miss;
                }
            }
            (Form::Object(properties), Value::Object(fields)) => {
                let (name, shape, _) = &properties[random.below(properties.len())];
                if !is_stored && random.chance(50) {
                    fields.insert(random.pick(&["extra", "A"]).to_owned(), json!({"b": 1}));
                } else if !is_stored || shape.schema.get("default").is_none() {
                    fields.remove(*name);
                }
            }
            (Form::Map(_), Value::Object(fields)) if random.chance(30) => fields.clear(),
            (Form::Map(item), Value::Object(fields)) => {
                fields.extend(KEYS.map(|key| (key.to_owned(), item.fitting(random))))
            }
            (_, Value::Array(items)) if random.chance(30) => items.clear(),
            (_, Value::Array(items)) => items.extend_from_within(..),
            _ => {}
        }
    }

    /// A random place in a value, and the shape that it should have.
    fn part<'a>(&self, random: &mut Random, value: &'a mut Value) -> (&Self, &'a mut Value) {
        let keys = value.as_object().into_iter().flat_map(Map::keys).cloned();
        let indices = (0..value.as_array().map_or(0, Vec::len)).map(|index| index.to_string());
        let inner: Vec<(String, &Self)> = match &self.form {
            Form::Object(properties) => {
                let present = properties.iter().filter(|(name, ..)| value.get(name).is_some());
                present.map(|(name, shape, _)| ((*name).to_owned(), shape)).collect()
            }
            Form::Map(item) => keys.map(|key| (key, &**item)).collect(),
            Form::List(item) | Form::Keyed(item) => indices.map(|index| (index, &**item)).collect(),
            Form::Leaf(_) | Form::Set(_) => Vec::new(),
        };
        if inner.is_empty() || random.chance(20) {
            return (self, value);
        }
        let (segment, shape) = random.pick(&inner);
        shape.part(random, value.pointer_mut(&format!("/{segment}")).unwrap())
    }
}
