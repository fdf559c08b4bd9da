//! The string formats that a CRD checks. Any other `format` is only a hint.

mod email;
mod network;

use crisp_api::{formats, names};

#[derive(Debug)]
pub(crate) struct Format {
    /// As the schema spells it.
    name: String,
    accepts: fn(&str) -> bool,
    /// Otherwise it is held only against a default.
    pub(crate) applies_to_objects: bool,
}

impl Format {
    /// Dashes in the name count for nothing.
    pub(crate) fn new(name: &str) -> Self {
        let hint = |accepts| Self { name: name.to_owned(), accepts, applies_to_objects: false };
        let accepts: fn(&str) -> bool = match name.replace('-', "").as_str() {
            "bsonobjectid" => |text| text.len() == 24 && is_hex(text),
            "byte" => formats::is_base64,
            "cidr" => network::is_cidr,
            "creditcard" => is_credit_card,
            "date" => formats::is_date,
            "datetime" => formats::is_date_time,
            "duration" => |text| formats::parse_duration(text).is_ok(),
            "email" => email::is_address,
            "hexcolor" => is_hex_color,
            "hostname" => network::is_hostname,
            "ipv4" => network::is_ipv4,
            "ipv6" => network::is_ipv6,
            "isbn" => |text| is_isbn10(text) || is_isbn13(text),
            "isbn10" => is_isbn10,
            "isbn13" => is_isbn13,
            "mac" => network::is_mac,
            "password" => |_| true,
            "rgbcolor" => is_rgb_color,
            "ssn" => is_ssn,
            "uri" => formats::is_uri,
            "uuid" => formats::is_uuid,
            "uuid3" => |text| is_uuid_of_version(text, b'3'),
            "uuid4" => |text| is_uuid_of_version(text, b'4'),
            "uuid5" => |text| is_uuid_of_version(text, b'5'),
            "k8slongname" => return hint(names::is_dns_subdomain),
            "k8sshortname" => return hint(names::is_dns_label),
            _ => return hint(|_| true),
        };
        Self { name: name.to_owned(), accepts, applies_to_objects: true }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn accepts(&self, text: &str) -> bool {
        (self.accepts)(text)
    }
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_uuid_of_version(text: &str, version: u8) -> bool {
    let mut digits = text.bytes().filter(|&byte| byte != b'-');
    formats::is_uuid(text)
        && digits.nth(12) == Some(version)
        && (version == b'3' || digits.nth(3).is_some_and(|variant| b"89abAB".contains(&variant)))
}

fn is_hex_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    matches!(digits.len(), 3 | 6) && is_hex(digits)
}

fn is_rgb_color(text: &str) -> bool {
    let is_channel = |channel: &str| {
        let digits = channel.trim_ascii();
        digits == "0" || (!digits.starts_with(['0', '+']) && digits.parse::<u8>().is_ok())
    };
    let channels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    channels.is_some_and(|list| list.split(',').count() == 3 && list.split(',').all(is_channel))
}

fn is_ssn(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| match at {
        3 | 6 => matches!(byte, b'-' | b' '),
        _ => byte.is_ascii_digit(),
    };
    text.len() == 11 && text.bytes().enumerate().all(fits)
}

/// The weighted sum of an ISBN's digits, if it has `length` of them. The tenth of ten may be X.
fn isbn_sum(text: &str, length: usize, weight: fn(usize) -> usize) -> Option<usize> {
    let digits = text.bytes().filter(|&byte| byte != b'-' && !byte.is_ascii_whitespace());
    if digits.clone().count() != length {
        return None;
    }
    let term = |(at, byte): (usize, u8)| match byte {
        b'0'..=b'9' => Some(weight(at) * usize::from(byte - b'0')),
        b'X' if (at, length) == (9, 10) => Some(weight(at) * 10),
        _ => None,
    };
    digits.enumerate().map(term).sum()
}

fn is_isbn10(text: &str) -> bool {
    isbn_sum(text, 10, |at| at + 1).is_some_and(|sum| sum % 11 == 0)
}

fn is_isbn13(text: &str) -> bool {
    isbn_sum(text, 13, |at| 1 + at % 2 * 2).is_some_and(|sum| sum % 10 == 0)
}

/// A known issuer's prefix and length, and a Luhn check digit. Whatever is not a digit is skipped.
fn is_credit_card(text: &str) -> bool {
    let digits: Vec<u8> = text.bytes().filter(u8::is_ascii_digit).map(|byte| byte - b'0').collect();
    let has_issuer = matches!(
        (digits.len(), digits.as_slice()),
        (13 | 16, [4, ..])
            | (14, [3, 0, 0..=5, ..] | [3, 6 | 8, ..])
            | (15, [3, 4 | 7, ..] | [2, 1, 3, 1, ..] | [1, 8, 0, 0, ..])
            | (16, [5, 1..=5, ..] | [6, 0, 1, 1, ..] | [6 | 3, 5, ..])
    );
    let term = |(at, &digit): (usize, &u8)| {
        usize::from(if at % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 })
    };
    has_issuer && digits.iter().rev().enumerate().map(term).sum::<usize>() % 10 == 0
}
