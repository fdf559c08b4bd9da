//! Refusals of what a statement says: the names that it binds, and where it returns rows.

use std::collections::BTreeSet;

use crisp_api::{document::FieldPath, suggest};

use super::Refusals;
use crate::{Dialect, Mapping, ProjectionSpec, Query, QueryKind, Statement};

/// The binds that every statement has, besides `name` and `namespace`. No column may shadow one.
pub(super) const RESERVED: [&str; 11] = [
    "user",
    "userUID",
    "userGroups",
    "userExtra",
    "limit",
    "offset",
    "after",
    "since",
    "labelSelector",
    "name_not",
    "resourceVersion",
];

pub(super) fn check(spec: &ProjectionSpec, dialect: &Dialect, found: &mut Refusals) {
    let mappings: Vec<&Mapping> = spec.served_versions().iter().map(|v| v.mapping).collect();
    for (kind, query) in spec.all_queries() {
        let binds = Binds { spec, mappings: &mappings, kind, query };
        let known = binds.known();
        for (index, sql) in query.statements().iter().enumerate() {
            let (statement, at) =
                (Statement::parse(sql, dialect), query.statement_field(kind, index));
            if statement.has_returning() && index + 1 < query.statements().len() {
                found.add(&at, "only the last statement may have RETURNING");
            }
            if statement.has_native_placeholder() {
                found.add(&at, "nothing binds $1 or ?; name the parameter, as in :name");
            }
            for name in statement.parameters() {
                if !known.contains(name) {
                    found.add(&at, binds.complaint(name, &known));
                } else if query.parameter(name).is_none() {
                    binds.check_use(name, &at, found);
                }
            }
        }
    }
}

/// What one query may bind.
struct Binds<'a> {
    spec: &'a ProjectionSpec,
    /// Of each served version.
    mappings: &'a [&'a Mapping],
    kind: QueryKind,
    query: &'a Query,
}

impl Binds<'_> {
    fn known(&self) -> BTreeSet<String> {
        let built_in = RESERVED.into_iter().chain(["name", "namespace"]);
        let declared = self.query.parameters.iter().map(|parameter| parameter.name.as_str());
        let mut known: BTreeSet<String> = built_in.chain(declared).map(String::from).collect();
        if !self.kind.is_write() {
            known.extend(self.of_reads());
        } else if self.kind != QueryKind::DeleteCollection {
            let shared =
                self.mappings.iter().map(|mapping| columns(mapping)).reduce(|a, b| &a & &b);
            known.extend(shared.into_iter().flatten().map(String::from));
        }
        known
    }

    fn of_reads(&self) -> Vec<String> {
        let mut names = Vec::new();
        for mapping in self.mappings {
            names.extend_from_slice(mapping.name_columns());
            for column in mapping.labels.values() {
                names.extend(["", "_not", "_in"].map(|suffix| format!("label_{column}{suffix}")));
            }
        }
        let selectable = &self.spec.resource.selectable_fields;
        for column in selectable.iter().filter_map(|field| field.column.as_ref()) {
            names.extend([column.clone(), format!("{column}_not")]);
        }
        names
    }

    fn complaint(&self, name: &str, known: &BTreeSet<String>) -> String {
        let is_mapped = self.mappings.iter().any(|mapping| columns(mapping).contains(name));
        let is_namespace = self.spec.mapping.namespace.as_deref() == Some(name);
        let advice = match self.kind {
            _ if is_namespace
                && (!self.kind.is_write() || self.kind == QueryKind::DeleteCollection) =>
            {
                "did you mean :namespace?".to_owned()
            }
            QueryKind::DeleteCollection if is_mapped => {
                "deleteCollection has no object to take a column from".to_owned()
            }
            kind if is_mapped && kind.is_write() => {
                "a write may bind only the columns that every served version maps".to_owned()
            }
            _ if is_mapped => {
                "a read binds a mapped column only if resource.selectableFields names it".to_owned()
            }
            _ if self.of_reads().iter().any(|read| read == name) => {
                "selectors are bound only in reads".to_owned()
            }
            _ => match suggest::nearest(name, known) {
                Some(nearest) => format!("did you mean :{nearest}?"),
                None => {
                    let known: Vec<&str> = known.iter().map(String::as_str).collect();
                    format!("declare it under parameters, or use one of :{}", known.join(", :"))
                }
            },
        };
        format!("unknown parameter :{name}; {advice}")
    }

    /// Refuses a known bind where it cannot work.
    fn check_use(&self, name: &str, at: &FieldPath, found: &mut Refusals) {
        let any_mapping = |test: &dyn Fn(&Mapping) -> bool| self.mappings.iter().any(|m| test(m));
        if self.kind == QueryKind::List
            && name == "after"
            && self.query.keyset_column.is_none()
            && any_mapping(&|mapping| !mapping.name_columns.is_empty())
        {
            let message = "the list binds :after and the name is made of nameColumns, \
                           so keysetColumn must name the unique column that the list is ordered by";
            found.add("spec.queries.list.keysetColumn", message);
        }
        if matches!(self.kind, QueryKind::Create | QueryKind::Update | QueryKind::UpdateStatus)
            && self.spec.watch.query.is_some()
            && any_mapping(&|mapping| mapping.resource_version.as_deref() == Some(name))
        {
            let message = format!(
                "binds :{name}, the resourceVersion column, so watch.query would miss the change; \
                 let the database advance the column, and compare it with :resourceVersion"
            );
            found.add(at, message);
        }
    }
}

fn columns(mapping: &Mapping) -> BTreeSet<&str> {
    mapping.columns().into_iter().map(|mapped| mapped.column).collect()
}
