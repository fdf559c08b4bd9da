//! One object of the input, which knows where each of its fields was written.

use std::sync::OnceLock;

use crisp_api::document::{self, FieldPath, Node};
use crisp_api::json;
use serde_json::Value;

use crate::annotation;
use crate::fields::text;
use crate::finding::{Check, Finding, Level};
use crate::identity::{GroupKind, ObjectId, split_api_version};
use crate::input::{Origin, Place};

const NOT_FOR_INSTALLING: [&str; 7] = [
    "pre-delete",
    "post-delete",
    "pre-rollback",
    "post-rollback",
    "test",
    "test-success",
    "test-failure",
];

const HELM_HOOK: &str = "helm.sh/hook";

/// It is kept as compact JSON, since a tree takes ten times the memory and most objects are looked
/// at once.
#[derive(Clone, Debug)]
pub(crate) struct Manifest {
    id: ObjectId,
    version: String,
    /// Those with our prefix, which checks ask of every object.
    annotations: Vec<(String, String)>,
    json: Box<[u8]>,
    tree: OnceLock<Value>,
    origin: Origin,
    redirects: Vec<Redirect>,
}

/// The fields under `field` were written under `written` of `origin`.
#[derive(Clone, Debug)]
struct Redirect {
    field: FieldPath,
    origin: Origin,
    written: FieldPath,
    author: Option<Author>,
}

/// An object of an authoring kind.
/// What `--skip` and `ignore` say of it holds for all that it writes.
#[derive(Clone, Debug)]
pub(crate) struct Author {
    pub(crate) kind: GroupKind,
    /// Its `ignore` annotation.
    pub(crate) ignore: Option<String>,
}

impl Manifest {
    /// `namespace` stands in for a missing one, until the [`Set`](crate::set::Set) knows the kind's
    /// scope.
    pub(crate) fn new(value: &Value, namespace: &str, origin: Origin) -> Self {
        let metadata = &value["metadata"];
        let (group, version) = split_api_version(text(&value["apiVersion"]));
        let written = Some(text(&metadata["namespace"])).filter(|written| !written.is_empty());
        let namespace = written.unwrap_or(namespace);
        Self {
            id: ObjectId::new(group, text(&value["kind"]), namespace, text(&metadata["name"])),
            version: version.to_owned(),
            annotations: annotation::of(value).collect(),
            json: json::to_vec(value).into(),
            tree: OnceLock::new(),
            origin,
            redirects: Vec::new(),
        }
    }

    pub(crate) fn id(&self) -> &ObjectId {
        &self.id
    }

    pub(crate) fn is(&self, group: &str, kind: &str) -> bool {
        self.id.is(group, kind)
    }

    /// Empty if `apiVersion` is only a group.
    pub(crate) fn version(&self) -> &str {
        &self.version
    }

    /// One of those in [`annotation`].
    pub(crate) fn annotation(&self, name: &str) -> Option<&str> {
        self.annotations.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn annotation_names(&self) -> impl Iterator<Item = &str> {
        self.annotations.iter().map(|(key, _)| key.as_str())
    }

    /// Its events, if Helm would run it only to test, roll back or uninstall.
    pub(crate) fn idle_helm_hook(&self) -> Option<String> {
        let is_idle = |event: &str| NOT_FOR_INSTALLING.contains(&&*event.trim().to_lowercase());
        self.helm_hook().filter(|events| events.split(',').all(is_idle))
    }

    /// If it is a hook of Helm's, its events, with commas between them.
    pub(crate) fn helm_hook(&self) -> Option<String> {
        // The search spares most objects a tree.
        str::from_utf8(&self.json).ok().filter(|json| json.contains(HELM_HOOK))?;
        self.to_value()["metadata"]["annotations"][HELM_HOOK].as_str().map(String::from)
    }

    /// The object, whose tree is kept from then on.
    /// A pass over all objects takes [`Self::to_value`].
    pub(crate) fn value(&self) -> &Value {
        self.tree.get_or_init(|| self.to_value())
    }

    /// Null if expansion has nested it deeper than a document may be, which `CRD` reports.
    pub(crate) fn to_value(&self) -> Value {
        document::read_json(&self.json).map(|parsed| parsed.value).unwrap_or_default()
    }

    pub(crate) fn json(&self) -> &[u8] {
        &self.json
    }

    /// The object as it was written, before any change or expansion, for [`Node::decode`].
    pub(crate) fn node(&self) -> Option<&Node> {
        self.origin.node()
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Where the field is written; if it is not, where the closest one around it is.
    pub(crate) fn locate(&self, field: &FieldPath) -> Place {
        let redirects = self.redirects_of(field);
        let Some(redirect) = redirects.max_by_key(|redirect| redirect.field.segments().len())
        else {
            return self.origin.locate(field);
        };
        let rest = &field.segments()[redirect.field.segments().len()..];
        redirect.origin.locate(&redirect.written.segments().iter().chain(rest).cloned().collect())
    }

    /// Those that had a hand in the field.
    pub(crate) fn authors(&self, field: &FieldPath) -> impl Iterator<Item = &Author> {
        self.redirects_of(field).filter_map(|redirect| redirect.author.as_ref())
    }

    fn redirects_of(&self, field: &FieldPath) -> impl Iterator<Item = &Redirect> {
        self.redirects.iter().filter(|redirect| field.starts_with(&redirect.field))
    }

    /// An object that this one expands to. Its findings point at this one's lines.
    pub(crate) fn derive(&self, value: &Value) -> Self {
        Self::new(value, &self.id.namespace, self.origin.clone())
    }

    /// Points findings at and under `field` to `written` of `author`, which may be in another file.
    pub(crate) fn redirect(
        &mut self,
        field: impl Into<FieldPath>,
        author: &Self,
        written: impl Into<FieldPath>,
    ) {
        let (origin, kind) = (author.origin.clone(), &author.id.group_kind);
        let author = (kind.group == annotation::GROUP).then(|| Author {
            kind: kind.clone(),
            ignore: author.annotation(annotation::IGNORE).map(String::from),
        });
        self.redirects.push(Redirect {
            field: field.into(),
            origin,
            written: written.into(),
            author,
        });
    }

    /// Changes the object. An object with no namespace in its id keeps none.
    pub(crate) fn edit<T>(&mut self, change: impl FnOnce(&mut Value) -> T) -> T {
        let mut value = self.tree.take().unwrap_or_else(|| self.to_value());
        let outcome = change(&mut value);
        let mut edited = self.derive(&value);
        edited.redirects = std::mem::take(&mut self.redirects);
        if self.id.namespace.is_empty() {
            edited.forget_namespace();
        }
        *self = edited;
        outcome
    }

    /// Takes the namespace out of the id, as befits a kind that has none.
    /// The object stays as written.
    pub(crate) fn forget_namespace(&mut self) {
        self.id.namespace.clear();
    }

    pub(crate) fn error(
        &self,
        check: Check,
        field: impl Into<FieldPath>,
        message: impl Into<String>,
    ) -> Finding {
        Finding::about(self, check, Level::Error, &field.into(), message.into())
    }

    pub(crate) fn warning(
        &self,
        check: Check,
        field: impl Into<FieldPath>,
        message: impl Into<String>,
    ) -> Finding {
        self.error(check, field, message).at_level(Level::Warning)
    }
}
