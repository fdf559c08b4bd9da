//! Runs the journal's statements, whose text follows the number of rows that they are about.

use crisp_projection::Statement;
use crisp_sql::{Call, Limits, Rows, Value};

use super::Session;
use crate::Error;

/// A statement with more values is unlikely to come again.
const MOST_PREPARED_VALUES: usize = 32;

impl Session<'_> {
    /// `sql` takes `values` as `:p0`, `:p1` and so on.
    pub(crate) async fn ask(&mut self, sql: &str, values: &[Value]) -> Result<Rows, Error> {
        let (statement, values) = self.bound(sql, values);
        let rows = self.lease.query(self.unplanned(&statement, &values), Limits::NONE).await;
        Ok(rows.inspect_err(|cause| self.note(cause))?)
    }

    /// Likewise, for the number of rows that it matches.
    pub(crate) async fn tell(&mut self, sql: &str, values: &[Value]) -> Result<u64, Error> {
        let (statement, values) = self.bound(sql, values);
        let matched = self.lease.execute(self.unplanned(&statement, &values)).await;
        Ok(matched.inspect_err(|cause| self.note(cause))?)
    }

    /// For a transaction that is about to read the journal's head, which steers its later plans.
    pub(crate) fn keep_plans(&mut self) {
        self.keeps_plans = true;
    }

    /// A plan that was made while the journal was empty would read all of it for each row.
    pub(super) fn plans_go_stale(&self) -> bool {
        self.database.journal.as_ref().is_some_and(|journal| journal.sql.keeps_plans())
    }

    fn bound(&self, sql: &str, values: &[Value]) -> (Statement, Vec<Value>) {
        let statement = Statement::parse(sql, &self.database.pool.dialect());
        let value =
            |name: &String| values.get(name.strip_prefix('p')?.parse::<usize>().ok()?).cloned();
        let values =
            statement.parameters().iter().map(|name| value(name).unwrap_or(Value::Null)).collect();
        (statement, values)
    }

    fn unplanned<'b>(&self, statement: &'b Statement, values: &'b [Value]) -> Call<'b> {
        let prepared = self.database.prepared
            && values.len() <= MOST_PREPARED_VALUES
            && (self.keeps_plans || !self.plans_go_stale());
        Call::new(statement.text(), values, self.deadline).with_prepared(prepared)
    }
}
