//! Which objects a request is about.

use crisp_api::{FieldSelector, FieldSelectorError, FieldTerm, LabelSelector};
use crisp_projection::SelectableField;

use crate::EncodedObject;
use crate::probe::{Probe, Subject};

const NAME: &str = "metadata.name";
const NAMESPACE: &str = "metadata.namespace";

/// One object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// Empty in a cluster-scoped resource.
    pub namespace: String,
    pub name: String,
}

/// Any number of objects. The default is all of them.
#[derive(Clone, Debug, Default, Hash)]
pub struct Selection {
    pub namespace: Option<String>,
    pub labels: LabelSelector,
    pub fields: FieldSelector,
}

impl Selection {
    pub(crate) fn of(key: &Key) -> Self {
        let mut fields = FieldSelector::default();
        fields.require(NAME, &key.name);
        Self {
            namespace: Some(key.namespace.clone()).filter(|name| !name.is_empty()),
            fields,
            ..Self::default()
        }
    }

    /// The namespace that every selected object is in.
    pub(crate) fn only_namespace(&self) -> Option<&str> {
        self.namespace.as_deref().or_else(|| self.fields.exact_value(NAMESPACE))
    }

    /// The name that every selected object has.
    pub(crate) fn only_name(&self) -> Option<&str> {
        self.fields.exact_value(NAME)
    }
}

/// A selection whose fields are known to be selectable. SQL may ignore selectors, so every row is tested.
#[derive(Debug)]
pub(crate) struct Filter {
    pub selection: Selection,
    /// Each term on a declared field, with the field's place among the selectable ones.
    declared: Vec<(usize, FieldTerm)>,
    /// Each term on another of a table's fields. No object keeps those at hand, since there may be hundreds.
    probed: Vec<(Probe, FieldTerm)>,
}

impl Filter {
    pub(crate) fn new(
        selection: Selection,
        selectable: &[SelectableField],
        probe: impl Fn(&str) -> Option<Probe>,
    ) -> Result<Self, FieldSelectorError> {
        let terms = selection
            .fields
            .terms()
            .iter()
            .filter(|term| !matches!(term.field.as_str(), NAME | NAMESPACE));
        let (mut declared, mut probed) = (Vec::new(), Vec::new());
        for term in terms.cloned() {
            let unknown = || FieldSelectorError::UnknownField(term.field.clone());
            match selectable.iter().position(|field| field.selector() == term.field) {
                Some(index) => declared.push((index, term)),
                None => probed.push((probe(&term.field).ok_or_else(unknown)?, term)),
            }
        }
        Ok(Self { selection, declared, probed })
    }

    /// Whether the request's own namespace, which authorization judged, covers `namespace`.
    pub(crate) fn covers(&self, namespace: &str) -> bool {
        self.selection.namespace.as_ref().is_none_or(|own| own == namespace)
    }

    pub(crate) fn admits_identity(&self, namespace: &str, name: &str) -> bool {
        self.selection.fields.terms().iter().all(|term| match term.field.as_str() {
            NAME => term.matches(name),
            NAMESPACE => term.matches(namespace),
            _ => true,
        })
    }

    pub(crate) fn admits_fields<T: AsRef<str>>(
        &self,
        declared: impl Fn(usize) -> T,
        object: &Subject<'_>,
    ) -> bool {
        self.declared.iter().all(|(index, term)| term.matches(declared(*index).as_ref()))
            && self.probed.iter().all(|(probe, term)| term.matches(&probe.text(object)))
    }

    pub(crate) fn admits_key(&self, key: &Key) -> bool {
        self.covers(&key.namespace) && self.admits_identity(&key.namespace, &key.name)
    }

    pub(crate) fn admits(&self, object: &EncodedObject) -> bool {
        self.admits_key(object.key())
            && self.selection.labels.matches(|label| object.label(label))
            && self
                .admits_fields(|index| object.selectable(index), &Subject::of_json(object.json()))
    }
}
