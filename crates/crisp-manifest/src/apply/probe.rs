//! One look at something that is awaited.

use std::time::Instant;

use serde_json::Value;

use super::cluster::{Cluster, Refusal};
use super::discovery::{self, object_path};
use super::payload::Secrets;
use super::projection::ProjectionVigil;
use super::vigil::{Verdict, Vigil};
use crate::expansion::SecretRef;
use crate::fields::{items, keys, text};
use crate::identity::{GroupKind, ObjectId};

const GONE: &str = "failed: it was deleted before it was seen ready. If it is a Job, \
    raise ttlSecondsAfterFinished.";

pub(super) enum Probe<'a> {
    Object { path: String, vigil: Vigil },
    Projection { path: String, vigil: ProjectionVigil },
    Secret(&'a ObjectId, &'a SecretRef),
    Kind(&'a GroupKind, &'a str),
}

impl Probe<'_> {
    pub(super) async fn look(&mut self, cluster: &Cluster, secrets: &Secrets) -> Verdict {
        self.try_look(cluster, secrets).await.unwrap_or_else(|refusal| match refusal.code {
            400..500 if !refusal.is_passing() => {
                Verdict::Failed(format!("cannot be awaited: {refusal}"))
            }
            _ => Verdict::Pending(format!("an answer ({refusal})")),
        })
    }

    async fn try_look(&mut self, cluster: &Cluster, secrets: &Secrets) -> Result<Verdict, Refusal> {
        let gone = || Verdict::Failed(GONE.to_owned());
        Ok(match self {
            Self::Object { path, vigil } => cluster.get(path).await?.map_or_else(gone, |object| {
                secrets.redact_status(vigil.judge(&object, Instant::now()), &object)
            }),
            Self::Projection { path, vigil } => match cluster.get(path).await? {
                Some(object) => {
                    let unserved = unserved_version(&object, cluster).await?;
                    secrets.redact_status(vigil.judge(&object, unserved, Instant::now()), &object)
                }
                None => gone(),
            },
            Self::Secret(id, wanted) => {
                secret(cluster.get(&object_path(id, "v1", "secrets")).await?, wanted)
            }
            Self::Kind(kind, version) => served(kind, version, cluster).await?,
        })
    }
}

async fn served(kind: &GroupKind, version: &str, cluster: &Cluster) -> Result<Verdict, Refusal> {
    let resources = discovery::resources(&kind.group, version, cluster).await?;
    Ok(match resources.iter().any(|resource| resource.kind == kind.kind) {
        true => Verdict::Ready,
        false => Verdict::Pending(unserved(kind, version)),
    })
}

pub(super) fn unserved(kind: &GroupKind, version: &str) -> String {
    format!("the cluster to serve {kind} {version}")
}

async fn unserved_version(object: &Value, cluster: &Cluster) -> Result<Option<String>, Refusal> {
    let resource = &object["spec"]["resource"];
    let kind = GroupKind::new(text(&resource["group"]), text(&resource["kind"]));
    let further = items(&resource["versions"]).iter().filter(|version| version["served"] != false);
    for version in [&resource["version"]].into_iter().chain(further.map(|version| &version["name"]))
    {
        match served(&kind, text(version), cluster).await {
            Ok(Verdict::Ready) => {}
            // While the aggregator cannot route it, the projection's status says why.
            Ok(_) | Err(Refusal { code: 503, .. }) => {
                return Ok(Some(unserved(&kind, text(version))));
            }
            Err(refusal) => return Err(refusal),
        }
    }
    Ok(None)
}

/// A Secret that nothing in the input brings about will not come by waiting. A mirrored one may.
fn secret(found: Option<Value>, wanted: &SecretRef) -> Verdict {
    let lack = match &found {
        None => Some("does not exist".to_owned()),
        Some(secret) if secret["type"] != wanted.secret_type => {
            Some(format!("has the type {}, not {}", text(&secret["type"]), wanted.secret_type))
        }
        Some(secret) => {
            wanted.keys.iter().find(|key| secret["data"].get(key).is_none()).map(|key| {
                format!(
                    "has no key {key:?} (has: {})",
                    keys(&secret["data"]).collect::<Vec<_>>().join(", ")
                )
            })
        }
    };
    match lack {
        None => Verdict::Ready,
        Some(lack) if wanted.has_requirements || wanted.reflect => {
            Verdict::Pending(format!("the Secret, which {lack}"))
        }
        Some(lack) => Verdict::Failed(format!(
            "failed: the Secret {lack}. Provide it, or name what creates it in requires."
        )),
    }
}
