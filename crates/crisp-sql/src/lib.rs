//! Database drivers and connection pools.
