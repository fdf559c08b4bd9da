//! Refusals under `spec.watch`.

use super::{Refusals, is_identifier};
use crate::{Capabilities, ProjectionSpec};

pub(super) fn check(spec: &ProjectionSpec, capabilities: &Capabilities, found: &mut Refusals) {
    let watch = &spec.watch;
    if watch.query.is_some() {
        if spec.served_versions().iter().any(|version| version.mapping.resource_version.is_none()) {
            let message = "needs mapping.resourceVersion, the column that :since is compared with";
            found.add("spec.watch.query", message);
        }
        if watch.full_resync_interval().is_none() && watch.deleted_query.is_none() {
            let message = "with no full resync, deletions would never be seen; \
                           set an interval, or add watch.deletedQuery";
            found.add("spec.watch.fullResyncInterval", message);
        }
    } else if watch.deleted_query.is_some() {
        found.add("spec.watch.deletedQuery", "needs watch.query");
    }

    let Some(notify) = &watch.notify else { return };
    found
        .require_support("spec.watch.notify", &spec.data_source.driver, capabilities, |d| d.notify);
    if watch.disabled {
        found.add("spec.watch.notify", "has no effect while watch.disabled is true; remove one");
    }
    let channel = &notify.channel;
    if channel.len() > 63 || !is_identifier(channel) {
        let rule = "must be at most 63 letters, digits and underscores, with no leading digit";
        found.add("spec.watch.notify.channel", format!("invalid value {channel:?}: {rule}"));
    }
}
