//! The password that a resource should have.
//!
//! Google never shows a password, so the status keeps a digest of the last one that it took. The
//! digest gives nothing away. For a password in a Secret, the connection Secret too, it is keyed
//! with the Secret's uid, which only the Secret's readers know. One in the spec is there for anyone
//! who can read the status.

use k8s_openapi::api::core::v1::Secret;
use kube::{Api, ResourceExt};
use serde_json::Value;

use super::{Pass, Stop};
use crate::cluster::ask;
use crate::google::{GoogleError, text_of};
use crate::manager::cache::{Key, SECRET};
use crate::mapper::{Desired, digest};
use crate::model::Shape;
use crate::model::field::Wire;
use crate::status::Reason;

/// Starts the digest of a password that lives only in the connection Secret.
pub(super) const GENERATED: &str = "generated:";

/// It has no `Debug` and no `Display`, so that it cannot be logged.
pub(super) struct Password {
    pub(super) text: String,
    pub(super) digest: String,
    /// Where it goes in the resource.
    pub(super) field: &'static str,
    /// Whether it is sent to a resource that exists.
    pub(super) is_kept_current: bool,
    pub(super) is_creation_only: bool,
    /// Whether it could be in a message by chance, where a mask would show what it is.
    is_plain_word: bool,
}

impl Password {
    /// Google's messages may quote the request.
    pub(super) fn keep_out_of(&self, mut error: GoogleError) -> GoogleError {
        let quoted = Value::from(self.text.as_str()).to_string();
        let texts = match &mut error {
            GoogleError::Refused { reason, message, .. } => vec![reason, message],
            GoogleError::OperationFailed { causes, .. } => vec![causes],
            _ => Vec::new(),
        };
        for text in texts {
            let masked = text.replace(&self.text, "[password]").replace(&quoted, "[password]");
            *text =
                if self.is_plain_word && masked != *text { "[withheld]".into() } else { masked };
        }
        error
    }
}

/// The digest of a password that lives in the connection Secret with this uid.
pub(super) fn generated_digest(secret_uid: &str, text: &str) -> String {
    format!("{GENERATED}{}", digest(&[secret_uid, text]))
}

/// The text under a key, unless it is missing, empty or not UTF-8.
pub(super) fn secret_text(secret: &Secret, key: &str) -> Option<String> {
    let bytes = secret.data.as_ref()?.get(key)?.0.clone();
    String::from_utf8(bytes).ok().filter(|text| !text.is_empty())
}

impl Pass<'_> {
    /// The password to send, given whether the resource exists.
    pub(super) async fn password(
        &mut self,
        desired: &Desired<'_>,
        exists: bool,
    ) -> Result<Option<Password>, Stop> {
        let mut fields = self.kind.spec.iter();
        let Some(field) = fields.find(|field| matches!(field.shape, Shape::Password)) else {
            return Ok(None);
        };
        if exists && field.wire == Wire::CreationOnly {
            return Ok(None);
        }
        let (path, source) = (format!("spec.{}", field.name), self.spec()[field.name].clone());
        let is_creation_only = field.wire == Wire::CreationOnly;
        let is_kept_current = !is_creation_only && desired.is_managed(&path);
        let (digest, text) = if let Some(text) = source["value"].as_str() {
            (digest(&[self.uid(), text]), text.to_owned())
        } else if source.is_object() {
            let selector = &source["valueFrom"]["secretKeyRef"];
            let (name, key) = (text_of(selector, "name"), text_of(selector, "key"));
            let (text, uid) = self.password_in_secret(name, key, &path).await?;
            (digest(&[&uid, &text]), text)
        } else if let Some((text, uid)) = self.generated_password(exists, is_kept_current).await? {
            (generated_digest(&uid, &text), text)
        } else {
            return Ok(None);
        };
        Ok(Some(Password {
            is_plain_word: self.is_plain_word(&text),
            digest,
            text,
            field: field.rest.unwrap_or(field.name),
            is_kept_current,
            is_creation_only,
        }))
    }

    /// Whether `text` is a word, a number, or part of a name that the object has.
    fn is_plain_word(&self, text: &str) -> bool {
        let pinned = self.status.external_ref.as_deref().unwrap_or_default();
        let names = [&*self.key.name, text_of(self.spec(), "resourceID"), self.project, pinned];
        text.chars().skip(1).all(char::is_lowercase)
            || text.chars().all(char::is_numeric)
            || names.iter().any(|name| name.contains(text))
    }

    /// The password, and its Secret's uid.
    async fn password_in_secret(
        &self,
        name: &str,
        key: &str,
        path: &str,
    ) -> Result<(String, String), Stop> {
        let place = format!("{path}: Secret {}/{name}", self.key.namespace);
        let Some(secret) = self.secret(name, Reason::DependencyInvalid).await? else {
            return Err(Stop::blocked(
                Reason::DependencyNotFound,
                format!("{place} does not exist"),
            ));
        };
        let text = secret_text(&secret, key).ok_or_else(|| {
            Stop::blocked(Reason::DependencyInvalid, format!("{place} has no text under {key:?}"))
        })?;
        Ok((text, secret.uid().unwrap_or_default()))
    }

    pub(super) fn secrets(&self) -> Api<Secret> {
        Api::namespaced(self.manager.client.clone(), &self.key.namespace)
    }

    /// A Secret beside the object, whose changes wake it. A refusal is reported with `reason`.
    pub(super) async fn secret(&self, name: &str, reason: Reason) -> Result<Option<Secret>, Stop> {
        let key = Key::new(&SECRET, &self.key.namespace, name);
        self.manager.cache.lock().depend(self.key, &key);
        let answer = ask(self.secrets().get_opt(name)).await;
        answer.map_err(|error| Stop::refused(reason, &format!("read {key}"), error))
    }
}
