//! The columns in which an application keeps its rows' times and versions.

use crisp_projection::relation::{Column, ColumnType, Source};

use super::words::words;

/// Names, less their separators and capitals. The first that a table has wins.
const CREATED: [&str; 11] = [
    "createdat",
    "insertedat",
    "created",
    "createdon",
    "createtime",
    "createdtime",
    "creationtime",
    "createdate",
    "createddate",
    "creationdate",
    "datecreated",
];
const UPDATED: [&str; 15] = [
    "updatedat",
    "modifiedat",
    "updated",
    "modified",
    "updatedon",
    "modifiedon",
    "updatetime",
    "updatedtime",
    "updateddate",
    "modifieddate",
    "dateupdated",
    "datemodified",
    "lastupdate",
    "lastupdated",
    "lastmodified",
];
const LOCK: [&str; 2] = ["lockversion", "optlock"];

#[derive(Default)]
pub(super) struct Bookkeeping<'a> {
    pub(super) created: Option<&'a str>,
    pub(super) updated: Option<&'a str>,
    pub(super) lock: Option<&'a str>,
}

impl<'a> Bookkeeping<'a> {
    pub(super) fn among(columns: &[&'a Column]) -> Self {
        let find = |names: &[&str], fits: fn(&ColumnType) -> bool| {
            let usable =
                columns.iter().filter(|it| fits(&it.column_type) && it.source != Source::Generated);
            let ranked = usable.filter_map(|&column| {
                let name = words(&column.name).concat();
                Some((names.iter().position(|known| *known == name)?, column.name.as_str()))
            });
            ranked.min().map(|(_, name)| name)
        };
        let is_instant = |it: &ColumnType| matches!(it, ColumnType::Timestamp { .. });
        Self {
            created: find(&CREATED, is_instant),
            updated: find(&UPDATED, is_instant),
            lock: find(&LOCK, |it| matches!(it, ColumnType::Integer { .. })),
        }
    }

    pub(super) fn contains(&self, column: &str) -> bool {
        [self.created, self.updated, self.lock].contains(&Some(column))
    }
}
