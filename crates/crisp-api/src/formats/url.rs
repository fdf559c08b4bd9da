//! URLs as the API server reads them, which is closer to RFC 3986 than to a browser.

use std::fmt::Write;

use super::{FormatError, parse_address};
use crate::Quoted;

/// The parts of a URL. Two are equal when they would be written the same.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Url {
    scheme: String,
    /// What follows the scheme when no `/` does, as in `mailto:a@b`.
    opaque: String,
    user: Option<Vec<u8>>,
    host: String,
    escaped_path: String,
    query: Option<String>,
    fragment: String,
}

impl Url {
    /// An absolute URL or an absolute path, as in a request line, where `#` means nothing.
    pub fn parse_request(text: &str) -> Result<Self, FormatError> {
        Self::read(text, true).map_err(|cause| refusal(text, &cause))
    }

    /// The same, with any fragment set apart, and `//host/path` read as having a host.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        Self::parse_request(text)?;
        let (main, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = Self::read(main, false).map_err(|cause| refusal(main, &cause))?;
        unescape(fragment).map_err(|cause| refusal(text, &cause))?;
        Ok(Self { fragment: fragment.into(), ..url })
    }

    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    /// With any port.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The host without brackets, and the port, which may be empty.
    pub fn hostname_and_port(&self) -> (&str, &str) {
        let split = self.host.rsplit_once(':').filter(|(_, port)| is_digits(port));
        let (name, port) = split.unwrap_or((&self.host, ""));
        (name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name), port)
    }

    pub fn escaped_path(&self) -> &str {
        &self.escaped_path
    }

    pub fn query(&self) -> &str {
        self.query.as_deref().unwrap_or_default()
    }

    fn read(text: &str, request: bool) -> Result<Self, String> {
        let mut url = Self::default();
        match text {
            _ if text.contains(|c: char| c.is_ascii_control()) => {
                return Err("net/url: invalid control character in URL".into());
            }
            "" if request => return Err("empty url".into()),
            "*" => return Ok(Self { escaped_path: text.into(), ..url }),
            _ if text.starts_with(':') => return Err("missing protocol scheme".into()),
            _ => {}
        }
        let (scheme, rest) =
            text.split_once(':').filter(|(it, _)| is_scheme(it)).unwrap_or(("", text));
        url.scheme = scheme.to_ascii_lowercase();
        url.query = rest.split_once('?').map(|(_, query)| query.into());
        let mut path = rest.split('?').next().unwrap_or_default();
        if !path.starts_with('/') {
            if scheme.is_empty() {
                return Err("invalid URI for request".into());
            }
            return Ok(Self { opaque: path.into(), ..url });
        }
        if let Some(rest) = path.strip_prefix("//")
            && (!scheme.is_empty() || !(request || rest.starts_with('/')))
        {
            let authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (user, host) =
                authority.rsplit_once('@').map_or((None, authority), |(u, h)| (Some(u), h));
            url.host = read_host(host)?;
            url.user = user.map(read_user).transpose()?;
        }
        url.escaped_path = escape_path(path)?;
        Ok(url)
    }
}

fn refusal(text: &str, cause: &str) -> FormatError {
    FormatError(format!("parse {}: {cause}", Quoted(text)))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.bytes().all(|b| is_plain(b, b"+-."))
}

fn is_plain(byte: u8, punctuation: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || punctuation.contains(&byte)
}

fn read_user(text: &str) -> Result<Vec<u8>, String> {
    if !text.bytes().all(|byte| is_plain(byte, b"-._:~!$&'()*+,;=%@")) {
        return Err("net/url: invalid userinfo".into());
    }
    unescape(text)
}

fn read_host(text: &str) -> Result<String, String> {
    let (name, port) = match text.rfind('[') {
        Some(open) => {
            let close = text.rfind(']').ok_or("missing ']' in host")?;
            (text.get(open + 1..close).ok_or("invalid IP-literal")?, &text[close + 1..])
        }
        None => text.split_at(text.rfind(':').unwrap_or(text.len())),
    };
    if !port.is_empty() && !port.strip_prefix(':').is_some_and(is_digits) {
        return Err(format!("invalid port {} after host", Quoted(port)));
    }
    if !text.contains('[') {
        return unescape_host(text, false);
    }
    let (address, zone) = name.split_at(name.find("%25").unwrap_or(name.len()));
    let name = unescape_host(address, false)? + &unescape_host(zone, true)?;
    match parse_address(&name) {
        Ok((address, _)) if address.is_ipv4() => Err("invalid IP-literal".into()),
        Ok(_) => Ok(format!("[{name}]{port}")),
        Err(cause) => Err(format!("invalid host: {cause}")),
    }
}

/// Only what is not ASCII may be escaped in a host, and only what needs no escape in a zone.
fn unescape_host(text: &str, zone: bool) -> Result<String, String> {
    let allowed = |byte| is_plain(byte, b"-_.~!$&'()*+,;=:[]<>\"");
    for (at, byte) in text.bytes().enumerate() {
        if byte == b'%' {
            let code = escaped_byte(&text[at..])?;
            let fits = if zone { code == b' ' || allowed(code) } else { !code.is_ascii() };
            if code != b'%' && !fits {
                return Err(bad_escape(&text[at..]));
            }
        } else if byte.is_ascii() && !allowed(byte) {
            return Err(format!("invalid character {} in host name", Quoted(&text[at..=at])));
        }
    }
    Ok(String::from_utf8_lossy(&unescape(text)?).into_owned())
}

/// The path as written if that is well escaped, and otherwise escaped afresh.
fn escape_path(path: &str) -> Result<String, String> {
    let bytes = unescape(path)?;
    if path.bytes().all(|byte| is_plain(byte, b"-_.~$&+,/:;=@!'()*[]%")) {
        return Ok(path.into());
    }
    Ok(bytes.into_iter().fold(String::new(), |mut out, byte| {
        if is_plain(byte, b"-_.~$&+,/:;=@") {
            out.push(byte.into());
        } else {
            _ = write!(out, "%{byte:02X}");
        }
        out
    }))
}

fn bad_escape(text: &str) -> String {
    format!("invalid URL escape {}", Quoted(&text[..text.ceil_char_boundary(3)]))
}

fn escaped_byte(text: &str) -> Result<u8, String> {
    let digits = text.get(1..3).filter(|digits| !digits.starts_with('+'));
    digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()).ok_or_else(|| bad_escape(text))
}

fn unescape(mut text: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(at) = text.find('%') {
        bytes.extend(text[..at].bytes().chain([escaped_byte(&text[at..])?]));
        text = &text[at + 3..];
    }
    bytes.extend(text.bytes());
    Ok(bytes)
}

/// The keys and values of a query, without the pairs that are malformed.
pub fn query_pairs(query: &str) -> impl Iterator<Item = (String, String)> {
    let decode = |text: &str| {
        Some(String::from_utf8_lossy(&unescape(&text.replace('+', " ")).ok()?).into_owned())
    };
    query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')).filter_map(
        move |pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            decode(key).zip(decode(value))
        },
    )
}
