//! Helm's hooks, which `helm template` prints among the objects to install.

use crisp_api::printable;

use crate::host::Host;
use crate::manifest::Manifest;

const NOT_FOR_INSTALLING: [&str; 7] = [
    "pre-delete",
    "post-delete",
    "pre-rollback",
    "post-rollback",
    "test",
    "test-success",
    "test-failure",
];

/// Drops, with a note, what Helm itself would run only to test, roll back or uninstall.
pub(super) fn leave_out(objects: &mut Vec<Manifest>, host: &mut Host) {
    let is_idle = |event: &str| NOT_FOR_INSTALLING.contains(&event.trim().to_lowercase().as_str());
    objects.retain(|object| {
        let Some(events) = object.helm_hook().filter(|it| it.split(',').all(is_idle)) else {
            return true;
        };
        let (place, id) = (object.origin().start(), object.id());
        let note = format!("{place}: note: {id} is left out, since it is a Helm hook for {events}");
        host.tell(|out| writeln!(out, "{}", printable(&note)));
        false
    });
}
