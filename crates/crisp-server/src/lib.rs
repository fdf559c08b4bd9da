//! The Kubernetes API protocol over a catalogue of projections.
