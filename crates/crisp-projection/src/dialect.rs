//! What differs between databases, as plain data, so that no other module matches on a driver's
//! name and tools that only read projections link no driver.

mod table_sql;

pub use table_sql::TableSql;
pub(crate) use table_sql::is_computed;

/// How a driver's SQL is spelled, and which features of the format it supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dialect {
    /// The value of `spec.dataSource.driver`.
    pub name: &'static str,
    pub lexer: LexerRules,
    pub placeholder: Placeholder,
    /// Supports `watch.notify`.
    pub notify: bool,
    /// Supports `dataSource.sessionVariables`.
    pub session_variables: bool,
    /// Supports `dataSource.statementTimeout`.
    pub statement_timeout: bool,
    /// Supports `dataSource.auth`.
    pub auth: bool,
    /// A column keeps a value in the type and spelling in which it is bound, whatever the column's
    /// own type. So an update binds what it does not change just as it was read.
    pub stores_as_bound: bool,
    /// Supports `spec.table`, with statements in this SQL.
    #[doc(hidden)]
    pub table_sql: Option<TableSql>,
    /// Supports `table.journal`.
    #[doc(hidden)]
    pub journal: bool,
}

/// Where SQL text is not code. `'..'`, `".."`, backticks, `--` and `/* */` are common to all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LexerRules {
    pub backslash_escapes: BackslashEscapes,
    /// `$tag$..$tag$` is a string.
    pub dollar_quotes: bool,
    /// `[..]` is an identifier.
    pub bracket_identifiers: bool,
    /// `--` starts a comment only before white space or the end.
    pub dash_comment_needs_space: bool,
    /// `#` starts a comment.
    pub hash_comments: bool,
    /// `/* */` comments nest.
    pub nested_comments: bool,
}

/// The strings in which a backslash escapes the next character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackslashEscapes {
    Never,
    /// Only `E'..'`.
    AfterE,
    /// Both `'..'` and `".."`.
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placeholder {
    /// `$1`, `$2`: one for each distinct name, in order of first use.
    Numbered,
    /// `?`: one for each use.
    Positional,
}

impl Dialect {
    pub const POSTGRES: Self = Self {
        name: "postgres",
        lexer: LexerRules {
            backslash_escapes: BackslashEscapes::AfterE,
            dollar_quotes: true,
            bracket_identifiers: false,
            dash_comment_needs_space: false,
            hash_comments: false,
            nested_comments: true,
        },
        placeholder: Placeholder::Numbered,
        notify: true,
        session_variables: true,
        statement_timeout: true,
        auth: true,
        stores_as_bound: false,
        table_sql: Some(TableSql::Postgres),
        journal: true,
    };

    pub const COCKROACH: Self =
        Self { name: "cockroach", notify: false, journal: false, ..Self::POSTGRES };

    pub const MYSQL: Self = Self {
        name: "mysql",
        lexer: LexerRules {
            backslash_escapes: BackslashEscapes::Always,
            dollar_quotes: false,
            bracket_identifiers: false,
            dash_comment_needs_space: true,
            hash_comments: true,
            nested_comments: false,
        },
        placeholder: Placeholder::Positional,
        notify: false,
        session_variables: true,
        statement_timeout: false,
        auth: true,
        stores_as_bound: false,
        table_sql: Some(TableSql::MySql),
        journal: true,
    };

    pub const SQLITE: Self = Self {
        name: "sqlite",
        lexer: LexerRules {
            backslash_escapes: BackslashEscapes::Never,
            dollar_quotes: false,
            bracket_identifiers: true,
            dash_comment_needs_space: false,
            hash_comments: false,
            nested_comments: false,
        },
        placeholder: Placeholder::Positional,
        notify: false,
        session_variables: false,
        statement_timeout: false,
        auth: false,
        stores_as_bound: true,
        table_sql: Some(TableSql::Sqlite),
        journal: true,
    };

    #[doc(hidden)]
    pub const BUILT_IN: [Self; 4] = [Self::POSTGRES, Self::COCKROACH, Self::MYSQL, Self::SQLITE];

    /// Standard SQL text, `?` placeholders, and no optional feature, now or later. A driver of
    /// another crate starts from this, and sets the fields of what it has.
    pub const fn minimal(name: &'static str) -> Self {
        Self {
            name,
            lexer: LexerRules { bracket_identifiers: false, ..Self::SQLITE.lexer },
            placeholder: Placeholder::Positional,
            notify: false,
            session_variables: false,
            statement_timeout: false,
            auth: false,
            stores_as_bound: false,
            table_sql: None,
            journal: false,
        }
    }
}

/// The drivers and credential providers that a build has registered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub dialects: Vec<Dialect>,
    pub credential_providers: Vec<String>,
}

impl Capabilities {
    /// The drivers and providers that the format itself names.
    pub fn built_in() -> Self {
        Self {
            dialects: Dialect::BUILT_IN.to_vec(),
            credential_providers: vec!["aws-rds-iam".into(), "token-file".into()],
        }
    }

    /// The names of the drivers that have a feature.
    pub(crate) fn drivers_with(&self, supports: fn(&Dialect) -> bool) -> Vec<&'static str> {
        self.dialects
            .iter()
            .filter(|dialect| supports(dialect))
            .map(|dialect| dialect.name)
            .collect()
    }

    pub fn dialect(&self, driver: &str) -> Option<&Dialect> {
        self.dialects.iter().find(|dialect| dialect.name == driver)
    }
}
