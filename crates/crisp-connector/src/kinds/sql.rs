//! Cloud SQL, where every write is an operation.

pub(crate) mod database;
pub(crate) mod instance;
mod instance_fields;
pub(crate) mod user;

use http::Method;
use serde_json::Value;

use crate::adapter::{Answer, Naming, Remote, Written};
use crate::google::{GoogleError, Service, Url, text_of};
use crate::identity::Identity;
use crate::kinds::targets::INSTANCE;
use crate::model::field::{Field, reference};

const GROUP: &str = "sql.cnrm.cloud.google.com";
const SERVICE: Service = Service { name: "sqladmin", base: "/sql/v1beta4" };

const INSTANCE_REF: Field = reference("instanceRef", &INSTANCE).not_sent().required().immutable();
const PROJECT_OF_INSTANCE: (&str, &str) = ("projects", "the project of spec.instanceRef");
const IN_INSTANCE: (&str, &str) = ("instances", "spec.instanceRef");

/// The project and the name of the instance that a database or a user refers to.
fn instance_of<'a>(naming: &Naming<'a>) -> (&'a str, &'a str) {
    text_of(naming.spec, "instanceRef").rsplit_once(':').unwrap_or_default()
}

fn instances_url(identity: &Identity) -> Url {
    SERVICE.url(&["projects", identity.project(), "instances"])
}

/// The instance that `identity` is, or is in.
pub(crate) fn instance_url(identity: &Identity) -> Url {
    instances_url(identity).join(identity.member("instances"))
}

async fn write(remote: &Remote<'_>, method: Method, url: Url, body: &Value) -> Answer<Written> {
    progress(&remote.google.send(method, url, body).await?)
}

async fn delete(remote: &Remote<'_>, url: Url) -> Answer<Written> {
    progress(&remote.google.delete(url).await?)
}

fn progress(operation: &Value) -> Answer<Written> {
    if operation["status"] != "DONE" {
        return match text_of(operation, "name") {
            "" => Err(GoogleError::Unanswered("the answer names no operation".to_owned())),
            name => Ok(Written::Operation(name.to_owned())),
        };
    }
    if operation["error"].is_null() {
        return Ok(Written::Done);
    }
    let errors = operation["error"]["errors"].as_array().into_iter().flatten();
    let causes = errors.map(|it| format!("{}: {}", text_of(it, "code"), text_of(it, "message")));
    Err(GoogleError::OperationFailed {
        operation: text_of(operation, "operationType").to_owned(),
        causes: causes.collect::<Vec<_>>().join("; "),
    })
}

async fn is_done(remote: &Remote<'_>, operation: &str) -> Answer<bool> {
    let url = SERVICE.url(&["projects", remote.identity.project(), "operations", operation]);
    Ok(matches!(progress(&remote.google.get(url).await?)?, Written::Done))
}

/// Deletes a database or a user, given what reading it gave.
async fn delete_member(
    remote: &Remote<'_>,
    live: Answer<Option<Value>>,
    url: Url,
) -> Answer<Written> {
    let deleted = match live {
        Ok(Some(_)) => delete(remote, url).await,
        // It shows only when its operation ends, and until then the instance refuses a deletion.
        Ok(None) if remote.may_be_appearing => match delete(remote, url).await {
            Err(error) if error.code() == Some(400) => Ok(Written::Done),
            Err(GoogleError::OperationFailed { .. }) => Ok(Written::Done),
            answer => answer,
        },
        absent => absent.map(|_| Written::Done),
    };
    unless_instance_is_gone(remote, deleted).await
}

/// Cloud SQL may answer 403 about an instance that is gone. Only the list can tell that from a
/// missing permission.
async fn unless_instance_is_gone(remote: &Remote<'_>, deleted: Answer<Written>) -> Answer<Written> {
    if deleted.as_ref().is_err_and(|error| error.code() == Some(403)) {
        let name = remote.identity.member("instances");
        if let Ok(false) = remote.google.lists(instances_url(remote.identity), name).await {
            return Ok(Written::Done);
        }
    }
    deleted
}
