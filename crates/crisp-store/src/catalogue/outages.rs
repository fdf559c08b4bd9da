//! Which of the databases in use have stopped answering.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use crisp_sql::{ErrorKind, Pool};
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::plan::Plan;

/// The second is for a busy pool, and outlasts the queries that are ahead in its queue.
const PATIENCE: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(20)];

/// Pools are known by their labels, so that one that many projections share is asked once.
#[derive(Default)]
pub(super) struct Outages {
    causes: HashMap<String, String>,
    asked: HashSet<String>,
    probes: JoinSet<(String, Option<String>)>,
}

impl Outages {
    pub(super) fn probe<'a>(&mut self, plans: impl Iterator<Item = &'a Plan>) {
        let probed = plans.filter(|plan| is_probed(plan)).flat_map(pools);
        let pools: HashMap<&str, &Pool> = probed.map(|pool| (pool.label(), pool)).collect();
        self.causes.retain(|label, _| pools.contains_key(label.as_str()));
        for pool in pools.into_values().filter(|pool| self.asked.insert(pool.label().to_owned())) {
            let pool = pool.clone();
            self.probes.spawn(async move { (pool.label().to_owned(), outage(&pool).await) });
        }
    }

    /// Waits until a database goes away or comes back.
    pub(super) async fn changed(&mut self) {
        while let Some(finished) = self.probes.join_next().await {
            let Ok((label, cause)) = finished else { continue };
            self.asked.remove(&label);
            // An outage keeps its first cause, so that it is reported once.
            match cause {
                Some(cause) if !self.causes.contains_key(&label) => {
                    self.causes.insert(label, cause);
                    return;
                }
                None if self.causes.remove(&label).is_some() => return,
                _ => {}
            }
        }
        std::future::pending().await
    }

    pub(super) fn of_primary(&self, plan: &Plan) -> Option<&String> {
        self.causes.get(plan.database.pool.label()).filter(|_| is_probed(plan))
    }

    pub(super) fn of_replica(&self, plan: &Plan) -> Option<&String> {
        self.causes.get(plan.database.replica.as_ref()?.pool.label()).filter(|_| is_probed(plan))
    }
}

/// Whoever pauses a projection or switches keep-alive off wants the database left alone.
fn is_probed(plan: &Plan) -> bool {
    !plan.spec.paused && plan.spec.data_source.keep_alive_interval().is_some()
}

fn pools(plan: &Plan) -> impl Iterator<Item = &Pool> {
    let replica = plan.database.replica.iter().map(|replica| &replica.pool);
    std::iter::once(&plan.database.pool).chain(replica)
}

/// A pool checks a connection before it gives it out. One that stays busy has a live database.
async fn outage(pool: &Pool) -> Option<String> {
    for patience in PATIENCE {
        match pool.acquire(Instant::now() + patience).await {
            Ok(_) => break,
            Err(cause) if cause.kind() == ErrorKind::Timeout => {}
            Err(cause) => return Some(cause.to_string()),
        }
    }
    None
}
