//! A feed's task: it polls while anyone watches, and ends once the feed has been idle for a while.

use std::error::Error as _;
use std::sync::Arc;

use crisp_projection::OnUnmappableRow;

use super::Feed;
use super::entry::Entry;
use super::state::{Objects, Step};
use crate::Error;
use crate::bindings::Bindings;
use crate::plan::Plan;

pub(super) async fn run(plan: Arc<Plan>, feed: Arc<Feed>) {
    let mut last_failure = None;
    loop {
        let step = feed.state.lock().next_step(plan.spec.watch.poll_interval());
        match step {
            Step::Poll(waiters) => {
                let outcome = poll(&plan, &feed).await;
                log_change(&plan, &mut last_failure, outcome.as_ref().err());
                waiters.into_iter().for_each(|waiter| drop(waiter.send(outcome.clone())));
            }
            Step::SleepUntil(_) if plan.feeds.retire(&feed) => return,
            Step::SleepUntil(time) => {
                drop(tokio::time::timeout_at(time, feed.wake.notified()).await)
            }
            Step::Stop => return,
        }
    }
}

async fn poll(plan: &Plan, feed: &Feed) -> Result<(), Error> {
    let objects =
        read_all(plan, feed).await.inspect_err(|error| feed.state.lock().fail_poll(error))?;
    plan.feeds.let_commits_land().await;
    feed.state.lock().apply_poll(objects);
    Ok(())
}

async fn read_all(plan: &Plan, feed: &Feed) -> Result<Objects, Error> {
    let query = plan.query(plan.feeds.poll_query).unwrap_or(&plan.list);
    let mapper = &plan.versions[0].mapper;
    let bindings = Bindings {
        limit: Some(query.unpaged_limit()),
        ..Bindings::new(mapper, feed.caller.as_deref())
    };
    let rows =
        plan.database.session(query.timeout).await?.fetch(query, &bindings, query.limits).await?;

    let mut objects = Objects::new();
    for record in rows.iter() {
        match Entry::of(plan, record) {
            Ok(entry) => drop(objects.insert(entry.key().clone(), Arc::new(entry))),
            // A column that the table has lost must not read as the deletion of every row.
            Err(cause)
                if mapper.on_unmappable_row() == OnUnmappableRow::Fail || rows.lacks_a_column() =>
            {
                // The watchers may be confined to another namespace than the row's.
                tracing::warn!(projection = plan.name, %cause, "a polled row cannot be mapped");
                let column = crisp_api::Quoted(&cause.column);
                return Err(Error::Projection(format!(
                    "a row cannot be mapped because of column {column}"
                )));
            }
            Err(_) => {}
        }
    }
    Ok(objects)
}

fn log_change(plan: &Plan, last_failure: &mut Option<String>, error: Option<&Error>) {
    let failure =
        error.map(|error| error.source().map_or_else(|| error.to_string(), ToString::to_string));
    match &failure {
        _ if failure == *last_failure => {}
        Some(cause) => tracing::warn!(projection = plan.name, cause, "the watch cannot poll"),
        None => tracing::info!(projection = plan.name, "the watch polls again"),
    }
    *last_failure = failure;
}
