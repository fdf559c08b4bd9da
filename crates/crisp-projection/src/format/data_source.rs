//! `spec.dataSource`: which database, and how to connect to it.

use std::{collections::BTreeMap, time::Duration};

use crisp_api::duration::GoDuration;
use serde::Deserialize;

use super::{positive, unless_empty, unless_off};
use crate::ParameterSource;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DataSource {
    /// The name of a [`Dialect`](crate::Dialect).
    pub driver: String,
    pub secret_ref: SecretRef,
    #[serde(default, deserialize_with = "unless_empty")]
    pub dsn_key: Option<String>,
    pub read_secret_ref: Option<SecretRef>,
    #[serde(default, deserialize_with = "unless_empty")]
    pub read_dsn_key: Option<String>,
    pub auth: Option<Auth>,
    pub max_open_conns: Option<i32>,
    pub max_idle_conns: Option<i32>,
    pub conn_max_lifetime: Option<GoDuration>,
    pub conn_max_idle_time: Option<GoDuration>,
    pub keep_alive_interval: Option<GoDuration>,
    pub prepared_statements: Option<bool>,
    #[serde(default)]
    pub statement_timeout: bool,
    pub max_concurrent_queries: Option<i32>,
    #[serde(default)]
    pub session_variables: Vec<SessionVariable>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecretRef {
    pub name: String,
    pub namespace: String,
}

/// A password that is obtained for each connection.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Auth {
    pub provider: String,
    #[serde(default)]
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SessionVariable {
    pub name: String,
    pub from: ParameterSource,
    #[serde(default)]
    pub value: String,
}

impl DataSource {
    pub fn dsn_key(&self) -> &str {
        self.dsn_key.as_deref().unwrap_or("dsn")
    }

    pub fn read_dsn_key(&self) -> &str {
        self.read_dsn_key.as_deref().unwrap_or(self.dsn_key())
    }

    /// The pool's size, given the server's cap on every pool.
    pub fn max_open_conns(&self, cap: usize) -> usize {
        positive(self.max_open_conns).map_or(cap, |size| size.min(cap))
    }

    /// Idle connections kept, given the server's cap on every pool.
    pub fn max_idle_conns(&self, cap: usize) -> usize {
        let size = self.max_open_conns(cap);
        positive(self.max_idle_conns).map_or(size, |idle| idle.min(size))
    }

    pub fn conn_max_lifetime(&self) -> Duration {
        self.conn_max_lifetime.and_then(GoDuration::positive).unwrap_or(Duration::from_mins(30))
    }

    pub fn conn_max_idle_time(&self) -> Option<Duration> {
        self.conn_max_idle_time.and_then(GoDuration::positive)
    }

    /// `None` if idle connections are not pinged.
    pub fn keep_alive_interval(&self) -> Option<Duration> {
        unless_off(self.keep_alive_interval, Duration::from_secs(30))
    }

    pub fn prepared_statements(&self) -> bool {
        self.prepared_statements.unwrap_or(true)
    }

    /// The limit on queries in flight, given the server's cap on every pool. `None` is no limit.
    pub fn max_concurrent_queries(&self, cap: usize) -> Option<usize> {
        match self.max_concurrent_queries {
            None => Some(self.max_open_conns(cap)),
            limit => positive(limit),
        }
    }
}
