//! The W3C `traceparent` and `tracestate` headers.

use http::HeaderMap;

/// A longer `tracestate` is dropped, as the standard allows.
const MAX_STATE_BYTES: usize = 512;

/// The span from which a client sent its request.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Parent {
    pub trace_id: u128,
    pub span_id: u64,
    pub is_sampled: bool,
    pub state: String,
}

impl Parent {
    /// A malformed header counts as none.
    pub(super) fn of(headers: &HeaderMap) -> Option<Self> {
        let mut parts = headers.get("traceparent")?.to_str().ok()?.split('-');
        let mut next = |digits: usize| {
            let is_hex =
                |part: &&str| part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
            u128::from_str_radix(
                parts.next().filter(|part| part.len() == digits).filter(is_hex)?,
                16,
            )
            .ok()
        };
        let (version, trace_id, span_id, flags) = (next(2)?, next(32)?, next(16)?, next(2)?);
        // Only a later version may have more parts.
        if version == 0xff
            || trace_id == 0
            || span_id == 0
            || (version == 0 && parts.next().is_some())
        {
            return None;
        }
        let state = headers.get("tracestate").filter(|state| state.len() <= MAX_STATE_BYTES);
        Some(Self {
            trace_id,
            span_id: span_id.try_into().ok()?,
            is_sampled: flags & 1 == 1,
            state: state.and_then(|state| state.to_str().ok()).unwrap_or_default().to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_header_is_a_parent() {
        let (trace, span) = ("0000000000000000000000000000000a", "000000000000000b");
        for (header, sampled) in [
            (format!("00-{trace}-{span}-01"), Some(true)),
            (format!("00-{trace}-{span}-02"), Some(false)),
            (format!("01-{trace}-{span}-01-more"), Some(true)),
            (format!("00-{trace}-{span}-01-more"), None),
            (format!("ff-{trace}-{span}-01"), None),
            (format!("00-{}-{span}-01", trace.to_uppercase()), None),
            (format!("00-{trace}-0000000000000000-01"), None),
            (format!("00-{trace}-{span}-+1"), None),
            (format!("00-{trace}-{span}"), None),
        ] {
            let headers =
                HeaderMap::from_iter([("traceparent".parse().unwrap(), header.parse().unwrap())]);
            let expected = sampled.map(|is_sampled| Parent {
                trace_id: 10,
                span_id: 11,
                is_sampled,
                state: String::new(),
            });
            assert_eq!(Parent::of(&headers), expected, "{header}");
        }
    }
}
