//! The rules of the Kubernetes API, free of I/O.
