//! `spec.table`, on every database.

mod loading;
mod reads;
mod support;
mod values;
mod writes;
