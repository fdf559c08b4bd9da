//! Tables that belong to a framework, and not to the application.

use crisp_projection::relation::Relation;

use super::pattern::matches;

/// What the table holds, such as `sessions`, if it is one of them.
pub(super) fn contents(relation: &Relation) -> Option<&'static str> {
    let has_column =
        |name: &str| relation.columns.iter().any(|it| it.name.eq_ignore_ascii_case(name));
    let lines = include_str!("frameworks.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(str::split_whitespace).find_map(|mut words| {
        let (contents, pattern) = (words.next()?, words.next()?);
        (matches(pattern, &relation.name.name) && words.all(has_column)).then_some(contents)
    })
}
