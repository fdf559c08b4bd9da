//! A kind and a plural for each table, distinct within the group.

use std::collections::HashSet;
use std::fmt::Write;

use crisp_projection::relation::Relation;

use super::nouns::{plural, singular};
use super::words::words;

/// Leaves room within Kubernetes' 63 for a number and `List`.
const MAX_LENGTH: usize = 54;
const ACCENTED: [(&str, &str); 14] = [
    ("àáâãäåą", "a"),
    ("æ", "ae"),
    ("çćč", "c"),
    ("èéêëęě", "e"),
    ("ìíîï", "i"),
    ("ł", "l"),
    ("ñń", "n"),
    ("òóôõöø", "o"),
    ("ř", "r"),
    ("śš", "s"),
    ("ß", "ss"),
    ("ùúûü", "u"),
    ("ýÿ", "y"),
    ("źżž", "z"),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Names {
    pub(super) kind: String,
    pub(super) plural: String,
    /// Set if the usual one is another table's kind, as with `todo` and `todo_list`.
    pub(super) list_kind: Option<String>,
}

/// In the order of `relations`. Of two that want one name, that of the default schema has it, or
/// else the first.
pub(super) fn assign(relations: &[&Relation]) -> Vec<Names> {
    let mut assigned = vec![Names::default(); relations.len()];
    let mut order: Vec<_> = relations.iter().zip(&mut assigned).collect();
    order.sort_by_key(|(relation, _)| !relation.in_default_schema);
    let mut taken = HashSet::new();
    let mut losers = Vec::new();
    for (relation, names) in order {
        *names = Names::of(&relation.name.name);
        if !names.take(&mut taken) {
            losers.push((relation, names));
        }
    }
    for (relation, names) in losers {
        if !relation.in_default_schema {
            *names = Names::of(&format!("{} {}", relation.name.schema, relation.name.name));
        }
        let (wanted, mut number) = (names.clone(), 1);
        while !names.take(&mut taken) {
            number += 1;
            names.kind = format!("{}{number}", wanted.kind);
            names.plural = format!("{}{number}", wanted.plural);
        }
    }
    for names in &mut assigned {
        let mut list_kind = format!("{}List", names.kind);
        while !taken.insert(list_kind.to_lowercase()) {
            list_kind.insert(names.kind.len(), 's');
            names.list_kind = Some(list_kind.clone());
        }
    }
    assigned
}

impl Names {
    fn of(table: &str) -> Self {
        let mut words: Vec<_> = words(table).iter().map(|word| in_ascii(word)).collect();
        let starts_well = |word: &String| word.starts_with(|c: char| c.is_ascii_lowercase());
        // In a path, `namespaces/NAME` is a namespace, so no such object could be asked for.
        let is_reserved = matches!(words.concat().as_str(), "namespace" | "namespaces");
        if is_reserved || !words.first().is_some_and(starts_well) {
            words.insert(0, "table".to_owned());
        }
        let last = words.pop().unwrap_or_default();
        let mut kind: String =
            words.iter().chain([&singular(&last)]).map(|word| capital(word)).collect();
        let mut plural = words.concat() + &plural(&last);
        if kind.len() > MAX_LENGTH {
            kind.truncate(MAX_LENGTH);
            plural = kind.to_lowercase() + "s";
        }
        Self { kind, plural, list_kind: None }
    }

    /// False if another has the plural, or the singular.
    fn take(&self, taken: &mut HashSet<String>) -> bool {
        let wanted = [self.kind.to_lowercase(), self.plural.clone()];
        let is_free = !wanted.iter().any(|name| taken.contains(name));
        if is_free {
            taken.extend(wanted);
        }
        is_free
    }
}

/// Accents are dropped, and a letter of another script becomes its code point.
fn in_ascii(word: &str) -> String {
    word.chars().fold(String::new(), |mut ascii, letter| {
        match ACCENTED.iter().find(|(accented, _)| accented.contains(letter)) {
            Some((_, plain)) => ascii.push_str(plain),
            None if letter.is_ascii() => ascii.push(letter),
            None => _ = write!(ascii, "u{:x}", u32::from(letter)),
        }
        ascii
    })
}

pub(super) fn capital(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use crisp_projection::relation::RelationName;

    use super::*;

    fn names(tables: &[&str]) -> Vec<String> {
        let relation = |table: &&str| {
            let (schema, name) = RelationName::split(table);
            let in_default_schema = schema.is_none();
            let name = RelationName { schema: schema.unwrap_or_default(), name };
            Relation { name, in_default_schema, ..Relation::default() }
        };
        let relations: Vec<_> = tables.iter().map(relation).collect();
        let show = |Names { kind, plural, list_kind }| {
            [kind, plural].into_iter().chain(list_kind).collect::<Vec<_>>().join(" ")
        };
        assign(&relations.iter().collect::<Vec<_>>()).into_iter().map(show).collect()
    }

    #[test]
    fn any_table_has_a_valid_kind() {
        for (table, expected) in [
            ("invoice_line", "InvoiceLine invoicelines"),
            ("InvoiceLines", "InvoiceLine invoicelines"),
            ("2024 sales", "Table2024Sale table2024sales"),
            ("staff", "Staff staff"),
            ("namespaces", "TableNamespace tablenamespaces"),
            ("sales_people", "SalesPerson salespeople"),
            ("Café", "Cafe cafes"),
            ("注文", "U6ce8u6587 u6ce8u6587s"),
            ("?!", "Table tables"),
        ] {
            assert_eq!(names(&[table]), [expected]);
        }
        assert_eq!(names(&[&"long".repeat(20)])[0].len(), 2 * MAX_LENGTH + 2);
    }

    #[test]
    fn no_two_tables_share_a_name() {
        assert_eq!(
            names(&["archive.users", "user", "users", "user2", "todo", "todo_list"]),
            [
                "ArchiveUser archiveusers",
                "User users",
                "User3 users3",
                "User2 user2s",
                "Todo todos TodosList",
                "TodoList todolists",
            ]
        );
    }
}
