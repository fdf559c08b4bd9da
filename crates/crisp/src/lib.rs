//! Serves SQL rows as Kubernetes custom resources.
