//! `spec.watch`: how changes are found.

use std::time::Duration;

use crisp_api::duration::GoDuration;
use serde::Deserialize;

use super::{positive, unless_off};
use crate::Query;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Watch {
    pub disabled: bool,
    pub poll_interval: Option<GoDuration>,
    pub follower_poll_interval: Option<GoDuration>,
    pub query: Option<Query>,
    pub deleted_query: Option<Query>,
    pub full_resync_interval: Option<GoDuration>,
    pub bookmark_interval: Option<GoDuration>,
    pub history_size: Option<i32>,
    pub notify: Option<Notify>,
    pub max_objects: Option<i32>,
    pub retention: Option<GoDuration>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notify {
    pub channel: String,
}

impl Watch {
    pub fn poll_interval(&self) -> Duration {
        self.poll_interval.and_then(GoDuration::positive).unwrap_or(Duration::from_secs(5))
    }

    /// For a replica without the lease; never shorter than [`Self::poll_interval`].
    pub fn follower_poll_interval(&self) -> Duration {
        let interval = unless_off(self.follower_poll_interval, Duration::from_mins(1));
        interval.unwrap_or_default().max(self.poll_interval())
    }

    /// `None` if incremental polls are never followed by a full one.
    pub fn full_resync_interval(&self) -> Option<Duration> {
        unless_off(self.full_resync_interval, Duration::from_mins(1))
    }

    /// `None` if no periodic bookmarks are sent.
    pub fn bookmark_interval(&self) -> Option<Duration> {
        unless_off(self.bookmark_interval, Duration::from_mins(1))
    }

    /// A table with more rows offers no watch.
    pub fn max_objects(&self) -> usize {
        positive(self.max_objects).unwrap_or(100_000)
    }

    /// How long the journal keeps an entry.
    pub fn retention(&self) -> Duration {
        self.retention.and_then(GoDuration::positive).unwrap_or(Duration::from_hours(1))
    }

    pub fn history_size(&self) -> usize {
        self.history_size.map_or(1000, |size| usize::try_from(size).unwrap_or(0))
    }
}
