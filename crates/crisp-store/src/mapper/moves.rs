//! Paths that a projection gives once, in a version that maps their columns elsewhere.

use std::borrow::Cow;

use crisp_projection::Mapping;

use super::Mapper;

#[derive(Debug)]
pub(super) struct Move {
    /// A path of the main version.
    from: Vec<String>,
    /// That of its column in this version, if it has one.
    to: Option<Vec<String>>,
}

impl Mapper {
    /// `main` is the mapping of the projection's main version.
    pub(crate) fn beside(mut self, main: &Mapping) -> Self {
        let moves = main.fields.iter().map(|field| {
            let (column, from) = (self.columns.id(&field.column), segments(&field.path));
            let own = self.fields.iter().filter(|own| Some(own.column) == column);
            let to = own.map(|own| &own.path).min_by_key(|path| **path != from).cloned();
            Move { from, to }
        });
        self.moves = moves.collect();
        // The innermost field decides.
        self.moves.sort_by_key(|it| std::cmp::Reverse(it.from.len()));
        self
    }

    /// Where this version has what the main one has at `path`.
    pub(crate) fn place_of<'a>(&self, path: &'a [String]) -> Cow<'a, [String]> {
        match self.moves.iter().find(|it| it.to.is_some() && path.starts_with(&it.from)) {
            Some(Move { from, to: Some(to) }) if from != to => {
                [to, &path[from.len()..]].concat().into()
            }
            _ => path.into(),
        }
    }

    /// Whether the column behind the main version's `field`, such as `spec.topic`, is elsewhere or nowhere in this one.
    pub(crate) fn has_moved(&self, field: &str) -> bool {
        self.moves.iter().any(|Move { from, to }| {
            Some(from) != to.as_ref()
                && field.split('.').take(from.len()).eq(from.iter().map(String::as_str))
        })
    }

    /// [`Mapper::place_of`] for a path such as `.spec.replicas`.
    pub(crate) fn json_path_of(&self, path: &str) -> String {
        format!(".{}", self.place_of(&segments(path.trim_start_matches('.'))).join("."))
    }
}

fn segments(path: &str) -> Vec<String> {
    path.split('.').map(str::to_owned).collect()
}
