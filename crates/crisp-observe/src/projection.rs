//! Hands what is reported of a projection to its metrics, the log and the current request.

use std::any::Any;
use std::sync::Arc;

use crisp_server::Note;
use crisp_store::Resource;
use crisp_store::observation::{Observation, Observed, ProjectionObserver};

use crate::metrics::ProjectionSeries;

pub(crate) struct Subscriber {
    pub observed: Observed,
    pub series: Arc<ProjectionSeries>,
    pub traced: bool,
}

impl Subscriber {
    pub(crate) fn of(resource: &Resource) -> Option<&Self> {
        (resource.observer()? as &dyn Any).downcast_ref()
    }
}

impl ProjectionObserver for Subscriber {
    fn observe(&self, observation: &Observation<'_>) {
        self.series.count(observation);
        if let Observation::Write { verb, sql, rows } = observation {
            let Observed { projection, resource, datasource, .. } = &self.observed;
            tracing::debug!(
                projection,
                resource,
                verb,
                datasource,
                statement = sql.to_string(),
                rows,
                "write"
            );
        }
        if let Observation::Request { .. } | Observation::Write { .. } | Observation::Step { .. } =
            observation
        {
            Note::Store(&self.observed, observation).record();
        }
    }

    fn wants_steps(&self) -> bool {
        self.traced
    }
}
