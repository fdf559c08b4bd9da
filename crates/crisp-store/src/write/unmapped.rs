//! The fields of an object that the schema allows, and that the projection has no place for.

use serde_json::Value;

use crate::Resource;

/// One mistake in a mapping should not bury the other warnings.
const MOST_WARNINGS: usize = 10;

impl Resource {
    /// A warning for each. A default that the client did not ask for earns none.
    pub(super) fn unmapped_fields(&self, content: &serde_json::Map<String, Value>) -> Vec<String> {
        let mapped = self.mapper().fields().iter().map(|field| field.path.as_slice());
        let bound = self.plan.queries().flat_map(|it| it.fields());
        let bound = Vec::from_iter(bound.map(|path| self.mapper().place_of(path)));
        let stored: Vec<_> = mapped.chain(bound.iter().map(|path| &**path)).collect();
        let mut lost = Vec::new();
        find_lost(content, self.schema(), &stored, &mut Vec::new(), &mut lost);
        let remedy = match self.plan.table {
            Some(_) => "expose one as this field in the projection's table.columns",
            None => "add it to the projection's mapping.fields",
        };
        let warning = |path| format!("{path} has no column and was not stored; {remedy}");
        lost.into_iter().take(MOST_WARNINGS).map(warning).collect()
    }
}

/// `fields` are those of the object at `path`, and `stored` are paths from there.
fn find_lost<'a>(
    fields: &'a serde_json::Map<String, Value>,
    schema: &Value,
    stored: &[&[String]],
    path: &mut Vec<&'a str>,
    lost: &mut Vec<String>,
) {
    for (name, value) in fields {
        let within = stored.iter().filter(|it| it.first() == Some(name)).map(|it| &it[1..]);
        if value.is_null() || within.clone().any(<[String]>::is_empty) {
            continue;
        }
        let schema = &schema["properties"][name];
        path.push(name);
        match value {
            _ if schema["default"] == *value => {}
            Value::Object(inner) => find_lost(inner, schema, &Vec::from_iter(within), path, lost),
            _ => lost.push(path.join(".")),
        }
        path.pop();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_value_that_was_asked_for_and_has_no_place_is_lost() {
        let stored = [["spec", "doc"].map(String::from)];
        let schema = json!({"properties": {"spec": {"properties": {"a": {"default": 1}, "b": {"default": 1}}}}});
        let content = json!({
            "spec": {"doc": {"any": 1}, "a": 1, "b": 2, "box": {"list": []}, "empty": {}, "none": null},
            "doc": "x",
        });
        let mut lost = Vec::new();
        find_lost(content.as_object().unwrap(), &schema, &[&stored[0]], &mut Vec::new(), &mut lost);
        lost.sort();
        assert_eq!(lost, ["doc", "spec.b", "spec.box.list"]);
    }
}
