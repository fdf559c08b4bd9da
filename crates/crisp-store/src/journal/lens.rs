//! Turns the journal's changes into one watcher's events, knowing nothing of what the watcher has.

use std::collections::HashSet;
use std::sync::Arc;

use super::changes::{Change, Content, Labels};
use super::record::EventKind;
use crate::selection::Filter;
use crate::{EncodedObject, Key, Resource, WatchEvent};

/// Beyond this, an object that the watcher has yet to see comes as `MODIFIED`, which informers take alike.
const MAX_UNANNOUNCED: usize = 10_000;

pub(super) struct Lens {
    pub resource: Resource,
    pub filter: Filter,
    /// The objects that appeared in a change that was superseded, or that could not be mapped.
    unannounced: HashSet<Key>,
}

impl Lens {
    pub(super) fn new(resource: Resource, filter: Filter) -> Self {
        Self { resource, filter, unannounced: HashSet::new() }
    }

    pub(super) fn event(&mut self, change: &Change) -> Option<WatchEvent> {
        let version = self.resource.index;
        let remains =
            change.remains.in_version(version).filter(|it| self.filter.admits_key(it.key()))?;
        let object =
            if let Content::Row(row) = &change.content { row.in_version(version) } else { None };
        let [was_selected, is_selected] = self.selected_by_stored_labels(change, remains, object);
        let may_have_it = change.kind != EventKind::Added && was_selected;
        let deleted = may_have_it.then(|| WatchEvent::Deleted(remains.clone()));
        if matches!(change.content, Content::Superseded) {
            if !(may_have_it && is_selected) {
                self.owe_an_addition(remains.key());
            }
            return deleted.filter(|_| !is_selected);
        }
        let is_new = self.unannounced.remove(remains.key()) || !may_have_it;
        if object.is_none() && change.kind != EventKind::Deleted {
            self.owe_an_addition(remains.key());
        }
        match object.filter(|object| self.filter.admits(object)).cloned() {
            Some(object) if is_new => Some(WatchEvent::Added(object)),
            Some(object) => Some(WatchEvent::Modified(object)),
            None => deleted,
        }
    }

    fn owe_an_addition(&mut self, key: &Key) {
        if self.unannounced.len() < MAX_UNANNOUNCED {
            self.unannounced.insert(key.clone());
        }
    }

    /// Before and after the change. Where the labels are not known, they may be selected.
    fn selected_by_stored_labels(
        &self,
        change: &Change,
        remains: &EncodedObject,
        object: Option<&Arc<EncodedObject>>,
    ) -> [bool; 2] {
        if let Some(both) = &change.relabelled {
            let selects = |labels: &Labels| self.selects(|key| labels.get(key).map(String::as_str));
            return both.each_ref().map(selects);
        }
        let known =
            if change.kind == EventKind::Deleted { Some(remains) } else { object.map(|it| &**it) };
        [known.is_none_or(|object| self.selects(|key| object.label(key))); 2]
    }

    /// What a column held before is not known, so a label in one counts as matching.
    fn selects<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.filter.selection.labels.requirements().iter().all(|requirement| {
            self.resource.mapper().label_column(&requirement.key).is_some()
                || requirement.test.matches(label(&requirement.key))
        })
    }
}
