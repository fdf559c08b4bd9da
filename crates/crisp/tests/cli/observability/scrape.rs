//! An answer of `/metrics`.

use std::collections::{BTreeMap, BTreeSet};

use crisp_testbed::{Client, wait_until};

pub(super) struct Scrape {
    pub text: String,
}

impl Scrape {
    #[track_caller]
    pub(super) fn of(client: &Client) -> Self {
        let answer = client.get("/metrics");
        assert_eq!(answer.status, 200, "{answer:?}");
        Self { text: answer.text() }
    }

    /// The first in which `selector` adds up to a value that is `wanted`.
    #[track_caller]
    pub(super) fn when(client: &Client, selector: &str, wanted: impl Fn(f64) -> bool) -> Self {
        wait_until(selector, || {
            Some(Self::of(client)).filter(|now| now.sum(selector).is_some_and(&wanted))
        })
    }

    /// Each sample's name, its labels as `key=value`, and its value. No label here holds a comma.
    fn samples(&self) -> impl Iterator<Item = (&str, Vec<String>, f64)> {
        self.text.lines().filter(|line| !line.starts_with('#')).map(|line| {
            let (series, value) = line.rsplit_once(' ').unwrap();
            let (name, labels) =
                series.trim_end_matches('}').split_once('{').unwrap_or((series, ""));
            let labels = labels.split_terminator(',').map(|label| label.replace('"', ""));
            (name, labels.collect(), value.parse().unwrap())
        })
    }

    /// Adds up the samples of `name key=value ...`. The name may leave out `kube_crisp_`.
    pub(super) fn sum(&self, selector: &str) -> Option<f64> {
        let words: Vec<_> = selector.split(' ').collect();
        let selected = self.samples().filter(|(name, labels, _)| {
            name.trim_start_matches("kube_crisp_") == words[0]
                && words[1..].iter().all(|wanted| labels.iter().any(|label| label == wanted))
        });
        selected.map(|(.., value)| value).reduce(|sum, value| sum + value)
    }

    #[track_caller]
    pub(super) fn expect(&self, sums: &[(&str, u32)]) {
        for (selector, sum) in sums {
            assert_eq!(
                self.sum(selector),
                Some((*sum).into()),
                "{selector}\n{}",
                self.without_buckets()
            );
        }
    }

    /// The names of the labels, by the name of the series.
    pub(super) fn labels(&self) -> BTreeMap<&str, BTreeSet<String>> {
        let key = |label: &String| label.split_once('=').unwrap().0.to_owned();
        self.samples().map(|(name, labels, _)| (name, labels.iter().map(key).collect())).collect()
    }

    fn without_buckets(&self) -> String {
        let lines = self.text.split_inclusive('\n');
        lines.filter(|line| !line.starts_with('#') && !line.contains("_bucket{")).collect()
    }
}
