//! Groups with both namespaced and cluster-scoped kinds.
//!
//! A RoleBinding does not reach a cluster-scoped kind, and a ClusterRoleBinding of the same role
//! opens its namespaced kinds in every namespace. So the former need roles of their own.

use std::collections::BTreeSet;

use crisp_projection::Scope;

use crate::grants::{Served, Tier};
use crate::output::Output;

/// Ends the prefix of roles that hold a group's cluster-scoped kinds alone.
pub(crate) const CLUSTER_SUFFIX: &str = "-cluster";

/// Whether the group's role of this tier has a rule for a kind of this scope.
pub(crate) fn role_holds(served: &[Served], group: &str, tier: Tier, scope: Scope) -> bool {
    let of_scope = served.iter().filter(|it| it.group == group && it.scope == scope);
    of_scope.flat_map(|it| &it.verbs).any(|verb| Tier::of(*verb) == tier)
}

/// Says what not to bind cluster-wide, and how to get roles that may be.
pub(crate) fn advise(served: &[Served], group: &str, prefix: &str, output: &mut Output) {
    let kinds = served.iter().filter(|it| it.group == group && it.scope == Scope::Cluster);
    let names = BTreeSet::from_iter(kinds.map(|it| it.projection.as_str()));
    output.note(format_args!(
        "A ClusterRoleBinding of a role {prefix}:{group}:* grants its namespaced kinds in every \
         namespace. For roles of the cluster-scoped kinds alone:"
    ));
    output.note(format_args!(
        "  kubectl crisp rbac --name-prefix {prefix}{CLUSTER_SUFFIX} {}",
        Vec::from_iter(names).join(" ")
    ));
}
