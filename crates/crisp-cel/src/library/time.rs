//! Timestamps and durations.

use crisp_api::{Quoted, duration::GoDuration, formats};
use jiff::{civil::DateTime, tz::TimeZone};

use super::{Arguments, Body, Library, for_each};
use crate::{Context, EvalError, Timestamp, Value, error::fail, evaluator::Outcome};

const SECOND: i64 = 1_000_000_000;
/// The steps for finding a zone by its name, which may read a file.
const ZONE_STEPS: usize = 64;

pub(super) fn declare(library: &mut Library) {
    library.add(&for_each("duration int string", "duration($) -> duration"), |values, context| {
        context.allocate(values.value(0)?.byte_size())?;
        to_duration(values.value(0)?)
    });
    library.add(
        &for_each("timestamp int string", "timestamp($) -> timestamp"),
        |values, context| {
            context.allocate(values.value(0)?.byte_size())?;
            to_timestamp(values.value(0)?)
        },
    );
    let of_timestamps: [(&str, Body); 10] = [
        ("getFullYear", |values, context| Ok(civil(values, context)?.0.into())),
        ("getMonth", |values, context| part(values, context, |it| (it.month() - 1).into())),
        ("getDayOfYear", |values, context| part(values, context, |it| it.day_of_year() - 1)),
        ("getDayOfMonth", |values, context| part(values, context, |it| (it.day() - 1).into())),
        ("getDate", |values, context| part(values, context, |it| it.day().into())),
        ("getDayOfWeek", |values, context| {
            part(values, context, |it| it.weekday().to_sunday_zero_offset().into())
        }),
        ("getHours", |values, context| part(values, context, |it| it.hour().into())),
        ("getMinutes", |values, context| part(values, context, |it| it.minute().into())),
        ("getSeconds", |values, context| part(values, context, |it| it.second().into())),
        ("getMilliseconds", |values, context| part(values, context, DateTime::millisecond)),
    ];
    for (name, body) in of_timestamps {
        library.add(&for_each(name, "timestamp.$() -> int; timestamp.$(string) -> int"), body);
    }
    library.add("duration.getHours() -> int", |values, _| count(values, 3600 * SECOND));
    library.add("duration.getMinutes() -> int", |values, _| count(values, 60 * SECOND));
    library.add("duration.getSeconds() -> int", |values, _| count(values, SECOND));
    library.add("duration.getMilliseconds() -> int", |values, _| count(values, SECOND / 1000));
}

pub(crate) fn to_duration<'a>(value: &Value<'a>) -> Outcome<'a> {
    let nanos = match value {
        Value::Duration(nanos) => Some(*nanos),
        _ => value.as_str().and_then(|text| text.parse().ok()).map(GoDuration::as_nanos),
    };
    nanos.map(Value::Duration).ok_or_else(|| inconvertible(value, "google.protobuf.Duration"))
}

pub(crate) fn to_timestamp<'a>(value: &Value<'a>) -> Outcome<'a> {
    let refusal = || inconvertible(value, "google.protobuf.Timestamp");
    match value {
        Value::Timestamp(time) => Ok(*time),
        Value::Int(seconds) => Timestamp::EPOCH.plus(i128::from(*seconds) * i128::from(SECOND)),
        Value::String(text) => {
            Timestamp::from(formats::parse_rfc3339(text).map_err(|_| refusal())?).plus(0)
        }
        _ => Err(refusal()),
    }
    .map(Value::Timestamp)
}

fn inconvertible(value: &Value<'_>, wanted: &str) -> EvalError {
    EvalError::new(format!("type conversion error from '{}' to '{wanted}'", value.type_name()))
}

fn count<'a>(values: &[Value<'a>], unit: i64) -> Outcome<'a> {
    let [Value::Duration(nanos)] = values else { return Err(EvalError::no_overload()) };
    Ok(Value::Int(nanos / unit))
}

fn part<'a>(values: &[Value<'a>], context: &mut Context, pick: fn(DateTime) -> i16) -> Outcome<'a> {
    Ok(Value::Int(pick(civil(values, context)?.1).into()))
}

fn civil(values: &[Value<'_>], context: &mut Context) -> Result<(i64, DateTime), EvalError> {
    match values {
        [Value::Timestamp(time)] => Ok(time.civil(0)),
        [Value::Timestamp(time), Value::String(zone)] => {
            context.step(ZONE_STEPS + zone.len())?;
            Ok(time.civil(offset(zone, *time)?))
        }
        _ => Err(EvalError::no_overload()),
    }
}

/// The seconds that `zone`, a name or `+05:30`, is ahead of UTC at `time`.
fn offset(zone: &str, time: Timestamp) -> Result<i64, EvalError> {
    if let Some((hours, minutes)) = zone.split_once(':') {
        let (hours, minutes) = (whole_number(hours)?, whole_number(minutes)?);
        let minutes = if zone.starts_with('-') { minutes.wrapping_neg() } else { minutes };
        return Ok(hours.wrapping_mul(60).wrapping_add(minutes).wrapping_mul(60));
    }
    if matches!(zone, "" | "UTC" | "Local") {
        return Ok(0);
    }
    if zone.contains("..") || zone.starts_with(['/', '\\']) {
        fail!("time: invalid location name");
    }
    // Go tells names apart by case, and jiff does not.
    let Some(rules) = TimeZone::get(zone).ok().filter(|it| it.iana_name() == Some(zone)) else {
        fail!("unknown time zone {zone}");
    };
    let instant = jiff::Timestamp::from_second(time.seconds).unwrap_or(jiff::Timestamp::MAX);
    Ok(rules.to_offset(instant).seconds().into())
}

fn whole_number(text: &str) -> Result<i64, EvalError> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    text.parse().or_else(|error: std::num::ParseIntError| {
        let large = matches!(error.kind(), PosOverflow | NegOverflow);
        let problem = if large { "value out of range" } else { "invalid syntax" };
        fail!("strconv.Atoi: parsing {}: {problem}", Quoted(text))
    })
}
