//! The statements that read and keep a journal, with parameters `:p0`, `:p1` and so on, row after row.
//!
//! `kind + 0` keeps a search of the entries by key off the index by kind, which looks as good while there are none.

use super::{Journal, column};
use crate::TableSql;
use crate::derive::{Comparison, Layout, Select};

/// A record's columns, in the order in which every statement has them.
macro_rules! record {
    () => {
        "version, born, seed, generation, deleted, labels, annotations, finalizers, owners, managers, status"
    };
}
const RECORD: &str = record!();
const RECORD_WIDTH: usize = 11;

/// What is stored of each record, joined by `, `.
pub const OBJECT_COLUMNS: &str = concat!("kind, row_key, digest, links, ", record!());
/// Likewise of each event.
pub const EVENT_COLUMNS: &str = concat!("kind, row_key, op, old_labels, ", record!());

/// Up to this many entries, a read of many rows keeps their keys in a hash table.
const FEW_ENTRIES: usize = 1000;

impl Journal {
    /// Adds each row's record to a read of the table.
    pub(crate) fn join(&self, mut select: Select) -> Select {
        let (objects, kind, key) = (self.own("objects"), self.id, &self.row_key);
        let of_kind =
            |name| format!("(SELECT {name} FROM {} WHERE id = {kind})", self.own("kinds"));
        let computed = [
            (column::KEY, self.known_key(key)),
            (column::PENDING, self.pending(key)),
            (column::LINKS, self.links.clone()),
            (column::INSTALLED, of_kind("installed")),
            (
                column::VERSION,
                format!("{}(coalesce(o.version, 0), {})", self.greatest(), of_kind("base")),
            ),
            (column::GENERATION, format!("coalesce(o.generation, 1) + {}", of_kind("resets"))),
        ];
        let stored = [column::BORN, column::SEED].into_iter().chain(column::METADATA);
        let stored = stored.map(|alias| (alias, alias.replace("crisp_", "o.")));
        select.columns.extend(
            computed.into_iter().chain(stored).map(|(alias, value)| format!("{value} AS {alias}")),
        );
        // In a subquery, PostgreSQL would scan a small table for each row. Given the kind as a constant, a join might
        // take its records for few, and do the same.
        let kind = match (self.sql, self.key_parts.first()) {
            (TableSql::Postgres, Some(part)) => {
                format!(
                    "CASE WHEN t.{} IS NOT NULL THEN {kind} END",
                    self.sql.quote(&part.column.name)
                )
            }
            _ => kind.to_string(),
        };
        select.joins =
            format!("\nLEFT JOIN {objects} AS o ON o.kind = {kind} AND o.row_key = {key}");
        select
    }

    /// A row's record has its key, which saves PostgreSQL from spelling it again.
    fn known_key(&self, key: &str) -> String {
        match self.sql {
            TableSql::Postgres => format!("coalesce(o.row_key, {key})"),
            TableSql::MySql | TableSql::Sqlite => key.to_owned(),
        }
    }

    /// Makes a read of the table cheaper for many rows, and dearer for one.
    pub fn for_many_rows(&self, mut select: Select) -> Select {
        let alias = format!(" AS {}", column::PENDING);
        if let Some(pending) = select.columns.iter_mut().rfind(|it| it.ends_with(&alias)) {
            *pending = self.seldom_pending(&self.row_key) + &alias;
        }
        select
    }

    /// A read of the table with only the key, the links and [`column::HEAD`] added, and the read of its rows' records.
    /// `None` where the join is as quick.
    ///
    /// The second takes the keys as an array, and that head. Its row with no key is the kind's: the base as its version,
    /// the installation as its birth and the resets as its generation. That row is missing if the records may not
    /// describe the rows that were read, since a key has an entry, or an event after that head.
    pub fn unjoined(&self, layout: &Layout, select: Select) -> Option<(Select, String)> {
        if self.sql != TableSql::Postgres {
            return None;
        }
        let mut rows = Select { joins: String::new(), ..select };
        rows.columns.truncate(layout.columns.len());
        let head = self.fill("(SELECT version FROM {kinds} WHERE id = {kind})", &[]);
        let added =
            [(&self.row_key, column::KEY), (&self.links, column::LINKS), (&head, column::HEAD)];
        rows.columns.extend(added.map(|(value, alias)| format!("{value} AS {alias}")));
        // In a subquery, so that the planner does not weigh each key.
        let keys = "CAST((SELECT CAST(:p0 AS text[])) AS text[])";
        let names = [("record", RECORD.to_owned()), ("keys", keys.to_owned())];
        Some((rows, self.fill(include_str!("sql/postgres/records_of_page.sql"), &names)))
    }

    /// [`Journal::pending`], with no search for a row that is sure to have no entry.
    fn seldom_pending(&self, key: &str) -> String {
        let keys = format!("SELECT row_key FROM {} WHERE kind = {}", self.own("entries"), self.id);
        let may_have_one = match self.sql {
            TableSql::Postgres => format!(
                "EXISTS ({keys}) AND \
                 (EXISTS ({keys} OFFSET {FEW_ENTRIES}) OR {key} IN ({keys} LIMIT {FEW_ENTRIES}))"
            ),
            TableSql::MySql => format!("EXISTS ({keys})"),
            TableSql::Sqlite => return self.pending(key),
        };
        format!("CASE WHEN {may_have_one} THEN {} END", self.pending(key))
    }

    /// An entry of the comparison's says nothing of the row's content, so it counts as the oldest.
    fn pending(&self, key: &str) -> String {
        if self.settles_at_once() {
            return "NULL".to_owned();
        }
        format!(
            "(SELECT max(CASE p.op WHEN 'c' THEN 0 ELSE p.id END) FROM {} AS p \
             WHERE p.kind + 0 = {} AND p.row_key = {key})",
            self.own("entries"),
            self.id
        )
    }

    /// Holds for at least the rows whose stored labels have the text of `parameter` in them.
    pub fn labels_hold(&self, parameter: &str) -> String {
        let find = if self.sql == TableSql::Postgres { "strpos" } else { "instr" };
        format!("{find}(o.labels, {parameter}) > 0")
    }

    /// The rows with any of `count` keys, each given as its columns' values.
    pub fn rows(&self, layout: &Layout, count: usize) -> String {
        let mut select =
            Select { conditions: vec![self.any_key(layout, count)], ..layout.select() };
        // Row by row, since its plan is kept however the records grow.
        if self.sql == TableSql::Postgres {
            let (objects, kind, key) = (self.own("objects"), self.id, &self.row_key);
            select.joins = format!(
                "\nLEFT JOIN LATERAL (SELECT * FROM {objects} AS o \
                 WHERE o.kind = {kind} AND o.row_key = {key} LIMIT 1) AS o ON true"
            );
        }
        select.to_string()
    }

    fn any_key(&self, layout: &Layout, count: usize) -> String {
        let one = |row: usize| {
            let equals = self.key_parts.iter().enumerate().map(|(index, column)| {
                let parameter = format!(":p{}", row * self.key_parts.len() + index);
                layout.condition(column, Comparison::Equals(&parameter))
            });
            equals.collect::<Vec<_>>().join(" AND ")
        };
        format!("({})", (0..count).map(one).collect::<Vec<_>>().join(" OR "))
    }

    /// Locks one row for an update. `None` where the transaction has the whole database.
    pub fn lock_row(&self, layout: &Layout) -> Option<String> {
        let strength = match self.sql {
            TableSql::Postgres => "NO KEY UPDATE",
            TableSql::MySql => "UPDATE",
            TableSql::Sqlite => return None,
        };
        let (table, condition) = (&self.table, self.any_key(layout, 1));
        Some(format!("SELECT 1 FROM {table} AS t WHERE {condition} FOR {strength}"))
    }

    /// Runs the checks that would otherwise wait for rows at the commit, with the kind's lock held.
    pub fn check_deferred(&self) -> Option<&'static str> {
        (self.sql == TableSql::Postgres).then_some("SET CONSTRAINTS ALL IMMEDIATE")
    }

    /// The newest version, the oldest that a watch can start from, that of untouched rows, the resets, and the clock.
    ///
    /// The rest of its transaction uses indexes, however small the journal's tables are now, so its plans can be kept.
    pub fn head(&self) -> String {
        let head = "SELECT version, oldest, base, resets, {clock} FROM {kinds} WHERE id = {kind} AND state = 'sound'";
        let steering = match self.sql {
            TableSql::Postgres => {
                " AND set_config('enable_seqscan', 'off', true) = set_config('jit', 'off', true)"
            }
            _ => "",
        };
        self.fill(head, &[]) + steering
    }

    /// The same, with the lock that settling needs.
    pub fn locked_head(&self) -> String {
        match self.sql {
            TableSql::Postgres => self.head() + " FOR NO KEY UPDATE",
            // A write takes the table's metadata lock first. In another order, the two would
            // deadlock with an ALTER TABLE, which MySQL does not detect.
            TableSql::MySql => {
                let table = self.fill(" AND NOT EXISTS (SELECT 1 FROM {table} WHERE FALSE)", &[]);
                self.head() + &table + " FOR UPDATE"
            }
            TableSql::Sqlite => self.head(),
        }
    }

    /// For each kind of this journal's schema: its id, its newest version, and its oldest entry's id.
    pub fn heads(&self) -> String {
        let oldest = if self.settles_at_once() {
            "NULL"
        } else {
            "(SELECT p.id FROM {entries} AS p WHERE p.kind = k.id ORDER BY p.id LIMIT 1)"
        };
        self.fill(
            &format!(
                "SELECT k.id, k.version, {oldest} FROM {{kinds}} AS k WHERE k.state = 'sound'"
            ),
            &[],
        )
    }

    /// The newest version, and the newest entry's id.
    pub fn backlog(&self) -> String {
        let newest = "(SELECT max(id) FROM {entries} WHERE kind = {kind})";
        self.fill(
            &format!(
                "SELECT version, {newest} FROM {{kinds}} WHERE id = {{kind}} AND state = 'sound'"
            ),
            &[],
        )
    }

    /// The id and the key of the oldest `limit` entries.
    pub fn oldest_entries(&self, limit: usize) -> String {
        let select = self.fill("SELECT id, row_key FROM {entries} WHERE kind = {kind}", &[]);
        format!("{select} ORDER BY id LIMIT {limit}")
    }

    /// The id, the key and the operation of the oldest `limit` entries of `count` keys.
    pub fn entries_of(&self, count: usize, limit: usize) -> String {
        let select = "SELECT id, row_key, op FROM {entries} WHERE kind + 0 = {kind} AND row_key IN";
        format!("{} {} ORDER BY id LIMIT {limit}", self.fill(select, &[]), tuples(1, count))
    }

    pub fn delete_entries(&self, count: usize) -> String {
        format!("{} AND id IN {}", self.delete_from("entries"), tuples(1, count))
    }

    /// The key, the digest, the links and the record of `count` keys.
    pub fn records(&self, count: usize) -> String {
        let (objects, kind, keys) = (self.own("objects"), self.id, tuples(1, count));
        format!(
            "SELECT row_key, digest, links, {RECORD} FROM {objects} WHERE kind = {kind} AND row_key IN {keys}"
        )
    }

    pub fn delete_records(&self, count: usize) -> String {
        format!("{} AND row_key IN {}", self.delete_from("objects"), tuples(1, count))
    }

    /// Takes [`OBJECT_COLUMNS`] for each record.
    pub fn store_records(&self, count: usize) -> String {
        let (objects, rows) = (self.own("objects"), tuples(count, 4 + RECORD_WIDTH));
        format!(
            "INSERT INTO {objects} ({OBJECT_COLUMNS}) VALUES {rows} {}",
            self.or_replace_record()
        )
    }

    fn or_replace_record(&self) -> String {
        let set = |value: fn(&str) -> String| {
            let changing = OBJECT_COLUMNS.split(", ").skip(2);
            changing.map(|name| format!("{name} = {}", value(name))).collect::<Vec<_>>().join(", ")
        };
        match self.sql {
            TableSql::MySql => {
                format!("ON DUPLICATE KEY UPDATE {}", set(|it| format!("VALUES({it})")))
            }
            _ => format!(
                "ON CONFLICT (kind, row_key) DO UPDATE SET {}",
                set(|it| format!("excluded.{it}"))
            ),
        }
    }

    /// Takes [`EVENT_COLUMNS`] for each event.
    pub fn add_events(&self, count: usize) -> String {
        let (events, rows) = (self.own("events"), tuples(count, 4 + RECORD_WIDTH));
        format!("INSERT INTO {events} ({EVENT_COLUMNS}) VALUES {rows}")
    }

    pub fn set_version(&self) -> String {
        self.fill("UPDATE {kinds} SET version = :p0 WHERE id = {kind}", &[])
    }

    /// Stores all that a settling leaves, if one statement can. It takes JSON arrays of the entries' ids, the keys that
    /// are gone, the records and the events, and then the newest version.
    pub fn store_at_once(&self) -> Option<String> {
        (self.sql == TableSql::Postgres).then(|| {
            let names = [("on_conflict", self.or_replace_record())];
            self.fill(include_str!("sql/postgres/store.sql"), &names)
        })
    }

    /// Gives every row this version, and ends all earlier ones.
    pub fn restart_at(&self) -> String {
        let update = "UPDATE {kinds} SET version = :p0, base = :p0, oldest = :p0, resets = resets + 1 \
            WHERE id = {kind}";
        self.fill(update, &[])
    }

    /// `limit` events from a version on: the key, the operation, the labels from before, whether the row is still as
    /// the event left it, and the record.
    pub fn events(&self, limit: usize) -> String {
        let names = [("pending", self.pending("e.row_key")), ("limit", limit.to_string())];
        self.fill(include_str!("sql/events.sql"), &names)
    }

    /// The last of the oldest `limit` versions that are past their retention.
    pub fn last_expired(&self, limit: usize) -> String {
        let expired = "SELECT version FROM {events} WHERE kind = {kind} \
            AND version < (SELECT {clock} - {retention}) ORDER BY version";
        let expired = self.fill(expired, &[("retention", self.retention_micros().to_string())]);
        format!("SELECT max(version) FROM ({expired} LIMIT {limit}) AS expired")
    }

    /// Discards the events up to a version.
    pub fn compact(&self) -> [String; 2] {
        let mark = "UPDATE {kinds} SET oldest = :p0 WHERE id = {kind} AND oldest < :p0";
        [self.fill(mark, &[]), format!("{} AND version <= :p0", self.delete_from("events"))]
    }

    /// MySQL would scan a small table, and wait there for the entries of open transactions.
    fn delete_from(&self, name: &str) -> String {
        let (table, kind) = (self.own(name), self.id);
        match self.sql {
            TableSql::MySql => {
                format!("DELETE {table} FROM {table} FORCE INDEX (PRIMARY) WHERE kind = {kind}")
            }
            _ => format!("DELETE FROM {table} WHERE kind = {kind}"),
        }
    }

    /// The kind, the key and an operation for `limit` of the rows in which the table and the records differ.
    pub fn differences(&self, limit: usize) -> String {
        // Only on SQLite can nothing happen between the comparison and the settling.
        let op = if self.settles_at_once() {
            "CASE sum(side) WHEN 1 THEN 'd' ELSE 'c' END"
        } else {
            "'c'"
        };
        let differences = self.fill(include_str!("sql/compare.sql"), &[("op", op.to_owned())]);
        format!("{differences}LIMIT {limit}")
    }

    /// Finds [`Journal::differences`] and makes an entry of each. On MariaDB it would hold up all other entries.
    pub fn add_differences(&self, limit: usize) -> String {
        format!(
            "INSERT INTO {} (kind, row_key, op)\n{}",
            self.own("entries"),
            self.differences(limit)
        )
    }

    /// Takes `count` rows of [`Journal::differences`].
    pub fn add_entries(&self, count: usize) -> String {
        format!(
            "INSERT INTO {} (kind, row_key, op) VALUES {}",
            self.own("entries"),
            tuples(count, 3)
        )
    }

    /// The format, state, signature, options and fingerprint as installed, and the fingerprint as it is now.
    pub fn installation(&self) -> String {
        let columns = "format, state, signature, options, fingerprint, {fingerprint}";
        self.fill(&format!("SELECT {columns} FROM {{kinds}} WHERE id = {{kind}}"), &[])
    }

    /// Gives a row if readers and writers block each other. `None` if they never do.
    pub fn blocks_readers(&self) -> Option<&'static str> {
        let query = "SELECT 1 FROM pragma_journal_mode WHERE journal_mode NOT IN ('wal', 'memory')";
        (self.sql == TableSql::Sqlite).then_some(query)
    }

    /// Notes that changes may be missed, if the triggers are not as they were made.
    pub fn mark_broken(&self) -> String {
        let update = "UPDATE {kinds} SET state = 'broken' WHERE id = {kind} AND state = 'sound' \
            AND coalesce({fingerprint}, '') <> fingerprint";
        self.fill(update, &[])
    }

    /// Takes the triggers of a restored database for the old ones.
    pub fn adopt_triggers(&self) -> String {
        self.fill("UPDATE {kinds} SET fingerprint = coalesce({fingerprint}, fingerprint) WHERE id = {kind}", &[])
    }

    /// Gives every row a new version and ends all earlier ones, if the journal is in `state` and has its triggers.
    pub fn restart(&self, state: &str) -> [String; 2] {
        [include_str!("sql/advance.sql"), include_str!("sql/restart.sql")]
            .map(|template| self.fill(template.trim_end(), &[("from_state", state.to_owned())]))
    }
}

/// `(:p0, :p1), (:p2, :p3)`
fn tuples(rows: usize, width: usize) -> String {
    let row = |row: usize| {
        let parameters: Vec<_> = (0..width).map(|at| format!(":p{}", row * width + at)).collect();
        format!("({})", parameters.join(", "))
    };
    (0..rows).map(row).collect::<Vec<_>>().join(", ")
}
