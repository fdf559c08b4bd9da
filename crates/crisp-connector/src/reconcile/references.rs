//! From a reference to the name that Google knows.

use kube::Api;
use kube::api::DynamicObject;
use serde_json::Value;

use super::{Pass, Stop};
use crate::cluster::ask;
use crate::google::text_of;
use crate::kinds;
use crate::manager::cache::Key;
use crate::model::{Reference, Target};
use crate::status::{Reason, Status};

impl Pass<'_> {
    /// The spec, with each reference replaced by its spelling.
    pub(super) async fn resolved_spec(&self) -> Result<Value, Stop> {
        let mut spec = self.spec().clone();
        for Reference { pointer, path, target } in self.kind.references(&spec) {
            if let Some(reference) = spec.pointer_mut(&pointer) {
                *reference = self.resolve(reference, target, &path).await?.into();
            }
        }
        Ok(spec)
    }

    async fn resolve(
        &self,
        reference: &Value,
        target: &Target,
        path: &str,
    ) -> Result<String, Stop> {
        let namespace = Some(text_of(reference, "namespace")).filter(|it| !it.is_empty());
        let namespace = namespace.unwrap_or(&self.key.namespace);
        let key = Key::new(target.names, namespace, text_of(reference, "name"));
        let name = match text_of(reference, "external") {
            "" => self.identity_of(&key, path).await?,
            external => external.to_owned(),
        };
        (target.spell)(&name, self.project).ok_or_else(|| {
            let message = format!("{path}: {key} stands for {name:?}, not for {}", target.form);
            Stop::blocked(Reason::DependencyInvalid, message)
        })
    }

    /// What the Ready object that `path` names stands for. Its changes wake this one.
    pub(super) async fn identity_of(&self, key: &Key, path: &str) -> Result<String, Stop> {
        self.manager.cache.lock().depend(self.key, key);
        let is_ours = kinds::find(key.names).is_some();
        let found = if is_ours {
            self.manager.cache.lock().ready_identity(key)
        } else {
            self.foreign_identity(key, path).await?
        };
        let (reason, complaint) = match found {
            Some(Some(identity)) => return Ok(identity),
            Some(None) => (Reason::DependencyNotReady, "is not ready"),
            None if is_ours => (Reason::DependencyNotFound, "does not exist"),
            None => (Reason::DependencyNotFound, "does not exist; create it, or use external"),
        };
        Err(Stop::blocked(reason, format!("{path}: {key} {complaint}")))
    }

    async fn foreign_identity(
        &self,
        key: &Key,
        path: &str,
    ) -> Result<Option<Option<String>>, Stop> {
        self.manager.watch_referenced(key.names);
        let (client, resource) = (self.manager.client.clone(), key.names.resource());
        let api = Api::<DynamicObject>::namespaced_with(client, &key.namespace, &resource);
        let object = match ask(api.get(&key.name)).await {
            Ok(object) => object,
            // The kind itself may be missing.
            Err(error) if error.code == Some(404) => return Ok(None),
            Err(error) => {
                let attempt = format!("read {key} for {path}");
                return Err(Stop::refused(Reason::DependencyInvalid, &attempt, error));
            }
        };
        let is_ready = Status::of(&object.data).ready().is_none_or(|ready| ready.status == "True");
        let links = ["externalRef", "selfLink"].map(|name| text_of(&object.data["status"], name));
        Ok(Some(links.into_iter().find(|link| is_ready && !link.is_empty()).map(str::to_owned)))
    }
}
