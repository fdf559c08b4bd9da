//! Resumes a watch from a row's version, where `watch.query` and `watch.deletedQuery` make that possible.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use crisp_api::{Object, ObjectMeta};

use super::catch_up::Lens;
use super::entry::Entry;
use super::history::FIRST_POSITION;
use super::poll::{self, Polled, Tombstone};
use super::watch::Joined;
use super::{Feed, row_version};
use crate::observation::Observation;
use crate::{EncodedObject, Error, Key, Resource, WatchEvent};

/// A replay of more rows than this, and than the collection has, is no better than a list.
const SMALL_REPLAY: usize = 100;

impl Resource {
    /// `None` if the database cannot tell what happened since `version`.
    pub(super) async fn replay(
        &self,
        feed: &Feed,
        lens: &Lens,
        version: &str,
    ) -> Result<Option<Joined>, Error> {
        let plan = &self.plan;
        let is_position = version.parse().is_ok_and(|number: u64| number >= FIRST_POSITION);
        if is_position || !plan.feeds.can_replay(feed) {
            return Ok(None);
        }

        feed.poll().await?;
        let (mut since, mut live, mut mark) = (None, Vec::new(), None);
        let mut joined = feed.join(|state| {
            since = state.history.polled_through(version);
            live = state.objects().values().cloned().collect();
            mark = state.mark();
            Ok(Vec::new())
        })?;
        let Some(since) = since else { return Ok(None) };
        // Rows may share a version, and the client may have got only some of them.
        let Ok(Polled { tombstones, .. }) =
            poll::read(plan, feed, Some(&row_version::just_before(&since))).await
        else {
            return Ok(None);
        };

        let rows =
            live.iter().chain(tombstones.iter().filter_map(|tombstone| tombstone.row.as_ref()));
        let highest = row_version::highest(rows.filter_map(|row| row.own_version()));
        // A tombstone that is only a name shows that versions have gone on, but not how far.
        let is_past = match highest.map(|highest| row_version::compare(version, highest)) {
            Some(None) => false,
            Some(Some(Ordering::Less | Ordering::Equal)) => true,
            _ => tombstones.iter().any(|tombstone| tombstone.row.is_none()),
        };
        if !is_past {
            return Ok(None);
        }
        let mut keys: HashSet<&Key> = live.iter().map(|row| row.key()).collect();
        let gone: Vec<_> =
            tombstones.iter().rev().filter(|tombstone| keys.insert(&tombstone.key)).collect();
        let changed: Vec<_> = live
            .iter()
            .filter(|row| !row.own_version().is_some_and(|own| row_version::is_newer(&since, own)))
            .collect();
        if gone.len() + changed.len() > live.len().max(SMALL_REPLAY) {
            return Ok(None);
        }
        // The tombstones were read after the rows, and must not run ahead of what happened in between.
        let buried = gone.iter().filter_map(|tombstone| tombstone.row.as_ref()?.own_version());
        let newest = row_version::highest(mark.as_deref().into_iter().chain(buried));
        let mut later = Vec::new();
        if newest != mark.as_deref() {
            feed.poll().await?;
            later = joined.take_arrived(lens)?;
        }
        let deletions =
            gone.into_iter().filter_map(|tombstone| self.deletion(lens, tombstone, version));
        let modifications = changed.into_iter().filter_map(|row| modification(lens, row));
        joined.events =
            self.in_resumable_order(deletions.chain(modifications).chain(later).collect());
        plan.report(Observation::DatabaseReplay);
        Ok(Some(joined))
    }

    fn deletion(&self, lens: &Lens, tombstone: &Tombstone, version: &str) -> Option<WatchEvent> {
        let Key { namespace, name } =
            Some(tombstone.key.clone()).filter(|key| lens.filter.admits_key(key))?;
        let whole = tombstone.row.as_ref().and_then(|row| row.in_version(lens.version)).cloned();
        Some(WatchEvent::Deleted(whole.unwrap_or_else(|| {
            let metadata = ObjectMeta {
                namespace,
                name,
                resource_version: version.to_owned(),
                ..ObjectMeta::default()
            };
            let (api_version, kind) =
                (self.api_version().to_owned(), self.definition().kind.clone());
            Arc::new(EncodedObject::unstored(&Object {
                api_version,
                kind,
                metadata,
                ..Object::default()
            }))
        })))
    }
}

/// What a changed row was before is not known, so one that the selectors refuse now may have to go.
fn modification(lens: &Lens, row: &Arc<Entry>) -> Option<WatchEvent> {
    let object =
        row.in_version(lens.version).filter(|object| lens.filter.admits_key(object.key()))?.clone();
    Some(if lens.filter.admits(&object) {
        WatchEvent::Modified(object)
    } else {
        WatchEvent::Deleted(object)
    })
}
