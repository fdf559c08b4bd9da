//! The count of a list's rows, which the database works on while the page is written.

use std::sync::Arc;

use crisp_projection::QueryKind;
use crisp_sql::{Transaction, Value};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::sync::oneshot;

use super::Read;
use crate::Error;
use crate::database::Route;
use crate::plan::Plan;
use crate::record::ResultSet;

/// It may hold a connection, so it is awaited or dropped before a client is waited for.
pub(crate) type Count = Shared<BoxFuture<'static, Result<Option<i64>, Error>>>;

impl Read {
    /// Reads a page of hand-written SQL. If it has more than `size` rows, its transaction goes on to count.
    pub(super) async fn with_count(
        &self,
        plan: &Arc<Plan>,
        route: Route,
        (size, count_values): (usize, Vec<Value>),
    ) -> Result<(ResultSet, Count), Error> {
        let (plan, limits) = (Arc::clone(plan), self.limits);
        let (values, variables) = (self.values.clone(), self.variables.clone());
        let (sender, page) = oneshot::channel();
        let transaction = async move {
            let (list, read_only) = (&plan.list, Some(Transaction::ReadOnly));
            let mut session =
                plan.database.session(route, &variables, read_only, list.timeout).await?;
            let rows = session.fetch(list, &values, limits).await?;
            let count = plan.query(QueryKind::Count).filter(|_| rows.len() > size);
            drop(sender.send(rows));
            let mut total = None;
            if let Some(count) = count {
                session.restart_clock(count.timeout).await?;
                total = Some(session.count(count, &count_values).await?);
            }
            session.end().await;
            Ok(total)
        };
        let count = transaction.boxed().shared();
        tokio::select! {
            Ok(rows) = page => Ok((rows, count)),
            Err(error) = count.clone() => Err(error),
            else => Err(Error::Closed),
        }
    }
}
