//! A statement's tables, and what each placeholder is stored in or compared with.

use crate::tokens::Token::{self, Comparison, Symbol};

/// Functions whose result is one of their arguments.
const CHOOSERS: &[&str] = &["coalesce", "greatest", "if", "ifnull", "least", "nullif", "nvl"];
const DATE_FUNCTIONS: &[&str] = &[
    "adddate",
    "convert_tz",
    "date",
    "date_add",
    "date_format",
    "date_sub",
    "datediff",
    "subdate",
    "timestamp",
    "timestampadd",
    "timestampdiff",
    "unix_timestamp",
];
const BEFORE_TABLE: &[&str] = &["from", "ignore", "insert", "into", "join", "replace", "update"];
const AFTER_TABLES: &[&str] =
    &["group", "limit", "order", "returning", "select", "set", "value", "values", "where"];

pub(super) struct Table<'a> {
    pub(super) schema: Option<&'a str>,
    pub(super) name: &'a str,
    pub(super) alias: Option<&'a str>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Target<'a> {
    Column {
        table: Option<&'a str>,
        name: &'a str,
    },
    /// A column of an `INSERT` that names none.
    Position(usize),
    Date,
}

/// In order of mention. Some may be no tables, which the catalogue will show.
pub(super) fn tables<'a>(tokens: &[Token<'a>]) -> Vec<Table<'a>> {
    let (mut tables, mut in_list, mut rest) = (Vec::new(), false, tokens);
    while let [token, after @ ..] = rest {
        rest = after;
        in_list = token.is(&["from", "update"]) || (in_list && !token.is(AFTER_TABLES));
        if !(token.is(BEFORE_TABLE) || (in_list && *token == Symbol(','))) {
            continue;
        }
        let (schema, name, after) = match after {
            [schema, Symbol('.'), name, after @ ..] => (schema.name(), name, after),
            [name, after @ ..] if !name.is(BEFORE_TABLE) => (None, name, after),
            _ => continue,
        };
        let alias = after.iter().find(|token| !token.is(&["as"])).and_then(|token| token.name());
        tables.extend(name.name().map(|name| Table { schema, name, alias }));
    }
    tables
}

pub(super) fn of_placeholders<'a>(
    tokens: &[Token<'a>],
) -> impl Iterator<Item = Option<Target<'a>>> {
    let placeholders = tokens.iter().enumerate().filter(|(_, token)| **token == Symbol('?'));
    placeholders.map(|(index, _)| target(&tokens[..index], &tokens[index + 1..]))
}

/// The target of the expression between `before` and `after`, or of one that passes it on.
fn target<'a>(mut before: &[Token<'a>], mut after: &[Token<'a>]) -> Option<Target<'a>> {
    let mut sibling = None;
    loop {
        if let Some(target) = compared(before, after) {
            return Some(target);
        }
        let last = *before.last()?;
        if after.first().is_some_and(|next| *next == Comparison || next.is(&["is", "like"])) {
            return sibling;
        }
        if last.is(&["then", "else"]) {
            (before, after) = (&before[..back_to(before, &["case"])?.0], &[]);
            continue;
        }
        if !matches!(last, Symbol('(' | ',')) && !last.is(&["select"]) {
            return sibling;
        }
        let (start, position) = back_to(before, &["select"])?;
        let (outside, inside) = before.split_at(start);
        let is_row = outside.last().is_some_and(|token| token.is(&["value", "values"]))
            || (outside.ends_with(&[Symbol(')'), Symbol(',')]) && back_to(outside, &[]).is_none());
        if is_row || inside[0].is(&["select"]) {
            return inserted(outside, position).or(sibling);
        }
        let closed = past_group(after);
        (before, after) = match outside {
            [.., function] if function.is(DATE_FUNCTIONS) => return Some(Target::Date),
            [column @ .., word] if word.is(&["in"]) => return column_at_end(column),
            [row @ .., Symbol(')'), Comparison]
                if after.first() == Some(&Symbol(',')) || position > 0 =>
            {
                return item(&row[back_to(row, &[])?.0 + 1..], position);
            }
            [outside @ .., function] if function.is(CHOOSERS) => {
                let next = after.strip_prefix(&[Symbol(',')]).and_then(|rest| item(rest, 0));
                sibling = sibling.or(next).or_else(|| item(&inside[1..], 0));
                (outside, closed)
            }
            _ => (outside, closed),
        };
    }
}

fn compared<'a>(before: &[Token<'a>], after: &[Token<'a>]) -> Option<Target<'a>> {
    let left = match before {
        [column @ .., Comparison] => column_at_end(column),
        [column @ .., word] if word.is(&["between"]) => column_at_end(column),
        [range @ .., word] if word.is(&["and"]) => back_to(range, &["between", "and", "or"])
            .filter(|(start, _)| range[*start].is(&["between"]))
            .and_then(|(start, _)| column_at_end(&range[..start])),
        _ => None,
    };
    left.or_else(|| match after {
        [Comparison, column @ ..] => column_at_start(column).map(|(column, _)| column),
        [word, column @ ..] if word.is(&["between"]) => column_at_start(column).map(|it| it.0),
        [word, kind, ..] if word.is(&["as"]) && kind.is(&["date", "datetime"]) => {
            before.iter().nth_back(1).filter(|it| it.is(&["cast"])).map(|_| Target::Date)
        }
        _ => None,
    })
}

/// The column at `position` of the `INSERT` whose values follow `before`.
fn inserted<'a>(before: &[Token<'a>], position: usize) -> Option<Target<'a>> {
    if !before.first()?.is(&["insert", "replace"]) || back_to(before, &[]).is_some() {
        return None;
    }
    let mut head = before.iter().take_while(|token| !token.is(&["value", "values", "select"]));
    match head.position(|token| *token == Symbol('(')) {
        Some(open) => item(&before[open + 1..], position),
        None => Some(Target::Position(position)),
    }
}

/// The place of the bracket or keyword that the end of `tokens` lies within, and the number of
/// commas since.
fn back_to(tokens: &[Token], keywords: &[&str]) -> Option<(usize, usize)> {
    let (mut depth, mut commas) = (0, 0);
    for (index, token) in tokens.iter().enumerate().rev() {
        match token {
            _ if depth == 0 && (*token == Symbol('(') || token.is(keywords)) => {
                return Some((index, commas));
            }
            Symbol('(') => depth -= 1,
            Symbol(')') => depth += 1,
            Symbol(',') if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}

/// What follows the bracket that the start of `tokens` lies within.
fn past_group<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut depth = 1;
    let end = tokens.iter().position(|token| {
        depth += i32::from(*token == Symbol('(')) - i32::from(*token == Symbol(')'));
        depth == 0
    });
    end.map_or(&[], |end| &tokens[end + 1..])
}

/// An item of a list, if it is a bare column.
fn item<'a>(list: &[Token<'a>], position: usize) -> Option<Target<'a>> {
    let item = list.split(|token| matches!(token, Symbol(',' | ')'))).nth(position)?;
    column_at_start(item).filter(|(_, length)| *length == item.len()).map(|(column, _)| column)
}

/// With the number of its tokens.
fn column_at_start<'a>(tokens: &[Token<'a>]) -> Option<(Target<'a>, usize)> {
    let dots = tokens.iter().skip(1).step_by(2).take_while(|token| **token == Symbol('.')).count();
    let (column, rest) = tokens.split_at_checked(2 * dots + 1)?;
    (rest.first() != Some(&Symbol('('))).then_some((column_at_end(column)?, column.len()))
}

fn column_at_end<'a>(tokens: &[Token<'a>]) -> Option<Target<'a>> {
    match tokens {
        [column @ .., word] if word.is(&["not"]) => column_at_end(column),
        [call @ .., Symbol(')')] => {
            let (function, arguments) = call.split_at(back_to(call, &[])?.0);
            function.last()?.is(CHOOSERS).then(|| item(&arguments[1..], 0))?
        }
        [.., table, Symbol('.'), name] => {
            Some(Target::Column { table: table.name(), name: name.name()? })
        }
        [.., name] => Some(Target::Column { table: None, name: name.name()? }),
        [] => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn targets(sql: &str) -> String {
        let show = |target| match target {
            Some(Target::Column { table: Some(table), name }) => format!("{table}.{name}"),
            Some(Target::Column { name, .. }) => name.to_owned(),
            Some(Target::Position(position)) => position.to_string(),
            Some(Target::Date) => "DATE".to_owned(),
            None => "-".to_owned(),
        };
        of_placeholders(&crate::tokens::of(sql, &crisp_projection::Dialect::MYSQL))
            .map(show)
            .collect::<Vec<_>>()
            .join(" ")
    }

    const CASES: [(&str, &str); 13] = [
        ("insert into t (a, `b`, c) values (f(1, 2), ?, coalesce(?, now(6)))", "b c"),
        ("insert t values (?, ?), (?, ?) on duplicate key update b = ?", "0 1 0 1 b"),
        ("insert into s.t (a, b) select ?, ? from u where u.c > ?", "a b u.c"),
        ("update t set a = if(? is null, a, ?), b = case when ? then b else ? end", "- a - b"),
        ("select ?, '?\\'?' /* ? */ from t -- ?\n where (? is null or a >= ?) # ?", "- - a"),
        ("select 1 from t where ? < s.t.a and coalesce(?, b) <> c", "t.a c"),
        ("select 1 from t where a not between ? and ? and ? and b in (?, ?)", "a a - b b"),
        ("select 1 from t where (a, t.b) > (?, ?)", "a t.b"),
        ("select 1 from t where greatest(a, b) > ? - interval 1 day", "a"),
        ("select cast(? as datetime(6)), ? as date, unix_timestamp(?)", "DATE - DATE"),
        ("select greatest(a, ?) from t limit ?", "a -"),
        ("update t set a = concat(?, 'x'), b = (?)", "- b"),
        ("update t set /*/ a = ? */ b = ? --\x01 c = ?\n, d = ?", "b d"),
    ];

    #[test]
    fn each_placeholder_finds_its_column() {
        for (sql, expected) in CASES {
            assert_eq!(targets(sql), expected, "{sql}");
        }
    }

    #[test]
    fn any_part_of_a_statement_can_be_read() {
        for (sql, _) in CASES {
            for (front, back) in (0..sql.len()).map(|cut| sql.split_at(cut)) {
                for part in [front, back]
                    .map(|sql| crate::tokens::of(sql, &crisp_projection::Dialect::MYSQL))
                {
                    let placeholders = part.iter().filter(|token| **token == Symbol('?')).count();
                    assert_eq!(of_placeholders(&part).count(), placeholders);
                    assert!(tables(&part).len() <= 3);
                }
            }
        }
    }
}
