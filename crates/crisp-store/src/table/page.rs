//! One statement of a table's list: the next rows by key, of a bounded size.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crisp_projection::QueryKind;
use crisp_projection::derive::{Select, TableColumn};
use crisp_sql::{Limits, Value};

use super::TablePlan;
use super::conditions::Conditions;
use crate::Error;
use crate::bindings::Bindings;
use crate::list::{Page, Wanted};
use crate::paging::Token;
use crate::plan::Plan;
use crate::query::PlannedQuery;
use crate::reads::{Fetched, Read};

pub(super) const FIRST_BATCH_ROWS: usize = 1024;
const MOST_BATCH_ROWS: usize = 8192;
/// What a batch should take, and what it may.
const BATCH_BYTES: usize = 2 << 20;
const MOST_BATCH_BYTES: usize = 16 << 20;
/// For a batch of one row, with the next that shows that more exist.
const MOST_ROW_BYTES: usize = 256 << 20;
/// To count further would cost more than the page.
const MOST_COUNTED: i64 = 20_000;

impl TablePlan {
    /// It may hold fewer rows than are wanted, although more exist.
    pub(crate) async fn read_page(
        &self,
        plan: &Arc<Plan>,
        bindings: Bindings<'_>,
        wanted: Wanted<'_>,
    ) -> Result<Page, Error> {
        let first_page = Token::default();
        let token = wanted.token.unwrap_or(&first_page);
        let counts = wanted.size.is_some() && wanted.token.is_none() && !self.facts.is_large();
        let mut size =
            self.batch_rows.load(Ordering::Relaxed).min(wanted.size.unwrap_or(usize::MAX));
        loop {
            let (list, count) = self.statements(plan, &bindings, token, size);
            let read = Read::built(plan, list, count.filter(|_| counts), size, &bindings)?;
            match plan.read(read, wanted.freshness).await {
                // The rows are wider than those before.
                Err(Error::Projection(_)) if size > 1 => size = size.div_ceil(8),
                Err(error) => return Err(error),
                Ok(Fetched { rows, total, .. }) => {
                    if let Some(width) = rows.heap_size().checked_div(rows.len()) {
                        let fitting = (BATCH_BYTES / width.max(1)).clamp(1, MOST_BATCH_ROWS);
                        // In steps, so that equal lists are cut alike and share their receipts.
                        self.batch_rows.store(1 << fitting.ilog2(), Ordering::Relaxed);
                    }
                    let cut = plan.paging.cut(&rows, Some(size), token)?;
                    let total = total.filter(|total| *total <= MOST_COUNTED).or(token.total);
                    return Ok(Page { rows, cut, total });
                }
            }
        }
    }

    /// The page's, and that of its whole list's count if the database can tell.
    fn statements(
        &self,
        plan: &Plan,
        bindings: &Bindings<'_>,
        token: &Token,
        size: usize,
    ) -> (PlannedQuery, Option<PlannedQuery>) {
        let (layout, dialect) = (self.layout(), plan.database.pool.dialect());
        let mut conditions = Conditions::of(layout, bindings, dialect.stores_as_bound);
        let mut all = layout.journal.iter().fold(layout.select(), |all, it| it.for_many_rows(all));
        all.conditions.append(&mut conditions.sql);

        // Within one namespace, the index is entered at the columns that follow it.
        let fixed = layout
            .namespace()
            .filter(|_| bindings.namespace.is_some() && layout.order().count() > 1);
        let varies = |column: &TableColumn| fixed.is_none_or(|fixed| fixed.alias != column.alias);
        let last_key = layout.order().zip(&token.keys).filter(|(column, _)| varies(column));
        let last_key: Vec<_> =
            last_key.map(|(column, key)| (column, conditions.parameter(key.to_value()))).collect();
        let mut page = Select {
            order: layout.order().filter(|it| varies(it)).map(|it| layout.sorted(it)).collect(),
            limit: Some(conditions.parameter(Value::Int(size as i64 + 1))),
            ..all.clone()
        };
        page.conditions.extend((!last_key.is_empty()).then(|| layout.after(&last_key)));

        let built = |kind, select: Select| {
            plan.built(kind, &[], &select.to_string(), |it| conditions.bind(it))
        };
        let max_bytes = if size == 1 { MOST_ROW_BYTES } else { MOST_BATCH_BYTES };
        let list = PlannedQuery {
            limits: Limits::new(size + 1, max_bytes),
            ..built(QueryKind::List, page)
        };
        (
            list,
            conditions.is_complete.then(|| built(QueryKind::Count, all.counted(MOST_COUNTED + 1))),
        )
    }
}
