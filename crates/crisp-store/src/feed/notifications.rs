//! `watch.notify`: one listening connection for all of a projection's feeds.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::schedule::Missed;
use crate::observation::Observation;
use crate::plan::Plan;

/// Listens until the last clone drops.
pub(super) type Listening = Arc<AbortOnDropHandle<()>>;

#[derive(Default)]
pub(super) struct Notifications(Mutex<Weak<AbortOnDropHandle<()>>>);

impl Notifications {
    pub(super) fn listen(&self, plan: &Arc<Plan>, channel: &str) -> Listening {
        let mut shared = self.0.lock();
        shared.upgrade().unwrap_or_else(|| {
            let (mut listener, plan) = (plan.database.pool.listen(channel), plan.clone());
            let listening = Arc::new(AbortOnDropHandle::new(tokio::spawn(async move {
                loop {
                    listener.changed().await;
                    plan.report(Observation::Notified);
                    plan.feeds.note(Missed::Changes);
                }
            })));
            *shared = Arc::downgrade(&listening);
            listening
        })
    }
}
