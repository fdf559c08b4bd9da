//! `SQLInstance`.

use async_trait::async_trait;
use http::Method;
use serde_json::{Map, Value, json};

use super::{GROUP, instance_fields, instance_url, instances_url, write};
use crate::adapter::{Adapter, Answer, Naming, Remote, Update, Written};
use crate::google::{GoogleError, items, text_of};
use crate::identity::{Identity, NAME, PROJECT};
use crate::mapper::{Change, MANAGED_LABEL, path, wire};
use crate::model::annotations::{DELETION_POLICY, UNMANAGED, unmanaged_paths};
use crate::model::{Kind, Names};

pub(crate) const NAMES: Names = Names { group: GROUP, kind: "SQLInstance", plural: "sqlinstances" };

pub(crate) static KIND: Kind = Kind {
    names: &NAMES,
    short_names: &["gcpsqlinstance", "gcpsqlinstances"],
    spec: instance_fields::SPEC,
    status: instance_fields::STATUS,
    annotations: &[],
    labels: Some("settings.userLabels"),
    identity: &[PROJECT, ("instances", NAME)],
    adapter: &Instances,
};

/// The changes that need a `PATCH` of their own, in order: the field that calls for one, and then
/// those that go with it.
const PATCHES: [&[&str]; 3] =
    [&["databaseVersion"], &["settings.edition", "settings.tier"], &["maintenanceVersion"]];

const PROTECTION: &str = "deletionProtectionEnabled";
const SSL_MODE: &str = "settings.ipConfiguration.sslMode";
const REQUIRE_SSL: &str = "settings.ipConfiguration.requireSsl";

fn changes_field(changes: &[Change], rest: &str) -> bool {
    changes.iter().any(|change| change.rest == rest)
}

fn next_patch(changes: &[Change]) -> Option<&'static [&'static str]> {
    PATCHES.into_iter().find(|fields| changes_field(changes, fields[0]))
}

/// The instance's address of a type: `PRIMARY`, which is the public one, or `PRIVATE`.
pub(crate) fn address<'a>(live: &'a Value, r#type: &str) -> Option<&'a str> {
    let addresses = live["ipAddresses"].as_array()?;
    addresses.iter().find(|address| address["type"] == r#type)?["ipAddress"].as_str()
}

/// The two fields say the same thing, and Google refuses a pair that disagrees. So one that is
/// neither in the spec nor changing is left for Google to derive.
fn keep_tls_consistent(update: &mut Update<'_>) {
    let mode = path::get(&update.wanted, SSL_MODE);
    let is_required = path::get(&update.wanted, REQUIRE_SSL) == true;
    let is_sql_server = text_of(update.live, "databaseVersion").starts_with("SQLSERVER");
    let strictest =
        if is_sql_server { "ENCRYPTED_ONLY" } else { "TRUSTED_CLIENT_CERTIFICATE_REQUIRED" };
    if is_required == (mode == strictest) {
        return;
    }
    for (changed, other) in [(SSL_MODE, REQUIRE_SSL), (REQUIRE_SSL, SSL_MODE)] {
        if changes_field(update.changes, changed)
            && !changes_field(update.changes, other)
            && !update.set_fields.contains(&format!("spec.{other}"))
        {
            path::set(&mut update.wanted, other, Value::Null);
        }
    }
}

struct Instances;

#[async_trait]
impl Adapter for Instances {
    fn identity(&self, naming: &Naming<'_>) -> Identity {
        Identity::new(&KIND, &[naming.project, naming.name])
    }

    async fn read(&self, remote: &Remote<'_>) -> Answer<Option<Value>> {
        remote.google.find(instance_url(remote.identity)).await
    }

    async fn create(&self, remote: &Remote<'_>, mut body: Value) -> Answer<Written> {
        body["name"] = remote.identity.name().into();
        path::set(&mut body, "maintenanceVersion", Value::Null);
        if body["instanceType"].is_null() {
            let is_replica = body["masterInstanceName"].is_string();
            body["instanceType"] =
                if is_replica { "READ_REPLICA_INSTANCE" } else { "CLOUD_SQL_INSTANCE" }.into();
        }
        write(remote, Method::POST, instances_url(remote.identity), &body).await
    }

    async fn update(&self, remote: &Remote<'_>, mut update: Update<'_>) -> Answer<Written> {
        let url = instance_url(remote.identity);
        let Some(fields) = next_patch(update.changes) else {
            keep_tls_consistent(&mut update);
            return write(remote, Method::PUT, url, &update.wanted).await;
        };
        let mut patch = json!({});
        for field in fields {
            path::set(&mut patch, field, path::get(&update.wanted, field).clone());
        }
        write(remote, Method::PATCH, url, &patch).await
    }

    async fn delete(&self, remote: &Remote<'_>) -> Answer<Written> {
        let deleted = super::delete(remote, instance_url(remote.identity)).await;
        match super::unless_instance_is_gone(remote, deleted).await {
            Err(error) if error.code() == Some(400) && error.says("protect") => Err(error
                .with_remedy(&format!(
                    "change spec.settings.{PROTECTION} from true to false, or run gcloud \
                     sql instances patch {} --no-deletion-protection, or keep the instance with \
                     the annotation {DELETION_POLICY}=abandon",
                    remote.identity.name()
                ))),
            answer => answer,
        }
    }

    /// Only a change of the spec that has yet to reach Google counts. Protection that someone
    /// turned on there, against the spec, may be all that is saving the instance.
    async fn prepare_deletion(&self, remote: &Remote<'_>, spec: &Value) -> Answer<Option<Written>> {
        let Some(is_wanted) = spec["settings"][PROTECTION].as_bool() else { return Ok(None) };
        let field = format!("spec.settings.{PROTECTION}");
        let unmanaged = remote.annotations.get(UNMANAGED).map_or("", String::as_str);
        if is_wanted == remote.observed.contains_key(PROTECTION)
            || unmanaged_paths(unmanaged).any(|unmanaged| path::is_within(&field, &unmanaged))
        {
            return Ok(None);
        }
        let live = match self.read(remote).await {
            // The deletion finds out whether that means that it is gone.
            Err(error) if error.code() == Some(403) && !is_wanted => None,
            // One that should be protected is never deleted unseen.
            Err(error) => {
                return super::unless_instance_is_gone(remote, Err(error)).await.map(|_| None);
            }
            Ok(live) => live,
        };
        if live.is_none_or(|live| is_wanted == (live["settings"][PROTECTION] == true)) {
            return Ok(None);
        }
        if is_wanted {
            return Err(GoogleError::Unusable(format!(
                "{field} is true, though Google does not have that yet; set it to false, or keep \
                 the instance with the annotation {DELETION_POLICY}=abandon"
            )));
        }
        let patch = json!({"settings": {PROTECTION: false}});
        write(remote, Method::PATCH, instance_url(remote.identity), &patch).await.map(Some)
    }

    async fn is_done(&self, remote: &Remote<'_>, operation: &str) -> Answer<bool> {
        super::is_done(remote, operation).await
    }

    /// MySQL starts with a `root` that anyone may use from anywhere.
    async fn finish_creation(&self, remote: &Remote<'_>, live: &Value) -> Answer<Option<Written>> {
        // Without our label, someone else got there first. A replica's users are its primary's.
        if !text_of(live, "databaseVersion").starts_with("MYSQL")
            || live["settings"]["userLabels"][MANAGED_LABEL].is_null()
            || !text_of(live, "masterInstanceName").is_empty()
        {
            return Ok(None);
        }
        let url = instance_url(remote.identity).join("users");
        let users = remote.google.get(url.clone()).await?;
        let Some(root) = items(&users).iter().find(|user| user["name"] == "root") else {
            return Ok(None);
        };
        let url = url.query("name", "root").query("host", text_of(root, "host"));
        super::delete(remote, url).await.map(Some)
    }

    fn inspect(&self, live: &mut Value) -> Answer<()> {
        if live["settings"]["edition"].is_null() {
            path::set(live, "settings.edition", "ENTERPRISE".into());
        }
        match text_of(live, "state") {
            "PENDING_CREATE" => Err(GoogleError::Busy("the instance is being created")),
            "PENDING_DELETE" => Err(GoogleError::Busy("the instance is being deleted")),
            state @ ("FAILED" | "SUSPENDED") => Err(GoogleError::Unusable(format!(
                "the instance is in the state {state}; see its operations in Google Cloud"
            ))),
            _ => Ok(()),
        }
    }

    fn tolerates(&self, change: &Change, live: &Value) -> bool {
        let current = path::get(live, &change.rest);
        match change.rest.as_str() {
            "settings.dataDiskSizeGb" => {
                live["settings"]["storageAutoResize"] == true
                    && wire::integer(current) > wire::integer(&change.value)
            }
            "settings.locationPreference.secondaryZone" => {
                change.value == instance_fields::NO_SECONDARY_ZONE && current.is_null()
            }
            _ => false,
        }
    }

    fn next_step(&self, changes: &mut Vec<Change>) {
        if let Some(fields) = next_patch(changes) {
            changes.retain(|change| fields.contains(&change.rest.as_str()));
        }
    }

    fn observe(&self, live: &Value, status: &mut Map<String, Value>) {
        for (field, r#type) in [("publicIpAddress", "PRIMARY"), ("privateIpAddress", "PRIVATE")] {
            status.extend(address(live, r#type).map(|address| (field.to_owned(), address.into())));
        }
        if live["settings"][PROTECTION] == true {
            status.insert(PROTECTION.to_owned(), true.into());
        }
    }
}
