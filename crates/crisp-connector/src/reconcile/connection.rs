//! The Secret with which a projection connects as a `SQLUser`.

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::api::PostParams;
use kube::{Resource, ResourceExt};
use rand::distr::{Alphanumeric, SampleString};

use super::password::{GENERATED, Password, generated_digest, secret_text};
use super::{Pass, Stop};
use crate::cluster::ask;
use crate::connection::{KEYS, Login, contents};
use crate::identity::Identity;
use crate::kinds::sql::{database, instance_url, user};
use crate::manager::cache::Key;
use crate::model::annotations::{
    ALLOW_PROJECTION, CONNECTION_ADDRESS, CONNECTION_DATABASE, CONNECTION_SECRET, UNMANAGED,
};
use crate::status::Reason;

const PASSWORD_LENGTH: usize = 32;
/// On a Secret that an abandoned user left: the name of the object that may take it back.
const LEFT_BY: &str = "crisp.kubecrisp.io/left-by-sqluser";

fn refusal(message: impl Into<String>) -> Stop {
    Stop::blocked(Reason::ConnectionSecretFailed, message)
}

impl<'a> Pass<'a> {
    /// The name in an annotation.
    fn named_by(&self, annotation: &str) -> Result<Option<&'a str>, Stop> {
        match self.annotations.get(annotation) {
            Some(name) if !crisp_api::names::is_dns_subdomain(name) => Err(refusal(format!(
                "the annotation {annotation} is {name:?}, which is not a name"
            ))),
            name => Ok(name.map(String::as_str)),
        }
    }

    fn is_iam_user(&self) -> bool {
        self.spec()["type"].as_str().is_some_and(|r#type| r#type != user::BUILT_IN)
    }

    fn has_generated_password(&self) -> bool {
        self.status.password_digest.as_ref().is_some_and(|digest| digest.starts_with(GENERATED))
    }

    fn owns(&self, secret: &Secret) -> bool {
        match secret.owner_references() {
            [] => secret.annotations().get(LEFT_BY).is_some_and(|name| *name == *self.key.name),
            owners => owners.iter().any(|owner| owner.uid == self.uid()),
        }
    }

    async fn own_secret(&self, name: &str) -> Result<Option<Secret>, Stop> {
        match self.secret(name, Reason::ConnectionSecretFailed).await? {
            Some(secret) if !self.owns(&secret) => {
                let owner = secret.owner_references().first();
                let owner = owner.map(|it| format!("{} {}", it.kind, it.name)).or_else(|| {
                    Some(format!("the abandoned SQLUser {}", secret.annotations().get(LEFT_BY)?))
                });
                Err(refusal(format!(
                    "Secret {}/{name} is not this object's{}; name another in the annotation \
                     {CONNECTION_SECRET}",
                    self.key.namespace,
                    owner.map(|owner| format!(", but belongs to {owner}")).unwrap_or_default()
                )))
            }
            secret => Ok(secret),
        }
    }

    /// The Secret that was last written, which a change of the annotation leaves behind.
    async fn last_secret(&self) -> Result<Option<Secret>, Stop> {
        let Some(name) = &self.status.connection_secret else { return Ok(None) };
        Ok(self.secret(name, Reason::ConnectionSecretFailed).await?.filter(|it| self.owns(it)))
    }

    /// The password of a user whose spec has none, and the uid of the Secret that holds it. A new
    /// one is stored before it is returned.
    pub(super) async fn generated_password(
        &mut self,
        exists: bool,
        is_managed: bool,
    ) -> Result<Option<(String, String)>, Stop> {
        let Some(name) = self.named_by(CONNECTION_SECRET)?.filter(|_| !self.is_iam_user()) else {
            return Ok(None);
        };
        let secret = self.own_secret(name).await?;
        let is_renamed = self.status.connection_secret.as_deref() != Some(name);
        let last = if is_renamed { self.last_secret().await? } else { None };
        let stored = last
            .iter()
            .chain(&secret)
            .find_map(|it| Some((secret_text(it, "password")?, it.uid()?)));
        // A password that someone else chose is not ours to replace.
        if stored.is_some() || exists && !(is_managed && self.has_generated_password()) {
            return Ok(stored);
        }
        let password = Alphanumeric.sample_string(&mut rand::rng(), PASSWORD_LENGTH);
        let uid = self.write_secret(name, secret, vec![("password", password.clone())]).await?;
        if exists {
            let message = format!("Secret {name} lost the password, so the user gets a new one");
            self.warn("PasswordReplaced", &message).await;
        }
        Ok(Some((password, uid)))
    }

    /// Writes the Secret, if one is asked for. Google must have the user, with `password`.
    pub(super) async fn publish_connection(
        &mut self,
        identity: &Identity,
        password: Option<&Password>,
    ) -> Result<(), Stop> {
        let Some(name) = self.named_by(CONNECTION_SECRET)? else {
            let others = [CONNECTION_DATABASE, CONNECTION_ADDRESS, ALLOW_PROJECTION];
            return match others.into_iter().find(|&key| self.annotations.contains_key(key)) {
                Some(key) => {
                    Err(refusal(format!("the annotation {key} needs {CONNECTION_SECRET}")))
                }
                None => Ok(()),
            };
        };
        if self.is_iam_user() {
            return Err(refusal("an IAM user has no password to put in a Secret; use BUILT_IN"));
        }
        let secret = self.own_secret(name).await?;
        let password = password.ok_or_else(|| {
            refusal("the user existed before, and its password is not known; set spec.password")
        })?;
        if self.status.password_digest.as_ref() != Some(&password.digest) {
            return Err(refusal(format!(
                "Google has not been sent this password, since the annotation {UNMANAGED} names \
                 spec.password; take it out of there"
            )));
        }
        let database = self.connection_database(identity).await?;
        let instance = self.remote(identity).google.get(instance_url(identity)).await;
        let instance = instance.map_err(|error| self.stopped_by(error))?;
        let login = Login {
            username: identity.name(),
            password: &password.text,
            database: database.name(),
        };
        let address = self.annotations.get(CONNECTION_ADDRESS).map(String::as_str);
        let contents = contents(&instance, address, &login).map_err(refusal)?;
        let uid = self.write_secret(name, secret, contents).await?;
        if self.has_generated_password() {
            // The password may have moved here from another Secret.
            self.status.password_digest = Some(generated_digest(&uid, &password.text));
        }
        Ok(())
    }

    fn allows_projection(&self) -> bool {
        self.annotations.contains_key(CONNECTION_SECRET)
            && self.annotations.get(ALLOW_PROJECTION).is_some_and(|value| value == "true")
    }

    /// Cuts projections off once they are not allowed, whether or not the Secret can be rewritten.
    pub(super) async fn withdraw_permission(&self) -> Result<(), Stop> {
        if self.allows_projection() { Ok(()) } else { self.unlabel_last_secret().await }
    }

    async fn unlabel_last_secret(&self) -> Result<(), Stop> {
        if let Some(mut secret) = self.last_secret().await?
            && secret.labels_mut().remove(ALLOW_PROJECTION).is_some()
        {
            self.store(&secret).await?;
        }
        Ok(())
    }

    async fn connection_database(&self, user: &Identity) -> Result<Identity, Stop> {
        let place = format!("the annotation {CONNECTION_DATABASE}");
        let name = (self.named_by(CONNECTION_DATABASE)?)
            .ok_or_else(|| refusal(format!("{place} is missing; name a SQLDatabase in it")))?;
        let key = Key::new(database::KIND.names, &self.key.namespace, name);
        let found = Identity::parse(&database::KIND, &self.identity_of(&key, &place).await?);
        let is_beside_user = |it: &Identity| {
            it.project() == user.project() && it.member("instances") == user.member("instances")
        };
        found.filter(is_beside_user).ok_or_else(|| {
            let message = format!("{place}: {key} is on another instance than the user");
            Stop::blocked(Reason::DependencyInvalid, message)
        })
    }

    /// Sets our keys, label and owner, and leaves what others have added. Returns the uid.
    async fn write_secret(
        &mut self,
        name: &str,
        current: Option<Secret>,
        contents: Vec<(&'static str, String)>,
    ) -> Result<String, Stop> {
        let mut secret = current.clone().unwrap_or_default();
        secret.metadata.name = Some(name.to_owned());
        if secret.owner_references().is_empty() {
            let owner = self.object.controller_owner_ref(&self.key.names.resource());
            secret.metadata.owner_references = Some(Vec::from_iter(owner));
            secret.annotations_mut().remove(LEFT_BY);
        }
        if self.allows_projection() {
            secret.labels_mut().insert(ALLOW_PROJECTION.to_owned(), "true".to_owned());
        } else if let Some(labels) = &mut secret.metadata.labels {
            labels.remove(ALLOW_PROJECTION);
        }
        let data = secret.data.get_or_insert_default();
        data.retain(|key, _| !KEYS.contains(&key.as_str()));
        data.extend(contents.into_iter().map(|(key, it)| (key.to_owned(), ByteString(it.into()))));
        if current.as_ref() != Some(&secret) {
            secret = self.store(&secret).await?;
        }
        if self.status.connection_secret.as_deref() != Some(name) {
            self.unlabel_last_secret().await?;
            self.status.connection_secret = Some(name.to_owned());
        }
        Ok(secret.uid().unwrap_or_default())
    }

    /// A Secret that has changed since it was read is not overwritten.
    async fn store(&self, secret: &Secret) -> Result<Secret, Stop> {
        let (api, name, params) = (self.secrets(), secret.name_any(), PostParams::default());
        let answer = match secret.resource_version() {
            Some(_) => ask(api.replace(&name, &params, secret)).await,
            None => ask(api.create(&params, secret)).await,
        };
        let attempt = format!("write Secret {}/{name}", self.key.namespace);
        answer.map_err(|it| Stop::refused(Reason::ConnectionSecretFailed, &attempt, it))
    }

    /// Keeps the only copy of an abandoned user's password from being collected with the object.
    pub(super) async fn release_generated_password(&self) -> Result<(), Stop> {
        if !self.has_generated_password() {
            return Ok(());
        }
        let Some(name) = &self.status.connection_secret else { return Ok(()) };
        let Some(mut secret) = self.secret(name, Reason::ConnectionSecretFailed).await? else {
            let message = format!(
                "Secret {name} is gone, as after a deletion in the foreground, and the abandoned \
                 user's password with it; set spec.password when you adopt the user again"
            );
            self.warn("PasswordLost", &message).await;
            return Ok(());
        };
        if !self.owns(&secret) {
            return Ok(());
        }
        secret.owner_references_mut().retain(|owner| owner.uid != self.uid());
        secret.annotations_mut().insert(LEFT_BY.to_owned(), self.key.name.to_string());
        self.store(&secret).await.map(drop)
    }
}
