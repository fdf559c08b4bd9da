//! A projection as commented YAML. Names from the database stay text, in values and in comments.

use std::fmt::Write;

use crisp_api::document::to_yaml;
use crisp_api::printable;
use crisp_projection::{
    API_VERSION, ExposedColumn, KIND, PrinterColumn, SecretRef, Table, TableWrite,
};
use serde_json::{Value, json};

use super::kinds::Names;
use super::report::Omission;

const LINE_WIDTH: usize = 100;
/// Words that YAML reads as something other than text.
const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

pub(super) struct Manifest<'a> {
    pub(super) driver: &'a str,
    pub(super) secret: SecretRef,
    pub(super) group: &'a str,
    pub(super) names: &'a Names,
    pub(super) printer_columns: Vec<PrinterColumn>,
    pub(super) table: Table,
    pub(super) omissions: Vec<Omission>,
}

impl Manifest<'_> {
    /// With `spec.table`.
    pub(super) fn short(&self) -> String {
        let table = &self.table;
        let mut out = self.head();
        out.line(2, "table:");
        out.entry(4, "name", &table.name);
        if !table.key_columns.is_empty() {
            out.list("keyColumns", table.key_columns.iter().map(|column| scalar(column)));
        }
        table.namespace_column.iter().for_each(|column| out.entry(4, "namespaceColumn", column));
        out.comment(4, "A column that this file does not name is never read or written.");
        out.list("columns", table.columns.iter().flatten().map(exposed));
        if !table.references.is_empty() {
            out.line(4, "references:");
        }
        for (column, reference) in &table.references {
            out.line(6, &format!("{}: {{kind: {}}}", scalar(column), scalar(&reference.kind)));
        }
        let bookkeeping = [
            ("createdColumn", &table.created_column),
            ("updatedColumn", &table.updated_column),
            ("lockColumn", &table.lock_column),
        ];
        if bookkeeping.iter().any(|(_, column)| column.is_some()) {
            out.comment(4, "Bookkeeping: kept up on writes, and not part of spec.");
        }
        for (key, column) in bookkeeping {
            column.iter().for_each(|column| out.entry(4, key, column));
        }
        match table.writable.0.as_slice() {
            [] => out.line(4, "writable: false"),
            writes if writes == TableWrite::ALL => out.line(4, "writable: true"),
            writes => out.list("writable", writes.iter().map(ToString::to_string)),
        }
        if table.journal {
            out.comment(4, "`crisp ddl` prints the SQL that this needs.");
            out.line(4, "journal: true");
        }
        out.keep_rows()
    }

    /// With what `Derived::written_out` gives, in place of `spec.table`.
    pub(super) fn expanded(&self, derived: &Value, is_too_large_to_watch: bool) -> String {
        let mut out = self.head();
        out.block(4, &derived["resource"]);
        for key in ["queries", "mapping"] {
            out.block(2, &json!({key: derived[key]}));
        }
        if is_too_large_to_watch {
            out.comment(2, "A watch would read the whole table at each poll, and it is large.");
            out.line(2, "watch: {disabled: true}");
        }
        out.keep_rows()
    }

    /// Ends inside `spec.resource`.
    fn head(&self) -> Yaml {
        let (Names { kind, plural, list_kind }, group) = (self.names, self.group);
        let (secret, namespace) = (scalar(&self.secret.name), scalar(&self.secret.namespace));
        let mut out = Yaml::default();
        out.comment(0, &format!("The table {}, as the kind {kind}.", self.table.name));
        self.omissions.iter().for_each(|omission| out.comment(0, &format!("Left out {omission}")));
        out.line(0, &format!("apiVersion: {API_VERSION}"));
        out.entry(0, "kind", KIND);
        out.line(0, "metadata:");
        out.entry(2, "name", &format!("{plural}.{group}"));
        out.line(0, "spec:");
        out.line(2, "dataSource:");
        out.entry(4, "driver", self.driver);
        out.comment(4, "The Secret's key `dsn` holds the connection string.");
        out.line(4, &format!("secretRef: {{name: {secret}, namespace: {namespace}}}"));
        out.line(2, "resource:");
        out.entry(4, "group", group);
        out.entry(4, "version", "v1");
        out.entry(4, "kind", kind);
        list_kind.iter().for_each(|list_kind| out.entry(4, "listKind", list_kind));
        out.entry(4, "plural", plural);
        out.entry(
            4,
            "scope",
            if self.table.namespace_column.is_some() { "Namespaced" } else { "Cluster" },
        );
        if !self.printer_columns.is_empty() {
            out.line(4, "additionalPrinterColumns:");
        }
        for PrinterColumn { name, r#type, json_path, .. } in &self.printer_columns {
            out.line(
                6,
                &format!("- {{name: {}, type: {type}, jsonPath: {json_path}}}", scalar(name)),
            );
        }
        out
    }
}

#[derive(Default)]
struct Yaml(String);

impl Yaml {
    fn line(&mut self, indent: usize, text: &str) {
        let _ = writeln!(self.0, "{:indent$}{text}", "");
    }

    fn comment(&mut self, indent: usize, text: &str) {
        self.line(indent, &format!("# {}", printable(text).replace(is_unprintable, "?")));
    }

    fn entry(&mut self, indent: usize, key: &str, text: &str) {
        self.line(indent, &format!("{key}: {}", scalar(text)));
    }

    /// A list under `table`, on one line if it fits.
    fn list(&mut self, key: &str, items: impl Iterator<Item = String>) {
        let items: Vec<_> = items.collect();
        let short = format!("{key}: [{}]", items.join(", "));
        if 4 + short.len() <= LINE_WIDTH {
            return self.line(4, &short);
        }
        self.line(4, &format!("{key}:"));
        items.iter().for_each(|item| self.line(6, &format!("- {item}")));
    }

    fn block(&mut self, indent: usize, mapping: &Value) {
        to_yaml(mapping).split_terminator('\n').for_each(|line| self.line(indent, line));
    }

    fn keep_rows(mut self) -> String {
        self.comment(2, "Deleting a namespace deletes no row.");
        self.line(2, "onNamespaceDelete: Keep");
        self.0
    }
}

fn exposed(ExposedColumn { column, field }: &ExposedColumn) -> String {
    match field {
        Some(field) => format!("{{column: {}, field: {}}}", scalar(column), scalar(field)),
        None => scalar(column),
    }
}

/// Quoted, unless every YAML reader takes it for the same text.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    let escaped = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if is_unprintable(character) => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use crisp_api::document::read_objects;

    use super::*;

    #[test]
    fn any_name_stays_text() {
        for name in [
            "id",
            "No",
            "0644",
            "1e3",
            "a: b",
            "a, b]",
            "#",
            "\"\\",
            "x\nkind: y",
            "\u{85}\u{2028}\u{ffff}",
            "<<",
            "é",
        ] {
            let mut out = Yaml::default();
            out.comment(0, name);
            out.entry(0, "kind", name);
            let read = read_objects(out.0.as_bytes()).unwrap();
            assert_eq!(read[0].get("kind").unwrap().as_str(), Some(name));
        }
    }
}
