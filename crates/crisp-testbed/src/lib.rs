//! Real databases and a real control plane for tests.
