//! The object that the recorded cases call `self`.

use crisp_cel::{Field, ListKind, Shape};

pub(crate) fn object() -> serde_json::Value {
    serde_json::from_str(include_str!("object.json")).unwrap()
}

fn object_of(name: &str, groups: Vec<(&str, Shape)>) -> Shape {
    let fields =
        groups.iter().flat_map(|(keys, of)| keys.split(' ').map(|key| Field::new(key, of.clone())));
    Shape::object(name, fields)
}

pub(crate) fn shape() -> Shape {
    let list = |items| Shape::list(items, ListKind::Atomic);
    let entry = object_of("Self.groups.@idx.@idx", vec![("k", Shape::String), ("v", Shape::Int)]);
    object_of(
        "Self",
        vec![
            ("i zero big a-b a.b a/b a__b", Shape::Int),
            ("d whole", Shape::Double),
            ("b", Shape::Bool),
            ("s u absent nothing namespace", Shape::String),
            ("raw", Shape::Bytes),
            ("day", Shape::Date),
            ("at local", Shape::DateTime),
            ("wait weeks", Shape::Duration),
            ("port share", Shape::IntOrString),
            ("ints empty holes", list(Shape::Int)),
            ("words", list(Shape::String)),
            ("set", Shape::list(Shape::Int, ListKind::Set)),
            ("labels", Shape::map(Shape::String)),
            ("gaps", Shape::map(Shape::Int)),
            ("groups", list(Shape::list(entry, ListKind::Map(vec!["k".into()])))),
            ("objects", list(object_of("Self.objects.@idx", vec![("x x-y", Shape::Int)]))),
        ],
    )
}
