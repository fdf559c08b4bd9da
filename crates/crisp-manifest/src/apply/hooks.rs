//! Helm's hooks, which `helm template` prints among the objects to install.

use crisp_api::printable;

use crate::host::Host;
use crate::manifest::Manifest;

/// Drops, with a note, what Helm itself would run only to test, roll back or uninstall.
pub(super) fn leave_out(objects: &mut Vec<Manifest>, host: &mut Host) {
    objects.retain(|object| {
        let Some(events) = object.idle_helm_hook() else {
            return true;
        };
        let (place, id) = (object.origin().start(), object.id());
        let note = format!("{place}: note: {id} is left out, since it is a Helm hook for {events}");
        host.tell(|out| writeln!(out, "{}", printable(&note)));
        false
    });
}
