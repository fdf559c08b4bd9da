//! A live copy of one kind of the cluster's objects.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::pin::pin;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{self, Event};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::sync::watch;

use crate::RequestError;

/// A namespace, empty for a cluster-scoped object, and a name.
pub(crate) type ObjectKey = (String, String);
pub(crate) type Objects<K> = BTreeMap<ObjectKey, Arc<K>>;

/// What an [`Informer`] knows.
pub(crate) struct Known<K> {
    /// `None` until the first list has arrived. After a failure, the last that was seen.
    pub(crate) objects: Option<Objects<K>>,
    /// Why changes are not seen for now.
    pub(crate) failure: Option<RequestError>,
}

/// Follows the objects for as long as it or a clone of it lives.
pub(crate) type Informer<K> = watch::Receiver<Known<K>>;

/// Starts to follow what `config` selects. `what` names it in the log, in the plural.
pub(crate) fn inform<K>(api: Api<K>, config: watcher::Config, what: &str) -> Informer<K>
where
    K: Resource + Clone + Debug + DeserializeOwned + Send + Sync + 'static,
{
    let (sender, informer) = watch::channel(Known { objects: None, failure: None });
    let what = what.to_owned();
    tokio::spawn(async move {
        tokio::select! {
            () = sender.closed() => {}
            () = follow(api, config, &what, &sender) => {}
        }
    });
    informer
}

/// Waits until one of them changes, which with none is never. It is cancel-safe.
pub(crate) fn any_changed<'a, T: Send + Sync + 'a>(
    receivers: impl IntoIterator<Item = &'a mut watch::Receiver<T>>,
) -> BoxFuture<'a, ()> {
    let mut changes: FuturesUnordered<_> =
        receivers.into_iter().map(watch::Receiver::changed).collect();
    Box::pin(async move {
        while let Some(change) = changes.next().await {
            if change.is_ok() {
                return;
            }
        }
        std::future::pending().await
    })
}

/// Lists and then watches, since a watch that starts with the current state fails on etcd 3.4.
async fn follow<K>(
    api: Api<K>,
    config: watcher::Config,
    what: &str,
    known: &watch::Sender<Known<K>>,
) where
    K: Resource + Clone + Debug + DeserializeOwned + Send + Sync + 'static,
{
    let mut events = pin!(watcher::watcher(api, config).default_backoff());
    let mut listed = BTreeMap::new();
    let change = |edit: &mut dyn FnMut(&mut Objects<K>)| {
        known.send_modify(|known| {
            edit(known.objects.get_or_insert_default());
            known.failure = None;
        });
    };
    while let Some(event) = events.next().await {
        match event {
            Ok(Event::Init) => listed.clear(),
            Ok(Event::InitApply(object)) => drop(listed.insert(key(&object), slim(object))),
            Ok(Event::InitDone) => change(&mut |objects| *objects = std::mem::take(&mut listed)),
            Ok(Event::Apply(object)) => {
                let (key, object) = (key(&object), slim(object));
                change(&mut |objects| drop(objects.insert(key.clone(), Arc::clone(&object))));
            }
            Ok(Event::Delete(object)) => change(&mut |objects| drop(objects.remove(&key(&object)))),
            Err(error) => {
                let Some(cause) = failure(error) else { continue };
                if known.borrow().failure.as_ref() != Some(&cause) {
                    tracing::warn!(%cause, "changes to {what} are not seen for now");
                    known.send_modify(|known| known.failure = Some(cause));
                }
            }
        }
    }
}

fn key(object: &impl Resource) -> ObjectKey {
    (object.namespace().unwrap_or_default(), object.name_any())
}

fn slim<K: Resource>(mut object: K) -> Arc<K> {
    object.meta_mut().managed_fields = None;
    Arc::new(object)
}

/// `None` for a watch that has merely grown too old, and is followed by a new list.
fn failure(error: watcher::Error) -> Option<RequestError> {
    match error {
        watcher::Error::WatchError(status) if status.code == 410 => None,
        watcher::Error::WatchError(status) => Some(kube::Error::Api(status).into()),
        watcher::Error::InitialListFailed(cause)
        | watcher::Error::WatchStartFailed(cause)
        | watcher::Error::WatchFailed(cause) => Some(cause.into()),
        watcher::Error::NoResourceVersion => None,
    }
}
