//! A projection's queries, compiled: each `:name` is resolved once, at load.

use std::time::Duration;

use crisp_api::{Object, UserInfo};
use crisp_projection::lexer::{self, Token, TokenKind};
use crisp_projection::{
    Dialect, FieldPath, LexerRules, Parameter, ParameterSource, ProjectionSpec, Query, QueryKind,
    Refusal, ResultFormat, SessionVariable, Statement, ValueType,
};
use crisp_sql::{Limits, Value};

use crate::Error;
use crate::bindings::Bindings;
use crate::mapper::bind_value;
use crate::record::{ColumnId, Columns};

/// A `:name` in a statement.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Bind {
    Constant(Value),
    Namespace,
    Name,
    /// `RequestNamespace` and `RequestName`, which are never NULL.
    OrEmpty(Box<Bind>),
    NameNot,
    Limit,
    Offset,
    After,
    Since,
    ResourceVersion,
    LabelSelector,
    Caller(CallerPart),
    /// A selector on the field, or else the column, which on a read has a value only as part of the name.
    Column {
        selectable: Option<String>,
        column: Option<ColumnId>,
    },
    SelectableNot(String),
    Label {
        column: String,
        operator: LabelOperator,
    },
    Field {
        path: Vec<String>,
        value_type: ValueType,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallerPart {
    Name,
    Uid,
    Groups,
    Extra,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LabelOperator {
    Equals,
    NotEquals,
    In,
}

#[derive(Debug)]
pub(crate) struct PlannedStatement {
    pub sql: String,
    pub binds: Vec<Bind>,
    pub returns_rows: bool,
    /// Where the projection has it.
    pub field: FieldPath,
    pub lexer: LexerRules,
}

impl PlannedStatement {
    pub(crate) fn tokens(&self) -> Vec<Token<'_>> {
        lexer::tokens(&self.sql, &self.lexer)
    }

    fn is_delete(&self) -> bool {
        let first = self.tokens().into_iter().find(|it| it.kind == TokenKind::Word);
        first.is_some_and(|word| word.text.eq_ignore_ascii_case("delete"))
    }
}

#[derive(Debug)]
pub(crate) struct PlannedQuery {
    pub kind: QueryKind,
    /// Run first, for their effects.
    pub leading: Vec<PlannedStatement>,
    /// Gives the result.
    pub last: PlannedStatement,
    pub timeout: Duration,
    pub limits: Limits,
    pub format: ResultFormat,
    /// It is a delete that may leave its row, since it is not just one DELETE.
    pub may_leave_row: bool,
}

impl PlannedQuery {
    pub(crate) fn compile(
        kind: QueryKind,
        query: &Query,
        spec: &ProjectionSpec,
        columns: &Columns,
        dialect: &Dialect,
    ) -> Result<Self, Refusal> {
        let field = FieldPath::from(kind.field());
        let resolve = |name: &String| match query
            .parameters
            .iter()
            .rposition(|declared| declared.name == *name)
        {
            Some(index) => {
                declared_bind(&query.parameters[index], &field.key("parameters").index(index))
            }
            None => built_in_bind(name)
                .or_else(|| column_bind(name, spec, columns))
                .ok_or_else(|| Refusal::new(&field, format!("unknown parameter :{name}"))),
        };
        let mut statements = Vec::new();
        for (index, sql) in query.statements().iter().enumerate() {
            let statement = Statement::parse(sql, dialect);
            statements.push(PlannedStatement {
                sql: statement.text().to_owned(),
                binds: statement.parameters().iter().map(resolve).collect::<Result<_, _>>()?,
                lexer: dialect.lexer,
                returns_rows: !kind.is_write() || statement.has_returning(),
                field: if query.sql.is_some() {
                    field.key("sql")
                } else {
                    field.key("statements").index(index)
                },
            });
        }
        let may_leave_row =
            kind == QueryKind::Delete && !matches!(&statements[..], [only] if only.is_delete());
        let last = statements.pop().ok_or_else(|| Refusal::new(&field, "set sql or statements"))?;
        let limits = Limits::new(query.max_rows(), query.max_bytes());
        Ok(Self {
            kind,
            leading: statements,
            last,
            timeout: query.timeout(),
            limits,
            format: query.result_format,
            may_leave_row,
        })
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = &PlannedStatement> {
        self.leading.iter().chain([&self.last])
    }

    fn all_binds(&self) -> impl Iterator<Item = &Bind> {
        self.statements().flat_map(|statement| &statement.binds)
    }

    pub(crate) fn binds(&self, wanted: &Bind) -> bool {
        self.all_binds().any(|bind| {
            bind == wanted || matches!(bind, Bind::OrEmpty(inner) if **inner == *wanted)
        })
    }

    pub(crate) fn binds_column(&self, wanted: ColumnId) -> bool {
        self.all_binds()
            .any(|bind| matches!(bind, Bind::Column { column, .. } if *column == Some(wanted)))
    }

    /// The parts of the object that it reads through declared parameters, as in the main version.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &[String]> {
        self.all_binds().filter_map(|bind| match bind {
            Bind::Field { path, .. } => Some(path.as_slice()),
            _ => None,
        })
    }

    pub(crate) fn caller_parts(&self) -> impl Iterator<Item = CallerPart> {
        self.all_binds()
            .filter_map(|bind| if let Bind::Caller(part) = bind { Some(*part) } else { None })
    }

    /// `:limit` for a read of everything: one row too many, so that an overflow fails rather than being cut off.
    pub(crate) fn unpaged_limit(&self) -> i64 {
        match self.format {
            ResultFormat::Rows => {
                i64::try_from(self.limits.max_rows).map_or(i64::MAX, |rows| rows.saturating_add(1))
            }
            ResultFormat::JsonArray => i32::MAX.into(),
        }
    }

    /// The values of every statement, one after another.
    pub(crate) fn values(&self, bindings: &Bindings<'_>) -> Result<Vec<Value>, Error> {
        self.all_binds().map(|bind| bindings.value(bind)).collect()
    }

    /// Whether each bind has the same value with both, or none with either.
    pub(crate) fn binds_alike(&self, left: &Bindings<'_>, right: &Bindings<'_>) -> bool {
        self.all_binds().all(|bind| left.value(bind).ok() == right.value(bind).ok())
    }
}

impl CallerPart {
    pub(crate) fn of(self, caller: &UserInfo) -> Option<String> {
        match self {
            Self::Name => Some(caller.name.clone()),
            Self::Uid => Some(caller.uid.clone()).filter(|uid| !uid.is_empty()),
            Self::Groups => {
                serde_json::to_string(&caller.groups).ok().filter(|_| !caller.groups.is_empty())
            }
            Self::Extra => {
                serde_json::to_string(&caller.extra).ok().filter(|_| !caller.extra.is_empty())
            }
        }
    }
}

/// The value of a parameter `from: Field`.
pub(crate) fn field_value(
    object: &Object,
    path: &[String],
    value_type: ValueType,
) -> Result<Value, Error> {
    let whole;
    let value = if path
        .first()
        .is_some_and(|first| matches!(first.as_str(), "metadata" | "apiVersion" | "kind"))
    {
        whole = object.to_value();
        path.iter().try_fold(&whole, |value, name| value.get(name))
    } else {
        object.get(path)
    };
    bind_value(value, value_type, &path.join(".")).map_err(|error| Error::Invalid(vec![error]))
}

/// A session variable takes its value as a declared parameter of type `string` does.
pub(crate) fn variable_bind(variable: &SessionVariable) -> Result<(String, Bind), Refusal> {
    let SessionVariable { name, from, value } = variable.clone();
    let parameter = Parameter { name, from, value, path: String::new(), r#type: ValueType::String };
    let bind = declared_bind(&parameter, &"spec.dataSource.sessionVariables".into())?;
    Ok((parameter.name, bind))
}

fn declared_bind(parameter: &Parameter, field: &FieldPath) -> Result<Bind, Refusal> {
    Ok(match parameter.from {
        ParameterSource::Value => Bind::Constant(constant(parameter).ok_or_else(|| {
            Refusal::new(field.key("value"), format!("cannot be read as {}", parameter.r#type))
        })?),
        ParameterSource::RequestNamespace => Bind::OrEmpty(Box::new(Bind::Namespace)),
        ParameterSource::RequestName => Bind::OrEmpty(Box::new(Bind::Name)),
        ParameterSource::RequestUser => Bind::Caller(CallerPart::Name),
        ParameterSource::RequestUserUid => Bind::Caller(CallerPart::Uid),
        ParameterSource::RequestUserGroups => Bind::Caller(CallerPart::Groups),
        ParameterSource::RequestUserExtra => Bind::Caller(CallerPart::Extra),
        ParameterSource::LabelSelector => Bind::LabelSelector,
        ParameterSource::Field => Bind::Field {
            path: parameter.path.split('.').map(str::to_owned).collect(),
            value_type: parameter.r#type,
        },
    })
}

fn constant(parameter: &Parameter) -> Option<Value> {
    let text = parameter.value.clone();
    match parameter.r#type {
        ValueType::Json => serde_json::from_str::<serde::de::IgnoredAny>(&text)
            .is_ok()
            .then_some(Value::Text(text)),
        value_type => bind_value(Some(&text.into()), value_type, "").ok(),
    }
}

fn built_in_bind(name: &str) -> Option<Bind> {
    Some(match name {
        "namespace" => Bind::Namespace,
        "name" => Bind::Name,
        "name_not" => Bind::NameNot,
        "limit" => Bind::Limit,
        "offset" => Bind::Offset,
        "after" => Bind::After,
        "since" => Bind::Since,
        "resourceVersion" => Bind::ResourceVersion,
        "labelSelector" => Bind::LabelSelector,
        "user" => Bind::Caller(CallerPart::Name),
        "userUID" => Bind::Caller(CallerPart::Uid),
        "userGroups" => Bind::Caller(CallerPart::Groups),
        "userExtra" => Bind::Caller(CallerPart::Extra),
        _ => return None,
    })
}

fn column_bind(name: &str, spec: &ProjectionSpec, columns: &Columns) -> Option<Bind> {
    let selectable = |column: &str| {
        let field = spec
            .resource
            .selectable_fields
            .iter()
            .find(|field| field.column.as_deref() == Some(column))?;
        Some(field.selector().to_owned())
    };
    if selectable(name).is_some() || columns.id(name).is_some() {
        return Some(Bind::Column { selectable: selectable(name), column: columns.id(name) });
    }
    let versions = spec.served_versions();
    let is_label = |column: &&str| {
        versions.iter().flat_map(|v| v.mapping.labels.values()).any(|label| label == column)
    };
    let operators = [
        ("", LabelOperator::Equals),
        ("_not", LabelOperator::NotEquals),
        ("_in", LabelOperator::In),
    ];
    let label = operators.into_iter().find_map(|(suffix, operator)| {
        let column = name.strip_prefix("label_")?.strip_suffix(suffix).filter(is_label)?;
        Some(Bind::Label { column: column.to_owned(), operator })
    });
    let excluded = name.strip_suffix("_not").and_then(selectable).map(Bind::SelectableNot);
    label.or(excluded)
}
