//! Statements as they are shown to operators.

use std::fmt::{self, Write};

use crisp_projection::lexer::{Token, TokenKind};

use crate::query::{PlannedQuery, PlannedStatement};

/// One or more statements, with placeholders where the values go. They are displayed on one line,
/// with only the comments that MySQL runs.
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
            // On one line, a comment would swallow the rest.
            let tokens = statement.tokens();
            let runs = tokens.split(is_idle);
            for (index, run) in runs.filter(|run| !run.is_empty()).enumerate() {
                if index > 0 {
                    f.write_char(' ')?;
                }
                run.iter()
                    .try_for_each(|token| f.write_str(&token.text.replace(['\n', '\r'], " ")))?;
            }
        }
        Ok(())
    }
}

/// MySQL and MariaDB run what some comments hold.
fn is_idle(token: &Token) -> bool {
    token.kind == TokenKind::Blank && !["/*!", "/*M!"].iter().any(|it| token.text.starts_with(it))
}

#[cfg(test)]
mod tests {
    use crisp_projection::Dialect;

    use super::*;

    #[test]
    fn one_line_means_what_the_statement_does() {
        let statement = PlannedStatement {
            sql: "update t set a = 'x  y' -- why\n  where b = $1 /*! limit 1 */\n".to_owned(),
            binds: Vec::new(),
            returns_rows: false,
            field: "sql".into(),
            lexer: Dialect::POSTGRES.lexer,
        };
        assert_eq!(
            Sql::of_statement(&statement).to_string(),
            "update t set a = 'x  y' where b = $1 /*! limit 1 */"
        );
    }
}
