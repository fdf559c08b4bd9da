//! Finds the namespaces that rows are in, where no cluster keeps a list of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use crisp_api::{UserInfo, json};
use crisp_store::{Catalogue, ListRequest, MetaVersion, Resource, Shape};
use futures_util::future::join_all;
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

const ROWS_PER_PROJECTION: usize = 2000;
/// How long a slow database may hold up the list.
const PATIENCE: Duration = Duration::from_secs(3);
const FRESH_FOR: Duration = Duration::from_secs(5);

pub(super) struct Namespaces {
    catalogue: Arc<Catalogue>,
    /// Held while the databases are asked, so that requests which arrive together ask once.
    last: Mutex<Option<Survey>>,
}

struct Survey {
    /// A statement may show each caller other rows.
    caller: Arc<UserInfo>,
    finished: Instant,
    by_projection: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Deserialize)]
struct Item {
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    namespace: String,
}

impl Namespaces {
    pub(super) fn new(catalogue: Arc<Catalogue>) -> Self {
        Self { catalogue, last: Mutex::default() }
    }

    /// `default`, and the namespaces of the first rows of each projection.
    pub(super) async fn list(&self, caller: &Arc<UserInfo>) -> BTreeSet<String> {
        let mut last = self.last.lock().await;
        let previous = last.as_ref().filter(|survey| survey.caller == *caller);
        if previous.is_none_or(|survey| survey.finished.elapsed() > FRESH_FOR) {
            *last = Some(self.survey(caller, previous).await);
        }
        let seen = last.iter().flat_map(|survey| survey.by_projection.values()).flatten();
        seen.cloned().chain(["default".to_owned()]).collect()
    }

    /// A projection that does not answer keeps the namespaces that it last showed.
    async fn survey(&self, caller: &Arc<UserInfo>, previous: Option<&Survey>) -> Survey {
        let served = self.catalogue.served();
        let namespaced =
            served.resources().iter().filter(|resource| resource.definition().is_namespaced());
        let projections: BTreeMap<_, _> =
            namespaced.map(|resource| (resource.projection(), resource)).collect();
        let read = async |(name, resource): (&str, &Resource)| {
            let seen = timeout(PATIENCE, sample(resource, caller)).await.ok().flatten();
            let seen = seen.or_else(|| previous?.by_projection.get(name).cloned());
            (name.to_owned(), seen.unwrap_or_default())
        };
        let reads: Vec<_> = projections.into_iter().map(read).collect();
        let by_projection = join_all(reads).await.into_iter().collect();
        Survey { caller: caller.clone(), finished: Instant::now(), by_projection }
    }
}

async fn sample(resource: &Resource, caller: &Arc<UserInfo>) -> Option<BTreeSet<String>> {
    let request = ListRequest { limit: Some(ROWS_PER_PROJECTION), ..ListRequest::default() };
    let mut list = b"[".to_vec();
    if let Err(error) =
        resource.list(request, caller, Shape::Metadata(MetaVersion::V1), &mut list).await
    {
        tracing::debug!(projection = resource.projection(), %error, "cannot look for namespaces");
        return None;
    }
    json::close(&mut list, b']');
    let items: Vec<Item> = serde_json::from_slice(&list).ok()?;
    Some(items.into_iter().map(|item| item.metadata.namespace).collect())
}
