//! Metrics, traces and audit events, from what the server and the store report.
