//! Feeds the cache with one kind's objects.

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use kube::api::{DynamicObject, PartialObjectMeta};
use kube::runtime::watcher::{self, Event};
use tokio::sync::oneshot;

use super::Manager;
use super::cache::{Key, SECRET};
use crate::cluster::{RequestError, api};
use crate::model::Names;

/// Small, since a page is held as JSON trees while the cache keeps little of it.
const PAGE_SIZE: u32 = 200;
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LAST_RETRY: Duration = Duration::from_secs(8);

type Events = BoxStream<'static, watcher::Result<Event<DynamicObject>>>;

/// Watches for as long as the manager lives. The answer comes once the kind has been listed, or
/// is known not to be installed.
pub(super) fn start(
    manager: &Arc<Manager>,
    names: &'static Names,
    namespace: Option<&str>,
    name: Option<&str>,
) -> oneshot::Receiver<()> {
    let mut config = watcher::Config::default().page_size(PAGE_SIZE);
    config.field_selector = name.map(|name| format!("metadata.name={name}"));
    let (client, resource) = (&manager.client, names.resource());
    let events = if *names == SECRET {
        // Secrets can be large, and are read only when they are needed.
        let api = api::<PartialObjectMeta<DynamicObject>>(client, &resource, namespace);
        watcher::watcher(api, config).map_ok(widen).boxed()
    } else {
        watcher::watcher(api(client, &resource, namespace), config).boxed()
    };
    let (listed, answer) = oneshot::channel();
    tokio::spawn(follow(Arc::downgrade(manager), names, events, listed));
    answer
}

fn widen(event: Event<PartialObjectMeta<DynamicObject>>) -> Event<DynamicObject> {
    let object = |partial: PartialObjectMeta<DynamicObject>| DynamicObject {
        types: None,
        metadata: partial.metadata,
        data: serde_json::Value::Null,
    };
    match event {
        Event::Apply(partial) => Event::Apply(object(partial)),
        Event::Delete(partial) => Event::Delete(object(partial)),
        Event::InitApply(partial) => Event::InitApply(object(partial)),
        Event::Init => Event::Init,
        Event::InitDone => Event::InitDone,
    }
}

async fn follow(
    manager: Weak<Manager>,
    names: &'static Names,
    mut events: Events,
    listed: oneshot::Sender<()>,
) {
    let (mut listed, mut seen) = (Some(listed), HashSet::new());
    let (mut delay, mut last_failure) = (FIRST_RETRY, None);
    while let Some(event) = events.next().await {
        let Some(manager) = manager.upgrade() else { return };
        match event {
            Ok(Event::Init) => seen.clear(),
            Ok(Event::InitApply(object)) => {
                seen.insert(Key::of(names, &object));
                manager.cache.lock().apply(names, &object);
            }
            Ok(Event::InitDone) => {
                manager.cache.lock().keep_only(names, &std::mem::take(&mut seen));
                listed.take();
            }
            Ok(Event::Apply(object)) => {
                (delay, last_failure) = (FIRST_RETRY, None);
                manager.cache.lock().apply(names, &object);
            }
            Ok(Event::Delete(object)) => manager.cache.lock().remove(&Key::of(names, &object)),
            Err(error) => {
                let Some(failure) = RequestError::of_watch(error) else { continue };
                if last_failure.as_ref() != Some(&failure) {
                    report(names, &failure);
                }
                listed.take_if(|_| failure.code == Some(404));
                last_failure = Some(failure);
                tokio::time::sleep(delay).await;
                delay = LAST_RETRY.min(delay * 2);
            }
        }
    }
}

fn report(names: &Names, failure: &RequestError) {
    let Names { kind, plural, .. } = names;
    match failure.code {
        Some(404) => tracing::warn!("the cluster has no CRD for {kind}; waiting for one"),
        _ => tracing::warn!("cannot watch {plural}: {failure}"),
    }
}
