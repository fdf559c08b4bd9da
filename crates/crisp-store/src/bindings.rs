//! What one request has to offer to a statement's binds.

use crisp_api::{LabelTest, Object, UserInfo};
use crisp_sql::Value;

use crate::mapper::Mapper;
use crate::query::{Bind, LabelOperator, field_value};
use crate::{Error, Selection};

/// Whatever is `None` binds NULL.
#[derive(Clone, Copy)]
pub(crate) struct Bindings<'a> {
    pub mapper: &'a Mapper,
    pub caller: Option<&'a UserInfo>,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    pub selectors: Option<&'a Selection>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    pub after: Option<&'a Value>,
    pub since: Option<&'a str>,
    pub resource_version: Option<&'a str>,
    /// The object being written, and its values by column.
    pub written: Option<(&'a Object, &'a [Value])>,
}

impl<'a> Bindings<'a> {
    pub(crate) fn new(mapper: &'a Mapper, caller: Option<&'a UserInfo>) -> Self {
        Self {
            mapper,
            caller,
            namespace: None,
            name: None,
            selectors: None,
            limit: None,
            offset: None,
            after: None,
            since: None,
            resource_version: None,
            written: None,
        }
    }

    pub(crate) fn value(&self, bind: &Bind) -> Result<Value, Error> {
        let fields = self.selectors.map(|selection| &selection.fields);
        let text = match bind {
            Bind::Constant(value) => return Ok(value.clone()),
            Bind::OrEmpty(inner) => Some(
                if **inner == Bind::Name { self.name } else { self.namespace }.unwrap_or_default(),
            ),
            Bind::Namespace => {
                let value = self.namespace.map(|namespace| self.mapper.namespace_value(namespace));
                return value.unwrap_or(Some(Value::Null)).ok_or(Error::NotFound);
            }
            Bind::Name => self.name,
            Bind::NameNot => fields.and_then(|fields| fields.excluded_value("metadata.name")),
            Bind::Limit => return Ok(self.limit.map_or(Value::Null, Value::Int)),
            Bind::Offset => return Ok(self.offset.map_or(Value::Null, Value::Int)),
            Bind::After => return Ok(self.after.cloned().unwrap_or(Value::Null)),
            Bind::Since => self.since,
            Bind::ResourceVersion => self.resource_version,
            Bind::LabelSelector => {
                let labels = self
                    .selectors
                    .map(|selection| &selection.labels)
                    .filter(|labels| !labels.is_empty());
                return Ok(or_null(labels.map(ToString::to_string)));
            }
            Bind::Caller(part) => {
                return Ok(or_null(self.caller.and_then(|caller| part.of(caller))));
            }
            Bind::Column { selectable, column } => {
                if let Some((_, values)) = self.written {
                    return Ok(column
                        .and_then(|column| values.get(column.0).cloned())
                        .unwrap_or(Value::Null));
                }
                let selected = fields
                    .zip(selectable.as_ref().filter(|field| !self.mapper.has_moved(field)))
                    .and_then(|(fields, field)| fields.exact_value(field));
                // An absent field equals "" to a selector, but a NULL column equals nothing in SQL.
                let selected = selected.filter(|value| !value.is_empty());
                let value = selected.map(|value| Value::Text(value.to_owned())).or_else(|| {
                    let parts = self.mapper.split_name(self.name?)?;
                    parts.into_iter().find(|(id, _)| Some(*id) == *column).map(|(_, part)| part)
                });
                return Ok(value.unwrap_or(Value::Null));
            }
            Bind::SelectableNot(field) if self.mapper.has_moved(field) => None,
            Bind::SelectableNot(field) => fields.and_then(|fields| fields.excluded_value(field)),
            Bind::Label { column, operator } => return Ok(or_null(self.label(column, *operator))),
            Bind::Field { path, value_type } => {
                let on_a_read = || {
                    Error::Projection(
                        "a parameter from Field has a value only in a write".to_owned(),
                    )
                };
                let ((object, values), path) =
                    (self.written.ok_or_else(on_a_read)?, self.mapper.place_of(path));
                // A column's value has the digits that the object lacks.
                return match self.mapper.exact_column(&path, *value_type) {
                    Some(column) => Ok(values.get(column.0).cloned().unwrap_or(Value::Null)),
                    None => field_value(object, &path, *value_type),
                };
            }
        };
        Ok(or_null(text.map(str::to_owned)))
    }

    fn label(&self, column: &str, operator: LabelOperator) -> Option<String> {
        let requirements = self.selectors?.labels.requirements().iter();
        let mut on_column = requirements
            .filter(|requirement| self.mapper.label_column(&requirement.key) == Some(column));
        on_column.find_map(|requirement| match (&requirement.test, operator) {
            (LabelTest::Equals(value), LabelOperator::Equals)
            | (LabelTest::NotEquals(value), LabelOperator::NotEquals) => Some(value.clone()),
            (LabelTest::In(values), LabelOperator::In) => serde_json::to_string(values).ok(),
            _ => None,
        })
    }
}

fn or_null(text: Option<String>) -> Value {
    text.map_or(Value::Null, Value::Text)
}
