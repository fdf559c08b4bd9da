//! Metrics that share an owner, and the merging of several owners' into one answer.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use prometheus::core::Collector;
use prometheus::proto::MetricFamily;
use prometheus::{
    CounterVec, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGaugeVec, Opts, Result,
    TextEncoder,
};

#[derive(Default)]
pub(super) struct Set {
    /// Given to the metrics that are defined from now on.
    labels: Vec<(&'static str, String)>,
    collectors: Vec<Box<dyn Collector>>,
}

impl Set {
    pub(super) fn label(&mut self, name: &'static str, value: &str) {
        self.labels.push((name, value.to_owned()));
    }

    pub(super) fn counter(&mut self, name: &str, help: &str) -> Result<IntCounter> {
        IntCounter::with_opts(self.options(name, help)).map(|metric| self.keep(metric))
    }

    pub(super) fn counters(
        &mut self,
        name: &str,
        help: &str,
        labels: &[&str],
    ) -> Result<IntCounterVec> {
        IntCounterVec::new(self.options(name, help), labels).map(|metric| self.keep(metric))
    }

    pub(super) fn float_counters(
        &mut self,
        name: &str,
        help: &str,
        labels: &[&str],
    ) -> Result<CounterVec> {
        CounterVec::new(self.options(name, help), labels).map(|metric| self.keep(metric))
    }

    pub(super) fn gauges(
        &mut self,
        name: &str,
        help: &str,
        labels: &[&str],
    ) -> Result<IntGaugeVec> {
        IntGaugeVec::new(self.options(name, help), labels).map(|metric| self.keep(metric))
    }

    pub(super) fn histograms(
        &mut self,
        name: &str,
        help: &str,
        labels: &[&str],
        buckets: Vec<f64>,
    ) -> Result<HistogramVec> {
        let options = HistogramOpts { common_opts: self.options(name, help), buckets };
        HistogramVec::new(options, labels).map(|metric| self.keep(metric))
    }

    fn options(&self, name: &str, help: &str) -> Opts {
        let labels = self.labels.iter();
        labels
            .fold(Opts::new(name, help), |options, (name, value)| options.const_label(*name, value))
    }

    fn keep<C: Collector + Clone + 'static>(&mut self, collector: C) -> C {
        self.collectors.push(Box::new(collector.clone()));
        collector
    }
}

/// Each name may appear once in an answer.
#[derive(Default)]
pub(super) struct Scrape(BTreeMap<String, MetricFamily>);

impl Scrape {
    pub(super) fn add(&mut self, set: &Set) {
        let families = set.collectors.iter().flat_map(|collector| collector.collect());
        for mut family in families.filter(|family| !family.get_metric().is_empty()) {
            match self.0.entry(family.name().to_owned()) {
                Entry::Vacant(entry) => drop(entry.insert(family)),
                Entry::Occupied(mut entry) => {
                    entry.get_mut().mut_metric().extend(family.take_metric())
                }
            }
        }
    }

    pub(super) fn encode(self) -> Result<String> {
        TextEncoder::new().encode_to_string(&self.0.into_values().collect::<Vec<_>>())
    }
}
