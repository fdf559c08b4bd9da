//! The little that a manager keeps of the cluster, and whom each change wakes.
//!
//! No spec is kept. A pass reads its own object afresh, so it never acts on a stale one, and memory
//! does not grow with the size of manifests.

mod claims;
mod entry;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use kube::ResourceExt;
use kube::api::DynamicObject;
use serde_json::Value;

use self::entry::Entry;
use super::index::Index;
use super::queue::Waker;
use crate::core_kinds::{CONNECTOR, CONNECTOR_NAME, CONTEXT, CONTEXT_NAME};
use crate::kinds;
use crate::model::Names;
use crate::model::annotations::PROJECT_ID;
use crate::options::Configuration;

pub(crate) const SECRET: Names = Names { group: "", kind: "Secret", plural: "secrets" };
pub(crate) const NAMESPACE: Names = Names { group: "", kind: "Namespace", plural: "namespaces" };

/// An object. The namespace of a cluster-scoped one is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub(crate) names: &'static Names,
    pub(crate) namespace: Arc<str>,
    pub(crate) name: Arc<str>,
}

impl Key {
    pub(crate) fn new(names: &'static Names, namespace: &str, name: &str) -> Self {
        Self { names, namespace: namespace.into(), name: name.into() }
    }

    pub(super) fn of(names: &'static Names, object: &DynamicObject) -> Self {
        Self::new(names, &object.namespace().unwrap_or_default(), &object.name_any())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}/{}", self.names.kind, self.namespace, self.name)
    }
}

pub(crate) struct Cache {
    scope: Option<String>,
    waker: Waker,
    /// The resource version of everything that is watched.
    versions: HashMap<Key, Box<str>>,
    /// The objects of our own kinds, in every namespace.
    entries: HashMap<Key, Entry>,
    /// A namespace's project, or the spec of the ConfigConnector or of a context.
    settings: HashMap<Key, Value>,
    /// By `status.externalRef`.
    holders: Index<String, Key>,
    /// The objects that may soon claim an identity, by the name that their resource would have.
    candidates: Index<String, Key>,
    dependants: Index<Key, Key>,
    dependencies: Index<Key, Key>,
}

impl Cache {
    pub(super) fn new(scope: Option<String>, waker: Waker) -> Self {
        let (versions, entries, settings, holders, candidates, dependants, dependencies) =
            Default::default();
        Self {
            scope,
            waker,
            versions,
            entries,
            settings,
            holders,
            candidates,
            dependants,
            dependencies,
        }
    }

    pub(super) fn apply(&mut self, names: &'static Names, object: &DynamicObject) {
        let key = Key::of(names, object);
        let version = object.metadata.resource_version.as_deref().unwrap_or_default();
        if self.versions.insert(key.clone(), version.into()).as_deref() == Some(version) {
            return;
        }
        if kinds::find(names).is_some() {
            let mut entry = Entry::of(object);
            let is_due = self.take_entry(&key).is_none_or(|old| entry.succeed(old));
            self.put_entry(key.clone(), entry);
            if is_due {
                self.wake(&key);
            }
        } else if *names == NAMESPACE {
            self.set(&key, object.annotations().get(PROJECT_ID).map(|id| id.as_str().into()));
        } else if *names == CONNECTOR || *names == CONTEXT {
            self.set(&key, Some(object.data["spec"].clone()));
        }
        self.wake_dependants(&key);
    }

    pub(super) fn remove(&mut self, key: &Key) {
        self.versions.remove(key);
        if self.take_entry(key).is_some() {
            // Its last pass frees what the queue remembers of it.
            self.wake(key);
        }
        self.set(key, None);
        self.wake_dependants(key);
    }

    /// Removes what went while the kind was not being watched.
    pub(super) fn keep_only(&mut self, names: &Names, listed: &HashSet<Key>) {
        let gone = self.versions.keys().filter(|key| key.names == names && !listed.contains(key));
        for key in Vec::from_iter(gone.cloned()) {
            self.remove(&key);
        }
    }

    fn set(&mut self, key: &Key, setting: Option<Value>) {
        if self.settings.get(key) == setting.as_ref() {
            return;
        }
        match setting {
            Some(setting) => self.settings.insert(key.clone(), setting),
            None => self.settings.remove(key),
        };
        let namespace = if *key.names == NAMESPACE { &key.name } else { &key.namespace };
        let affected = |other: &&Key| namespace.is_empty() || other.namespace == *namespace;
        self.entries.keys().filter(affected).for_each(|key| self.wake(key));
    }

    pub(crate) fn wake(&self, key: &Key) {
        if self.scope.as_ref().is_none_or(|scope| *scope == *key.namespace) {
            self.waker.wake(key.clone(), Duration::ZERO);
        }
    }

    fn wake_dependants(&self, key: &Key) {
        self.dependants.get(key).for_each(|dependant| self.wake(dependant));
    }

    /// Lets changes to `dependency` wake `key`. Call it before reading the dependency.
    pub(crate) fn depend(&mut self, key: &Key, dependency: &Key) {
        self.dependants.insert(dependency.clone(), key.clone());
        self.dependencies.insert(key.clone(), dependency.clone());
    }

    pub(crate) fn forget_dependencies(&mut self, key: &Key) {
        for dependency in self.dependencies.take(key) {
            self.dependants.remove(&dependency, key);
        }
    }

    /// `None` if there is no such object, and otherwise its identity if it is Ready.
    pub(crate) fn ready_identity(&self, key: &Key) -> Option<Option<String>> {
        self.entries.get(key).map(|entry| entry.claim.clone().filter(|_| entry.is_ready))
    }

    pub(crate) fn project(&self, namespace: &str) -> Option<String> {
        Some(self.settings.get(&Key::new(&NAMESPACE, "", namespace))?.as_str()?.to_owned())
    }

    pub(crate) fn configuration(&self, namespace: &str) -> Configuration {
        Configuration {
            connector: self.settings.get(&Key::new(&CONNECTOR, "", CONNECTOR_NAME)).cloned(),
            context: self.settings.get(&Key::new(&CONTEXT, namespace, CONTEXT_NAME)).cloned(),
        }
    }
}
