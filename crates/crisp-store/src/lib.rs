//! Kubernetes objects over SQL rows.
