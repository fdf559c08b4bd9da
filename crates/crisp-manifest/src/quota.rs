//! The checks `quota` and `usage`. Every sum is a lower bound, so an error is certain.

mod amount;
mod built_in;
mod ledger;
mod usage;

use std::collections::HashMap;

use rayon::prelude::*;

pub(crate) use self::amount::Amount;
use self::built_in::Neighbours;
use self::ledger::{Demand, Ledger, Unknown};
pub(crate) use self::usage::Usage;
use crate::fields::items;
use crate::finding::{Check, Finding};
use crate::manifest::Manifest;
use crate::set::Set;

pub(crate) fn check(set: &Set) -> Vec<Finding> {
    let quotas: Vec<_> = set.of_kind("", "ResourceQuota").filter(|it| !is_scoped(it)).collect();
    let mut ledgers: HashMap<&str, Ledger> =
        quotas.iter().map(|quota| (quota.id().namespace.as_str(), Ledger::default())).collect();
    let neighbours = (!quotas.is_empty()).then(|| Neighbours::of(set));
    let assessed = set.objects().par_iter().filter_map(|object| {
        let is_limited = ledgers.contains_key(object.id().namespace.as_str());
        let own = declared_usage(object, set);
        let finding = own.as_ref().and_then(|own| own.as_ref().err()).map(|cause| {
            let message = format!("usesAtLeast fails, so the object is not counted: {cause}");
            object.warning(Check::Usage, "", message)
        });
        let neighbours = neighbours.as_ref().filter(|_| is_limited);
        let demand = neighbours.map(|neighbours| demand(object, own, neighbours, set));
        (finding.is_some() || demand.is_some()).then_some((finding, demand))
    });

    let mut findings = Vec::new();
    for (finding, demand) in assessed.collect::<Vec<_>>() {
        findings.extend(finding);
        if let Some(demand) = demand {
            ledgers.entry(&demand.id.namespace).or_default().enter(demand);
        }
    }
    let totals: HashMap<_, _> =
        ledgers.into_iter().map(|(namespace, ledger)| (namespace, ledger.close())).collect();
    for quota in quotas {
        let totals = totals.get(quota.id().namespace.as_str());
        findings.extend(totals.into_iter().flat_map(|totals| totals.judge(quota)));
    }
    findings
}

/// Which pods a scope takes in is not worked out.
fn is_scoped(quota: &Manifest) -> bool {
    let spec = &quota.value()["spec"];
    !items(&spec["scopes"]).is_empty()
        || !items(&spec["scopeSelector"]["matchExpressions"]).is_empty()
}

/// `None` if there is no `usesAtLeast`.
fn declared_usage(object: &Manifest, set: &Set) -> Option<Result<Usage, String>> {
    let expression = set.declared.traits.of(object).uses_at_least?;
    Some(expression.of(&set.kinds.defaulted(object)).map_err(|error| error.to_string()))
}

fn demand<'a>(
    object: &'a Manifest,
    declared: Option<Result<Usage, String>>,
    neighbours: &Neighbours,
    set: &Set,
) -> Demand<'a> {
    let id = object.id();
    let mut usage = neighbours.usage(object);
    // A pod and a claim are counted with what they request.
    let is_counted = id.is("", "Pod") || id.is("", "PersistentVolumeClaim");
    if let Some(plural) = set.kinds.plural(&id.group_kind).filter(|_| !is_counted) {
        let key = format!("count/{plural}.{}", id.group_kind.group);
        usage.add(key.trim_end_matches('.'), Amount::ONE);
    }
    let unknown = match declared {
        Some(Ok(declared)) => {
            usage.add_all(&declared);
            None
        }
        Some(Err(_)) => Some(Unknown::Failed),
        None if id.is("apps", "DaemonSet") => Some(Unknown::PerNode),
        None if id.is("batch", "CronJob") => Some(Unknown::Scheduled),
        None => (!set.kinds.is_built_in(&id.group_kind)).then_some(Unknown::Undeclared),
    };
    Demand { id, usage, unknown, is_passing: id.is("batch", "Job") || object.helm_hook().is_some() }
}
