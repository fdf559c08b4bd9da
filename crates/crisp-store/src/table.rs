//! A projection that gives `spec.table`: what it has beyond the plan that is derived for it.

mod conditions;
mod count;
mod page;
mod survey;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use crisp_projection::derive::{Derived, Layout, derive};
use crisp_projection::relation::Relation;
use crisp_projection::{
    Dialect, Mapping, Projection, Query, QueryKind, Refusal, ResultFormat, Statement, ValueType,
};
use crisp_sql::Limits;

pub(crate) use self::survey::{Alarm, survey};
use crate::journal::{Heads, Journal};
use crate::plan::Plan;
use crate::query::{Bind, PlannedQuery, PlannedStatement};

/// As for a query that sets none.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(10);

/// What the database last said of a table.
#[derive(Debug)]
pub(crate) struct Facts {
    relation: Relation,
    size: Size,
}

/// Against `watch.maxObjects`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Size {
    Small,
    Large,
    /// A view that is too slow to tell, which a poll would be too.
    Uncountable,
}

impl Facts {
    fn is_large(&self) -> bool {
        self.size != Size::Small
    }
}

pub(crate) struct TablePlan {
    pub facts: Arc<Facts>,
    pub derived: Derived,
    /// It offers a watch whatever its size.
    is_exempt: bool,
    /// How many rows a statement of a list asks for. It follows their width.
    batch_rows: AtomicUsize,
    counter: count::Counter,
}

impl TablePlan {
    pub(crate) fn derive(
        projection: &Projection,
        facts: Arc<Facts>,
        dialect: &Dialect,
        is_standalone: bool,
    ) -> Result<Self, Vec<Refusal>> {
        let derived = derive(projection, &facts.relation, dialect)?;
        let (batch_rows, counter) = (page::FIRST_BATCH_ROWS.into(), count::Counter::default());
        let mut table = Self { facts, derived, is_exempt: false, batch_rows, counter };
        // No garbage collector would copy it, and neither does its watch.
        table.is_exempt = is_standalone && table.layout().journal.is_some() && !table.is_scoped();
        Ok(table)
    }

    /// Whether the rows that a read finds may depend on its session.
    fn is_scoped(&self) -> bool {
        self.facts.relation.row_security
            || !self.derived.projection.spec.data_source.session_variables.is_empty()
    }

    pub(crate) fn journal(&self, heads: &Arc<Heads>) -> Option<Journal> {
        let sql = self.layout().journal.clone()?;
        Some(Journal::new(sql, self.layout().clone(), self.is_scoped(), Arc::clone(heads)))
    }

    /// The projection to compile.
    pub(crate) fn projection(&self) -> Projection {
        let mut projection = self.derived.projection.clone();
        projection.spec.watch.disabled |= self.facts.is_large() && !self.is_exempt;
        projection
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.derived.layout
    }

    /// Why no watch is offered, although the projection wants one.
    pub(crate) fn too_large_to_watch(&self) -> Option<String> {
        let watch = &self.derived.projection.spec.watch;
        let why = || match self.facts.size {
            Size::Uncountable => {
                "the view is too slow to count, so it offers no watch, since that would read \
                                  all of it at each poll; make it faster, or materialize it"
                    .to_owned()
            }
            _ => format!(
                "the table has more than {} rows, so it offers no watch, since watchers such as the garbage \
                 collector would keep a copy of each; raise watch.maxObjects if they can bear it",
                watch.max_objects()
            ),
        };
        (self.facts.is_large() && !self.is_exempt && !watch.disabled).then(why)
    }

    /// Whether a field selector may test `path`. As for a CRD, that takes a string, an integer or a boolean.
    pub(crate) fn is_selectable(&self, path: &str) -> bool {
        self.layout().fields().any(|(column, own)| {
            let is_inexact = matches!(column.value_type, ValueType::Json | ValueType::Number);
            own == path && (column.is_reference || !(is_inexact || column.is_array()))
        })
    }

    /// What the mapping calls a column of the table.
    pub(crate) fn alias_of(&self, column: &str) -> Option<&str> {
        let mut columns = self.layout().columns.iter();
        columns.find(|it| it.column.name == column).map(|it| it.alias.as_str())
    }
}

/// What is served until the catalogue has been read. It answers 503, where no kind at all would be a 404.
pub(crate) fn stand_in(projection: &Projection) -> Projection {
    let mut projection = projection.clone();
    let spec = &mut projection.spec;
    if spec.resource.schema_from.is_none() {
        let anything =
            serde_json::json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        spec.resource.schema.get_or_insert(anything);
    }
    spec.mapping = Mapping { name: Some("unread".to_owned()), ..Mapping::default() };
    spec.queries.list = Query { sql: Some("SELECT 1".to_owned()), ..Query::default() };
    projection
}

impl Plan {
    /// A query that was built for one request.
    pub(crate) fn built(
        &self,
        kind: QueryKind,
        leading: &[String],
        last: &str,
        bind: impl Fn(&str) -> Bind,
    ) -> PlannedQuery {
        let dialect = self.database.pool.dialect();
        let planned = |sql: &str| {
            let statement = Statement::parse(sql, &dialect);
            PlannedStatement {
                sql: statement.text().to_owned(),
                binds: statement.parameters().iter().map(|name| bind(name)).collect(),
                returns_rows: statement.has_returning() || sql.starts_with("SELECT"),
                field: "spec.table".into(),
                lexer: dialect.lexer,
            }
        };
        PlannedQuery {
            kind,
            leading: leading.iter().map(|sql| planned(sql)).collect(),
            last: planned(last),
            timeout: TIMEOUT,
            limits: Limits::NONE,
            format: ResultFormat::Rows,
            may_leave_row: false,
        }
    }
}
