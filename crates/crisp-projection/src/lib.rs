//! The CustomResourceProjection format.
