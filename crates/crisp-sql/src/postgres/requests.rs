//! The messages that run a statement.

use bytes::BytesMut;
use postgres_protocol::message::frontend::{self, BindError};

use super::preamble::Preamble;
use super::values;
use super::wire::unsendable;
use crate::{Error, Value};

pub(super) const UNNAMED: &str = "";

/// Under the statement's own `Sync`, so that it is skipped if any of this fails.
pub(super) fn write_preamble(preamble: &Preamble, out: &mut BytesMut) -> Result<(), Error> {
    preamble.statements().try_for_each(|(sql, values)| {
        frontend::parse(UNNAMED, sql, [], out).map_err(unsendable)?;
        bind_and_execute(UNNAMED, values, out)
    })
}

pub(super) fn parse_and_describe(name: &str, sql: &str, out: &mut BytesMut) -> Result<(), Error> {
    frontend::parse(name, sql, [], out).map_err(unsendable)?;
    frontend::describe(b'S', name, out).map_err(unsendable)
}

pub(super) fn bind_and_execute(
    name: &str,
    values: &[Value],
    out: &mut BytesMut,
) -> Result<(), Error> {
    let encode = |value, out: &mut BytesMut| Ok(values::encode(value, out));
    frontend::bind(UNNAMED, name, [], values, encode, [], out).map_err(|error| match error {
        BindError::Serialization(error) => unsendable(error),
        BindError::Conversion(error) => unsendable(std::io::Error::other(error)),
    })?;
    // With no row limit, which would switch parallel plans off.
    frontend::execute(UNNAMED, 0, out).map_err(unsendable)
}
