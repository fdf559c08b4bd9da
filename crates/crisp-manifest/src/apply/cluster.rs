//! Requests to the API server.

use std::time::Duration;

use crisp_kubeconfig::{Connection, Environment, describe};
use http::{HeaderMap, Method, Request, header};
use kube::Client;
use serde::Deserialize;
use serde_json::Value;

use crate::exit::Fatal;
use crate::host::Host;
use crate::identity::ObjectId;

/// The API server gives up on a request after a minute too.
pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(65);
pub(super) const FIELD_MANAGER: &str = "crisp";
pub(super) const REQUESTS_AT_ONCE: usize = 16;

pub(super) struct Cluster {
    client: Client,
    /// `host:port`.
    pub(super) address: String,
    /// That of the kubeconfig's context.
    pub(super) namespace: String,
}

pub(super) struct Answer {
    pub(super) is_new: bool,
    pub(super) object: Value,
    pub(super) warnings: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct WriteOptions {
    pub(super) dry_run: bool,
    pub(super) force: bool,
}

/// A `Status`, or the lack of any answer, whose code is 0.
#[derive(Clone, Debug, Default, Deserialize, thiserror::Error)]
#[serde(default)]
#[error("{message}")]
pub(super) struct Refusal {
    pub(super) code: u16,
    pub(super) message: String,
    details: Details,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Details {
    causes: Vec<Cause>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Cause {
    reason: String,
    field: String,
}

impl Refusal {
    pub(super) fn is_not_found(&self) -> bool {
        self.code == 404
    }

    pub(super) fn is_forbidden(&self) -> bool {
        self.code == 403
    }

    /// Whether the same request may well succeed in a moment.
    pub(super) fn is_passing(&self) -> bool {
        match self.code {
            0 | 429 | 502..=504 => true,
            // The object changed between a read and the write that rested on it.
            409 => self.message.contains("the object has been modified"),
            500 => {
                ["failed calling webhook", "etcdserver:"].iter().any(|it| self.message.contains(it))
            }
            // A new namespace's ServiceAccount, and a new quota's status, come from controllers.
            403 => ["error looking up service account", "status unknown for quota"]
                .iter()
                .any(|it| self.message.contains(it)),
            _ => false,
        }
    }

    /// Whether it says that the object does not exist, as admission does of what a pod names.
    pub(super) fn misses(&self, id: &ObjectId) -> bool {
        let message = self.message.to_lowercase();
        let is_in_name = |it: char| it.is_alphanumeric() || "-.".contains(it);
        let mut words = message.split(|it| !is_in_name(it));
        self.is_forbidden()
            && message.contains(" found")
            && message.contains(&id.group_kind.kind.to_lowercase())
            && words.any(|word| word == id.name)
    }

    /// The fields that another manager owns, as in `.spec.ports[port=80].name`.
    pub(super) fn conflicts(&self) -> impl Iterator<Item = &str> {
        let causes = self.details.causes.iter();
        causes.filter(|cause| cause.reason == "FieldManagerConflict").map(|cause| &*cause.field)
    }

    fn unanswered(message: String) -> Self {
        Self { message, ..Self::default() }
    }

    fn of_answer(code: u16, body: &[u8]) -> Self {
        let status: Self = serde_json::from_slice(body).unwrap_or_default();
        let message = match code {
            401 => {
                "the API server does not accept the kubeconfig's credentials; log in again".into()
            }
            _ if status.message.is_empty() => format!("the API server answered {code}"),
            _ => status.message,
        };
        Self { code, message, ..status }
    }
}

impl Cluster {
    /// Nothing is contacted yet.
    pub(super) async fn connect(connection: &Connection, host: &Host<'_>) -> Result<Self, Fatal> {
        let environment =
            Environment::new(&host.directory, |name| host.variable(name).map(Into::into));
        let mut config = connection.config_in(&environment).await?;
        // The rollout retries by itself, and says so.
        config.default_retry = false;
        let authority =
            config.cluster_url.authority().and_then(|it| it.as_str().rsplit('@').next());
        let address = authority.unwrap_or_default().to_owned();
        let namespace = config.default_namespace.clone();
        let client = crisp_kubeconfig::client(config)?;
        Ok(Self { client, address, namespace })
    }

    /// For a request that was given up.
    pub(super) fn silence(&self, waited: Duration) -> Refusal {
        let address = &self.address;
        Refusal::unanswered(format!("the API server at {address} did not answer within {waited:?}"))
    }

    /// `None` if there is no such thing.
    pub(super) async fn get(&self, path: &str) -> Result<Option<Value>, Refusal> {
        match self.send(path, None).await {
            Err(refusal) if refusal.is_not_found() => Ok(None),
            answer => answer.map(|answer| Some(answer.object)),
        }
    }

    /// `None` too if the user may not read it.
    pub(super) async fn get_if_allowed(&self, path: &str) -> Result<Option<Value>, Refusal> {
        self.get(path).await.or_else(|it| if it.is_forbidden() { Ok(None) } else { Err(it) })
    }

    /// Server-side apply, which may safely be sent twice.
    pub(super) async fn apply(
        &self,
        path: &str,
        object: &Value,
        options: WriteOptions,
    ) -> Result<Answer, Refusal> {
        let WriteOptions { dry_run, force } = options;
        let dry_run = if dry_run { "&dryRun=All" } else { "" };
        let query =
            format!("fieldManager={FIELD_MANAGER}&fieldValidation=Strict&force={force}{dry_run}");
        self.send(&format!("{path}?{query}"), Some(("application/apply-patch+yaml", object))).await
    }

    pub(super) async fn merge(&self, path: &str, patch: &Value) -> Result<Answer, Refusal> {
        let path = format!("{path}?fieldManager={FIELD_MANAGER}");
        self.send(&path, Some(("application/merge-patch+json", patch))).await
    }

    /// A GET, unless there is a patch with its media type.
    async fn send(&self, path: &str, patch: Option<(&str, &Value)>) -> Result<Answer, Refusal> {
        let failure = |what: String| {
            Refusal::unanswered(format!("the API server at {} {what}", self.address))
        };
        let (head, body) = match patch {
            Some((media_type, patch)) => {
                let head = Request::builder().method(Method::PATCH);
                (head.header(header::CONTENT_TYPE, media_type), yaml_safe_json(patch))
            }
            None => (Request::builder(), Vec::new()),
        };
        let request = head
            .uri(path)
            .header(header::ACCEPT, "application/json")
            .header(header::USER_AGENT, concat!("crisp/", env!("CARGO_PKG_VERSION")))
            .body(body.into())
            .map_err(|cause| failure(format!("cannot be asked: {cause}")))?;
        let exchange = async {
            let (head, body) = self.client.send(request).await?.into_parts();
            Ok::<_, kube::Error>((head, body.collect_bytes().await?))
        };
        let (head, body) = tokio::time::timeout(REQUEST_TIMEOUT, exchange)
            .await
            .map_err(|_| self.silence(REQUEST_TIMEOUT))?
            .map_err(|cause| failure(format!("cannot be reached: {}", describe(&cause))))?;
        if !head.status.is_success() {
            return Err(Refusal::of_answer(head.status.as_u16(), &body));
        }
        let parsed = crisp_api::document::read_json(&body);
        let object =
            parsed.map_err(|_| failure("gave an answer that is not JSON".to_owned()))?.value;
        Ok(Answer { is_new: head.status == 201, object, warnings: warnings(&head.headers) })
    }
}

/// The server reads the body as YAML, which refuses some characters that JSON leaves bare, and
/// takes others for line breaks.
fn yaml_safe_json(object: &Value) -> Vec<u8> {
    let mut text = String::new();
    for character in object.to_string().chars() {
        match character {
            '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                text += &format!("\\u{:04x}", u32::from(character));
            }
            _ => text.push(character),
        }
    }
    text.into_bytes()
}

/// Each is `299 - "text"`.
fn warnings(headers: &HeaderMap) -> Vec<String> {
    let each = headers.get_all(header::WARNING).iter().filter_map(|value| {
        let value = String::from_utf8_lossy(value.as_bytes());
        serde_json::from_str(value.splitn(3, ' ').nth(2)?).ok()
    });
    each.collect()
}
