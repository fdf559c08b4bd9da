//! `spec.table`, on every database.

mod awkward;
mod loading;
mod reads;
mod support;
mod values;
mod writes;
