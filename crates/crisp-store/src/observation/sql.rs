//! Statements as they are shown to operators.

use std::fmt::{self, Write};

use crate::query::{PlannedQuery, PlannedStatement};

/// One or more statements, with placeholders where the values go. They are displayed on one line.
#[derive(Clone, Copy, Debug)]
pub struct Sql<'a>(Statements<'a>);

#[derive(Clone, Copy, Debug)]
enum Statements<'a> {
    One(&'a PlannedStatement),
    Write(&'a PlannedQuery, Option<&'a PlannedQuery>),
}

impl<'a> Sql<'a> {
    pub(crate) fn of_statement(statement: &'a PlannedStatement) -> Self {
        Self(Statements::One(statement))
    }

    pub(crate) fn of_write(query: &'a PlannedQuery, then: Option<&'a PlannedQuery>) -> Self {
        Self(Statements::Write(query, then))
    }
}

impl fmt::Display for Sql<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let statements = match self.0 {
            Statements::One(statement) => vec![statement],
            Statements::Write(query, then) => (std::iter::once(query).chain(then))
                .flat_map(|query| query.leading.iter().chain([&query.last]))
                .collect(),
        };
        for (index, statement) in statements.into_iter().enumerate() {
            if index > 0 {
                f.write_str("; ")?;
            }
            for (index, word) in statement.sql.split_whitespace().enumerate() {
                if index > 0 {
                    f.write_char(' ')?;
                }
                f.write_str(word)?;
            }
        }
        Ok(())
    }
}
