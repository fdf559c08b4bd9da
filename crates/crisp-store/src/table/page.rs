//! One statement of a table's list: the next rows by key, of a bounded size.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crisp_projection::QueryKind;
use crisp_projection::derive::{Select, TableColumn};
use crisp_sql::{Limits, Value};

use super::TablePlan;
use super::conditions::Conditions;
use super::count::MOST_COUNTED;
use crate::Error;
use crate::bindings::Bindings;
use crate::journal::Unjoined;
use crate::list::{Page, Wanted};
use crate::paging::Token;
use crate::plan::Plan;
use crate::query::PlannedQuery;
use crate::reads::{Built, Fetched, Read};

pub(super) const FIRST_BATCH_ROWS: usize = 1024;
const MOST_BATCH_ROWS: usize = 8192;
/// What a batch should take, and what it may.
const BATCH_BYTES: usize = 2 << 20;
const MOST_BATCH_BYTES: usize = 16 << 20;
/// For a batch of one row, with the next that shows that more exist.
const MOST_ROW_BYTES: usize = 256 << 20;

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
            match plan.read(Read::built(plan, list, &bindings)?, wanted.freshness).await {
                // The rows are wider than those before.
                Err(Error::Projection(_)) if size > 1 => size = size.div_ceil(8),
                Err(error) => return Err(error),
                Ok(Fetched { rows, .. }) => {
                    if let Some(width) = rows.heap_size().checked_div(rows.len()) {
                        let fitting = (BATCH_BYTES / width.max(1)).clamp(1, MOST_BATCH_ROWS);
                        // In steps, so that equal lists are cut alike and share their receipts.
                        self.batch_rows.store(1 << fitting.ilog2(), Ordering::Relaxed);
                    }
                    let cut = plan.paging.cut(&rows, Some(size), token)?;
                    let count = count.filter(|_| counts && cut.next.is_some());
                    let count = count.map(|query| Built { query, unjoined: None });
                    let count = count.map(|it| Read::built(plan, it, &bindings)).transpose()?;
                    let count = count.map(|it| self.counter.count(plan, it, wanted.freshness));
                    return Ok(Page { rows, cut, count });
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
    ) -> (Built, Option<PlannedQuery>) {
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

        let built = |kind, sql: &str| plan.built(kind, &[], sql, |it| conditions.bind(it));
        let max_bytes = if size == 1 { MOST_ROW_BYTES } else { MOST_BATCH_BYTES };
        // One row more shows that more exist, and the records come with one for the kind.
        let list = |sql: &str| PlannedQuery {
            limits: Limits::new(size + 2, max_bytes),
            ..built(QueryKind::List, sql)
        };
        let journal = layout.journal.as_ref().filter(|_| !conditions.reads_records);
        let unjoined = journal.and_then(|journal| journal.unjoined(layout, page.clone()));
        let unjoined = unjoined.map(|(rows, records)| Unjoined {
            rows: list(&rows.to_string()),
            records: list(&records),
        });
        let count = || built(QueryKind::Count, &all.counted(MOST_COUNTED + 1).to_string());
        (Built { query: list(&page.to_string()), unjoined }, conditions.is_complete.then(count))
    }
}
