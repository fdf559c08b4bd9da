//! What the marks mean, and the narrowest binding that mends each `no`.

use std::collections::BTreeSet;

use crisp_projection::Scope;

use super::Row;
use crate::grants::{DEFAULT_PREFIX, Served, Tier};
use crate::output::Output;
use crate::scopes::{self, CLUSTER_SUFFIX};

/// What the roles of `kubectl crisp rbac` hold, which may be more than was asked about.
#[derive(Default)]
pub(super) struct Roles {
    pub(super) kinds: Vec<Served>,
    pub(super) has_unknown_kinds: bool,
}

impl Roles {
    fn may_hold_namespaced(&self, group: &str, tier: Tier) -> bool {
        self.has_unknown_kinds || scopes::role_holds(&self.kinds, group, tier, Scope::Namespaced)
    }
}

pub(super) fn print(rows: &[Row], roles: &Roles, output: &mut Output) {
    output.note(
        "yes: served and allowed   no: served, not allowed   \
         yes!: allowed, not served   -: neither",
    );
    let mut missing = BTreeSet::new();
    for row in rows {
        for cell in row.verbs.iter().filter(|cell| cell.served && !cell.allowed) {
            missing.insert((row.group.as_str(), row.scope == Scope::Cluster, Tier::of(cell.verb)));
        }
    }
    if !missing.is_empty() {
        output.note("To turn each no into yes, apply the roles of `kubectl crisp rbac` and bind:");
    }
    let mut mixed = BTreeSet::new();
    for (group, is_cluster_scoped, tier) in missing {
        let mut prefix = DEFAULT_PREFIX.to_owned();
        if is_cluster_scoped && roles.may_hold_namespaced(group, tier) {
            prefix.push_str(CLUSTER_SUFFIX);
            mixed.insert(group);
        }
        let binding = if is_cluster_scoped { "ClusterRoleBinding" } else { "RoleBinding" };
        output.note(format_args!("  {}, with a {binding}", tier.role_name(&prefix, group)));
    }
    for group in mixed {
        scopes::advise(&roles.kinds, group, DEFAULT_PREFIX, output);
    }
}
