//! Turns JSON into an answer: its encoding, its warnings and its compression.

use std::collections::HashSet;
use std::io::Write;

use bytes::Bytes;
use crisp_api::{Status, cbor, document, json};
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{TryStreamExt, stream};
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, VARY, WARNING};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use http_body_util::BodyExt;
use serde::Deserialize;

use super::negotiation::Format;
use crate::body::status_response;
use crate::{Body, Note};

/// The API server compresses nothing smaller either.
pub(super) const MIN_GZIP_BYTES: usize = 128 * 1024;
/// This takes under a millisecond, so it is not worth a change of threads.
const LONGEST_INLINE_GZIP: usize = 512 * 1024;

/// Headers beyond a proxy's limit would lose the whole answer.
/// Over the first limit, each is cut to the second.
const MAX_WARNING_CHARACTERS: usize = 4096;
const CHARACTERS_IN_A_CUT_WARNING: usize = 256;

/// Answers with one JSON document, in the encoding that the client chose.
pub(super) fn answer(code: StatusCode, mut json: Vec<u8>, format: Format) -> Response<Body> {
    Note::ResponseObject(&json).record();
    finish_document(&mut json, 0, format);
    let mut response = Body::from(json).into_response(format.media_type());
    *response.status_mut() = code;
    response
}

/// Ends the JSON document that `out` holds from `start` on, or turns it into another format.
pub(super) fn finish_document(out: &mut Vec<u8>, start: usize, format: Format) {
    if format == Format::Json {
        return out.push(b'\n');
    }
    // It is ours, and only a list's few levels deeper than the limit on input.
    let mut reader = serde_json::Deserializer::from_slice(&out[start..]);
    reader.disable_recursion_limit();
    let value = serde_json::Value::deserialize(&mut reader).unwrap_or_default();
    out.truncate(start);
    match format {
        Format::Cbor => cbor::write(out, &value),
        _ => out.extend_from_slice(document::to_yaml(&value).as_bytes()),
    }
}

pub(super) fn failure(status: &Status, format: Format) -> Response<Body> {
    let (mut head, as_json) = status_response(status).into_parts();
    if format == Format::Json {
        return Response::from_parts(head, as_json);
    }
    let (encoded, body) = answer(head.status, json::to_vec(status), format).into_parts();
    head.headers.extend(encoded.headers);
    Response::from_parts(head, body)
}

pub(super) fn add_warnings(response: &mut Response<Body>, warnings: &[String]) {
    let mut seen = HashSet::new();
    let warnings: Vec<_> = warnings.iter().filter(|warning| seen.insert(*warning)).collect();
    let fits =
        warnings.iter().flat_map(|warning| warning.chars()).count() <= MAX_WARNING_CHARACTERS;
    let (longest, mut written) =
        (if fits { MAX_WARNING_CHARACTERS } else { CHARACTERS_IN_A_CUT_WARNING }, 0);
    for warning in warnings {
        let mut header = "299 - \"".to_owned();
        for character in warning.chars().take(longest) {
            header.extend(matches!(character, '"' | '\\').then_some('\\'));
            header.push(if character.is_control() { ' ' } else { character });
            written += 1;
        }
        header.push('"');
        if let Ok(header) = HeaderValue::from_bytes(header.as_bytes()) {
            response.headers_mut().append(WARNING, header);
        }
        if written >= MAX_WARNING_CHARACTERS {
            break;
        }
    }
}

/// Marks a stream that is one document, so that no client waits for a piece of it.
#[derive(Clone, Copy)]
pub(super) struct Compressible;

/// Compresses a large answer, if the client takes gzip.
pub(crate) async fn compress(mut response: Response<Body>, request: &HeaderMap) -> Response<Body> {
    let whole = response.body().as_whole().filter(|bytes| bytes.len() > MIN_GZIP_BYTES).cloned();
    let compressed = match whole {
        _ if !accepts_gzip(request) || response.headers().contains_key(CONTENT_ENCODING) => None,
        Some(whole) if whole.len() <= LONGEST_INLINE_GZIP => gzip(&whole).ok().map(Body::from),
        Some(whole) => {
            let compressed = tokio::task::spawn_blocking(move || gzip(&whole)).await;
            compressed.ok().and_then(Result::ok).map(Body::from)
        }
        None => (response.extensions_mut().remove::<Compressible>())
            .map(|_| gzip_stream(std::mem::take(response.body_mut()))),
    };
    if let Some(compressed) = compressed {
        *response.body_mut() = compressed;
        response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        response.headers_mut().append(VARY, HeaderValue::from_static("Accept-Encoding"));
    }
    response
}

/// A body's frames are small, so none holds up its thread for long.
fn gzip_stream(body: Body) -> Body {
    let start = (body.into_data_stream(), GzEncoder::new(Vec::new(), Compression::fast()));
    Body::stream(stream::try_unfold(Some(start), |state| async move {
        let Some((mut frames, mut encoder)) = state else { return Ok(None) };
        let Some(frame) = frames.try_next().await? else {
            return Ok(Some((encoder.finish()?.into(), None)));
        };
        encoder.write_all(&frame)?;
        Ok(Some((std::mem::take(encoder.get_mut()).into(), Some((frames, encoder)))))
    }))
}

pub(super) fn accepts_gzip(request: &HeaderMap) -> bool {
    let encodings =
        request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    encodings.split(',').any(|encoding| encoding.trim() == "gzip")
}

fn gzip(bytes: &Bytes) -> std::io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::with_capacity(bytes.len() / 4), Compression::fast());
    encoder.write_all(bytes)?;
    encoder.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_stays_one_header_whatever_it_quotes() {
        let mut response = Response::new(Body::empty());
        let warning = "label \"a\"\r\nSet-Cookie: é\\".to_owned();
        add_warnings(&mut response, &[warning.clone(), warning]);
        let headers: Vec<_> =
            response.headers().iter().map(|(_, value)| value.as_bytes()).collect();
        assert_eq!(headers, [r#"299 - "label \"a\"  Set-Cookie: é\\""#.as_bytes()]);
    }
}
