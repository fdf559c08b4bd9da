//! The SQL that installs and removes journals, for the database's own client or a migration tool.

use super::template::string;
use super::{FORMAT, Journal, RESTART_KEY, key};
use crate::TableSql;

/// On PostgreSQL, far above what an application draws, so that a trigger can tell whose `lastval()` is.
const FIRST_ENTRY: i64 = 1 << 62;

/// Whether a kind's triggers may be there in another form, or on another table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triggers {
    AbsentOrSound,
    Doubtful,
}

impl Journal {
    /// Creates the tables that all kinds of one schema share.
    pub fn shared_ddl(&self) -> String {
        let (text, seed_type, key_type, table_options) = match self.sql {
            TableSql::Postgres => ("text", "text", "text COLLATE \"C\"".to_owned(), ""),
            TableSql::MySql => (
                "longtext",
                "varchar(64)",
                format!("varbinary({})", key::MAX_LENGTH),
                " ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
            ),
            TableSql::Sqlite => ("text", "blob", "text".to_owned(), " WITHOUT ROWID"),
        };
        let entries = match self.sql {
            TableSql::Postgres => include_str!("sql/postgres/entries.sql"),
            TableSql::MySql => include_str!("sql/mysql/entries.sql"),
            TableSql::Sqlite => include_str!("sql/sqlite/entries.sql"),
        };
        let tables = include_str!("sql/tables.sql")
            .replace("{record_columns}", include_str!("sql/record_columns.sql").trim_end());
        let names = [
            ("text", text.to_owned()),
            ("seed_type", seed_type.to_owned()),
            ("key_type", key_type),
            ("table_options", table_options.to_owned()),
            ("index_name", string(self.sql, &self.own("entries_by_key"))),
            ("tag", dollar_quote(&self.schema)),
        ];
        self.fill(&format!("{tables}\n{entries}"), &[&names[..], &self.lastval_names()].concat())
    }

    /// Installs the kind, or mends it. It changes nothing where all is sound.
    pub fn install_ddl(&self, triggers: Triggers) -> String {
        let replaces = triggers == Triggers::Doubtful && !self.judges_its_triggers();
        let is_intact = "state = 'sound' AND signature = {signature} AND fingerprint = coalesce({fingerprint}, '')";
        let is_intact = if replaces { "1 = 0".to_owned() } else { self.fill(is_intact, &[]) };
        let names = [
            ("name", string(self.sql, &self.name)),
            ("format", FORMAT.to_string()),
            ("is_intact", is_intact),
        ];
        let settings = format!(
            "UPDATE {} SET options = {}, retention = {} WHERE id = {};\n",
            self.own("kinds"),
            self.options(),
            self.retention_micros(),
            self.id
        );
        let function = [("function", self.function()), ("prefix", self.prefix())];
        let steps = [
            (self.sql == TableSql::MySql)
                .then(|| self.fill(include_str!("sql/mysql/fingerprint.sql"), &function)),
            Some(self.fill(include_str!("sql/begin.sql"), &names)),
            replaces.then(|| self.drop_triggers()),
            Some(self.create_triggers()),
            self.backfill(),
            Some(self.restart("installing").map(|statement| statement + ";\n").concat()),
            Some(settings),
        ];
        self.as_one_step(&steps.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    /// Removes the kind's triggers and all that is stored for it. The shared tables must be there.
    pub fn uninstall_ddl(&self) -> String {
        let mut script = self.drop_triggers();
        if self.sql == TableSql::MySql {
            script += &format!("DROP FUNCTION IF EXISTS {};\n", self.function());
        }
        for (table, column) in self.shared_tables() {
            script += &format!("DELETE FROM {table} WHERE {column} = {};\n", self.id);
        }
        if self.sql != TableSql::Postgres {
            return script;
        }
        let names = [("removal", script), ("tag", dollar_quote(&self.schema))];
        self.fill(include_str!("sql/postgres/uninstall.sql"), &names)
    }

    /// What stands before and after the kinds' [`Journal::uninstall_ddl`], to remove what [`Journal::shared_ddl`]
    /// creates unless a kind is left when it runs.
    pub fn drop_shared_ddl(&self) -> [String; 2] {
        let stand_ins = self.shared_tables().map(|(table, column)| {
            format!("CREATE TABLE IF NOT EXISTS {table} ({column} bigint PRIMARY KEY);\n")
        });
        let tables: Vec<_> = self.shared_tables().map(|(table, _)| table).collect();
        let names = [
            ("lastval", self.own("lastval")),
            ("drop_tables", string(self.sql, &format!("DROP TABLE {}", tables.join(", ")))),
            ("tag", dollar_quote(&self.schema)),
        ];
        let template = match self.sql {
            TableSql::Postgres => include_str!("sql/postgres/drop_shared.sql"),
            TableSql::MySql => include_str!("sql/mysql/drop_shared.sql"),
            TableSql::Sqlite => include_str!("sql/sqlite/drop_shared.sql"),
        };
        [
            format!(
                "-- So that a second run finds tables to drop.\n{}",
                stand_ins.collect::<String>()
            ),
            self.fill(template, &names),
        ]
    }

    /// Each with its column for the kind's id.
    fn shared_tables(&self) -> impl Iterator<Item = (String, &'static str)> {
        let all = [("entries", "kind"), ("events", "kind"), ("objects", "kind"), ("kinds", "id")];
        let stored = all.into_iter().skip(self.settles_at_once().into());
        stored.map(|(name, column)| (self.own(name), column))
    }

    /// What crisp's role needs of the journal, each as `PRIVILEGES ON OBJECT`.
    pub fn grants(&self) -> Vec<String> {
        let entries =
            if self.blind_spots.is_empty() { "SELECT, DELETE" } else { "SELECT, INSERT, DELETE" };
        let tables = [
            ("SELECT, UPDATE", "kinds"),
            (entries, "entries"),
            ("SELECT, INSERT, UPDATE, DELETE", "objects"),
            ("SELECT, INSERT, DELETE", "events"),
        ];
        let tables = tables.map(|(privileges, name)| format!("{privileges} ON {}", self.own(name)));
        let function = format!("EXECUTE ON FUNCTION {}", self.function());
        tables.into_iter().chain((self.sql == TableSql::MySql).then_some(function)).collect()
    }

    /// Gives the name and the signature of each kind that shares this one's tables.
    pub fn installed_kinds(&self) -> String {
        self.fill("SELECT name, signature FROM {kinds}", &[])
    }

    /// Whether this failure of [`Journal::installed_kinds`] says that there is no such table, and not that it is
    /// closed to the role.
    pub fn means_not_installed(&self, message: &str) -> bool {
        match self.sql {
            TableSql::Postgres => message.ends_with("(SQLSTATE 42P01)"),
            TableSql::MySql => message.ends_with("(error 1146)"),
            TableSql::Sqlite => message.starts_with("no such table"),
        }
    }

    /// Whether [`Journal::install_ddl`] finds out for itself if the triggers must be replaced.
    pub fn judges_its_triggers(&self) -> bool {
        self.sql == TableSql::Postgres
    }

    fn create_triggers(&self) -> String {
        let (own, begin, end) = match self.sql {
            TableSql::Postgres => return self.create_postgres_triggers(),
            TableSql::MySql => (include_str!("sql/mysql/triggers.sql"), "", ""),
            TableSql::Sqlite => (include_str!("sql/sqlite/triggers.sql"), " BEGIN", ";\nEND"),
        };
        let names = [&self.trigger_names()[..], &[("schema", self.schema.clone())]].concat();
        let rekey = self.fill(include_str!("sql/mysql/rekey.sql").trim_end(), &names);
        let more = [
            ("mariadb_rekey", string(self.sql, &rekey)),
            ("if_back", self.entry_if_back()),
            ("begin", begin.to_owned()),
            ("end", end.to_owned()),
            ("spec_columns", self.spec_columns.clone()),
        ];
        let template = format!("{}\n{own}", include_str!("sql/row_triggers.sql"));
        self.fill(&template, &[&more[..], &names].concat())
    }

    /// On SQLite, a newer trigger may have put the deleted row back before ours fires.
    fn entry_if_back(&self) -> String {
        if self.sql != TableSql::Sqlite {
            return String::new();
        }
        let names = self.key_parts.iter().map(|part| self.sql.quote(&part.column.name));
        let is_same = Vec::from_iter(names.map(|name| format!("t.{name} = OLD.{name}")));
        let insert = ";\n  INSERT INTO {entries} (kind, row_key, op)\n  \
                      SELECT {kind}, {row_key}, 'i' FROM {table} AS t WHERE ";
        self.fill(insert, &[]) + &is_same.join(" AND ")
    }

    fn create_postgres_triggers(&self) -> String {
        let quoted = |text: &str| string(self.sql, text);
        let truncation = self.fill(
            "INSERT INTO {entries} (kind, row_key, op) SELECT {kind}, {row_key}, 'd' FROM ONLY ",
            &[],
        );
        let notify =
            self.channel.iter().map(|it| format!("\n  PERFORM pg_notify({}, '');", quoted(it)));
        let more = [
            ("function", self.function()),
            ("function_name", quoted(&self.function())),
            ("table_name", quoted(&self.table)),
            ("truncation", quoted(&truncation)),
            ("notify", notify.collect()),
            ("entries_name", quoted(&self.own("entries"))),
            ("restart", RESTART_KEY.to_owned()),
            ("tag", dollar_quote(&format!("{} {} {:?}", self.table, self.row_key, self.channel))),
        ];
        self.fill(
            include_str!("sql/postgres/triggers.sql"),
            &[&more[..], &self.trigger_names(), &self.lastval_names()].concat(),
        )
    }

    fn lastval_names(&self) -> [(&'static str, String); 3] {
        [
            ("lastval", self.own("lastval")),
            ("lastval_name", string(self.sql, &self.own("lastval"))),
            ("first_entry", FIRST_ENTRY.to_string()),
        ]
    }

    fn trigger_names(&self) -> [(&'static str, String); 3] {
        [
            ("prefix", self.prefix()),
            ("old_key", self.old_key.clone()),
            ("new_key", self.new_key.clone()),
        ]
    }

    fn drop_triggers(&self) -> String {
        let own: &[&str] = match self.sql {
            TableSql::Postgres => {
                return format!("DROP FUNCTION IF EXISTS {}() CASCADE;\n", self.function());
            }
            TableSql::MySql => &["rekey"],
            TableSql::Sqlite => &["spec", "seal"],
        };
        let drop =
            |name| format!("DROP TRIGGER IF EXISTS {}{}_{name};\n", self.schema, self.prefix());
        ["insert", "update", "delete"].iter().chain(own).map(drop).collect()
    }

    /// Where a row can go with no trigger, or its uid depends on more than its key, each row needs a record.
    fn backfill(&self) -> Option<String> {
        let on_conflict = match self.sql {
            TableSql::Postgres if self.blind_spots.is_empty() && self.seed.is_none() => {
                return None;
            }
            TableSql::Postgres => "\nON CONFLICT DO NOTHING",
            _ => "",
        };
        let seed = self.seed.clone().unwrap_or_else(|| "CAST(NULL AS char)".to_owned());
        let names = [("seed", seed), ("on_conflict", on_conflict.to_owned())];
        Some(self.fill(include_str!("sql/backfill.sql"), &names))
    }

    /// A savepoint is a transaction, and may also stand inside a migration tool's.
    fn as_one_step(&self, script: &str) -> String {
        match self.sql {
            TableSql::Sqlite => format!("SAVEPOINT crisp;\n{script}RELEASE crisp;\n"),
            _ => script.to_owned(),
        }
    }
}

/// PostgreSQL's quote for a body that has `names` in it, none of which may end it.
fn dollar_quote(names: &str) -> String {
    let mut tags = (0..).map(|length| format!("$crisp{}$", "_".repeat(length)));
    tags.find(|tag| !names.contains(tag)).unwrap_or_default()
}
