//! `StorageNotification`. Google assigns its name, so until that is known it goes by a digest of
//! its content: a creation whose answer was lost is then found again, not repeated. Names
//! start again in a bucket that is made anew, so the status keeps the digest beside the name.

use async_trait::async_trait;
use http::Method;
use serde_json::{Map, Value};

use super::{GROUP, SERVICE};
use crate::adapter::{Adapter, Answer, Naming, Remote, Update, Written};
use crate::google::{GoogleError, Url, items, text_of};
use crate::identity::{Identity, NAME};
use crate::kinds::targets::{BUCKET, TOPIC};
use crate::mapper::{digest, wire};
use crate::model::field::*;
use crate::model::{Kind, Names};
use crate::status::CONTENT_DIGEST;

const NAMES: Names =
    Names { group: GROUP, kind: "StorageNotification", plural: "storagenotifications" };

pub(crate) static KIND: Kind = Kind {
    names: &NAMES,
    short_names: &["gcpstoragenotification", "gcpstoragenotifications"],
    spec: SPEC,
    status: &[text("notificationId").rest("id"), text("selfLink"), text(CONTENT_DIGEST).not_sent()],
    annotations: &[],
    labels: None,
    identity: &[("buckets", "spec.bucketRef"), ("notificationConfigs", NAME)],
    adapter: &Notifications,
};

const SPEC: &[Field] = &[
    RESOURCE_ID,
    reference("bucketRef", &BUCKET).not_sent().required().immutable(),
    reference("topicRef", &TOPIC).rest("topic").required().immutable(),
    choice("payloadFormat", &["JSON_API_V1", "NONE"]).rest("payload_format").required().immutable(),
    text_list("eventTypes").rest("event_types").wire(Wire::Set).immutable(),
    text("objectNamePrefix").may_be_empty().rest("object_name_prefix").immutable(),
    text_map("customAttributes").rest("custom_attributes").immutable(),
];

struct Notifications;

fn collection(remote: &Remote<'_>) -> Url {
    SERVICE.url(&["b", remote.identity.member("buckets"), "notificationConfigs"])
}

fn content_digest(resource: &Value) -> String {
    let sent = SPEC.iter().filter_map(|it| Some(wire::canonical(it, &resource[it.rest?])));
    digest(&[&sent.collect::<Value>().to_string()])
}

#[async_trait]
impl Adapter for Notifications {
    fn identity(&self, naming: &Naming<'_>) -> Identity {
        let name = match text_of(naming.spec, "resourceID") {
            "" => Identity::provisional_name(&content_digest(naming.body)),
            id => id.to_owned(),
        };
        Identity::new(&KIND, &[text_of(naming.spec, "bucketRef"), &name])
    }

    async fn read(&self, remote: &Remote<'_>) -> Answer<Option<Value>> {
        let identity = remote.identity;
        if !identity.has_provisional_name() {
            let entry = remote.google.find(collection(remote).join(identity.name())).await?;
            let known = remote.observed.get(CONTENT_DIGEST);
            return Ok(entry.filter(|it| known.is_none_or(|known| *known == content_digest(it))));
        }
        let all = remote.google.find(collection(remote)).await?.unwrap_or_default();
        let is_ours = |entry: &&Value| {
            let digest = content_digest(entry);
            Identity::provisional_name(&digest) == identity.name()
                && !(remote.is_claimed)(&identity.with_name(text_of(entry, "id")), &digest)
        };
        Ok(items(&all).iter().find(is_ours).cloned())
    }

    async fn create(&self, remote: &Remote<'_>, body: Value) -> Answer<Written> {
        remote.google.send(Method::POST, collection(remote), &body).await.map(Written::Resource)
    }

    async fn update(&self, _: &Remote<'_>, _: Update<'_>) -> Answer<Written> {
        Err(GoogleError::Unusable("a notification cannot be changed".to_owned()))
    }

    async fn delete(&self, remote: &Remote<'_>) -> Answer<Written> {
        if let Some(live) = self.read(remote).await? {
            remote.google.delete(collection(remote).join(text_of(&live, "id"))).await?;
        }
        Ok(Written::Done)
    }

    fn observe(&self, live: &Value, status: &mut Map<String, Value>) {
        status.insert(CONTENT_DIGEST.to_owned(), content_digest(live).into());
    }

    fn assigned_name(&self) -> Option<&'static str> {
        Some("id")
    }
}
