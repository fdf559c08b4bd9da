//! What crisp asks of the cluster that it runs in.
