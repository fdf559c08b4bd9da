//! Decides between projections that want the same names.

use std::collections::BTreeMap;

use crisp_projection::{Claim, Refusal, name_conflicts};

use super::{Loaded, Seniority};

pub(super) struct Entrant<'a> {
    pub(super) name: &'a str,
    pub(super) seniority: Seniority,
    pub(super) attempt: Result<Loaded, Vec<Refusal>>,
    /// Its attempt is not to be served yet.
    pub(super) is_waiting: bool,
    /// What it served before can stay if its attempt is refused.
    pub(super) may_fall_back: bool,
}

/// What each name serves. An attempt that loses one of its resource's names becomes a refusal.
pub(super) fn settle(
    entrants: &mut [Entrant],
    previous: &BTreeMap<String, Loaded>,
) -> BTreeMap<String, Loaded> {
    wait_for_seniors(entrants, previous);
    let mut fallbacks: Vec<Option<&Loaded>> = (entrants.iter())
        .map(|it| previous.get(it.name).filter(|_| it.may_fall_back || it.is_waiting))
        .collect();
    loop {
        let candidates: Vec<(usize, &Loaded)> = (entrants.iter().enumerate())
            .filter_map(|(index, it)| Some((index, it.ready().or(fallbacks[index])?)))
            .collect();
        // One at a time, and those with a fallback first, since it may take back names that another has won.
        let loser = losers(entrants, &candidates, previous)
            .into_iter()
            .min_by_key(|(index, _)| fallbacks[*index].is_none());
        let Some((index, refusals)) = loser else {
            return candidates
                .into_iter()
                .map(|(index, loaded)| (entrants[index].name.to_owned(), loaded.clone()))
                .collect();
        };
        if entrants[index].ready().is_some() {
            entrants[index].attempt = Err(refusals);
        } else {
            fallbacks[index] = None;
        }
    }
}

impl Entrant<'_> {
    fn ready(&self) -> Option<&Loaded> {
        self.attempt.as_ref().ok().filter(|_| !self.is_waiting)
    }
}

/// Holds back whatever would lose to a projection that is still loading. Otherwise the quicker
/// database would win, and replicas would disagree.
fn wait_for_seniors(entrants: &mut [Entrant], previous: &BTreeMap<String, Loaded>) {
    if !entrants.iter().any(|it| it.is_waiting) {
        return;
    }
    let losers_among = |counts: fn(&Entrant) -> bool| -> Vec<usize> {
        let candidates: Vec<_> = (entrants.iter().enumerate().filter(|(_, it)| counts(it)))
            .filter_map(|(index, it)| Some((index, it.attempt.as_ref().ok()?)))
            .collect();
        losers(entrants, &candidates, previous).into_iter().map(|(index, _)| index).collect()
    };
    let (later, anyway) = (losers_among(|_| true), losers_among(|it| !it.is_waiting));
    for index in later.into_iter().filter(|index| !anyway.contains(index)) {
        entrants[index].is_waiting = true;
    }
}

/// A candidate is a place in `entrants`, and what that one would serve.
fn losers(
    entrants: &[Entrant],
    candidates: &[(usize, &Loaded)],
    previous: &BTreeMap<String, Loaded>,
) -> Vec<(usize, Vec<Refusal>)> {
    let claims = candidates.iter().map(|(index, loaded)| {
        let (Entrant { name, seniority, .. }, resource) =
            (&entrants[*index], &loaded.plan.spec.resource);
        let serving = previous.get(*name).map(|old| &old.plan.spec.resource);
        Claim {
            projection: name,
            resource,
            serving: serving.or(seniority.served_elsewhere.then_some(resource)),
            created: seniority.created,
        }
    });
    let conflicts = name_conflicts(&claims.collect::<Vec<_>>());
    let indexes = candidates.iter().map(|(index, _)| *index);
    indexes.zip(conflicts).filter(|(_, refusals)| !refusals.is_empty()).collect()
}
