//! The order of rows' versions, which only incremental polls and resumes from the database need.

use std::cmp::Ordering;
use std::collections::HashMap;

use crisp_api::Time;
use jiff::SignedDuration;

use crate::Key;

/// As integers, else as times, else bytewise if of one length. Otherwise neither is the newer.
pub(super) fn compare(left: &str, right: &str) -> Option<Ordering> {
    if let (Ok(left), Ok(right)) = (left.parse::<i64>(), right.parse::<i64>()) {
        return Some(left.cmp(&right));
    }
    let times = Time::parse(left).zip(Time::parse(right));
    times
        .map(|(left, right)| left.cmp(&right))
        .or((left.len() == right.len()).then(|| left.cmp(right)))
}

pub(super) fn is_newer(version: &str, than: &str) -> bool {
    compare(version, than) == Some(Ordering::Greater)
}

pub(super) fn highest<'a>(versions: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    versions
        .into_iter()
        .reduce(|highest, version| if is_newer(version, highest) { version } else { highest })
}

/// A total order that agrees with [`compare`] among versions of one form.
fn sort_key(version: &str) -> (Option<i64>, Option<Time>, String) {
    (version.parse().ok(), Time::parse(version), version.to_owned())
}

/// Sorts by version, so that a client that resumes from its last event has missed nothing older. The items of one
/// row keep their order, whatever their versions.
pub(super) fn in_order<T>(
    items: Vec<T>,
    describe: impl Fn(&T) -> (Option<&Key>, Option<&str>),
) -> Vec<T> {
    if items.len() < 2 {
        return items;
    }
    let mut highest_of_row = HashMap::new();
    let rank = |(key, version): (_, Option<&str>)| {
        let highest: &mut Option<_> = highest_of_row.entry(key).or_default();
        *highest = highest.take().max(version.map(sort_key));
        highest.clone()
    };
    let ranks: Vec<_> = items.iter().map(describe).map(rank).collect();
    let mut ranked: Vec<_> = ranks.into_iter().zip(items).collect();
    ranked.sort_by(|(left, _), (right, _)| left.cmp(right));
    ranked.into_iter().map(|(_, item)| item).collect()
}

/// A `:since` for which `> :since` also finds the rows at `version` itself.
pub(super) fn just_before(version: &str) -> String {
    if let Ok(number) = version.parse::<i64>() {
        return number.saturating_sub(1).to_string();
    }
    // Text in a database's own spelling compares as text, and has to keep that spelling.
    let time = Time::parse(version).filter(|time| time.to_string() == version);
    let earlier = time.and_then(|time| time.utc().checked_sub(SignedDuration::from_micros(1)).ok());
    earlier.map_or_else(|| version.to_owned(), |time| Time::from_utc(time).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_what_both_are() {
        assert!(is_newer("10", "9"));
        assert!(is_newer("2024-01-01T00:00:00.5Z", "2024-01-01T00:00:00Z"));
        assert!(is_newer("00b0", "0012"));
        assert_eq!(compare("b", "aa"), None);
    }

    #[test]
    fn a_step_back_keeps_the_form() {
        let earlier = ["7", "2024-01-01T00:00:01Z", "2024-01-01 00:00:01"].map(just_before);
        assert_eq!(earlier, ["6", "2024-01-01T00:00:00.999999Z", "2024-01-01 00:00:01"]);
    }
}
