//! IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crisp_api::{Quoted, formats::parse_address};

use super::{Arguments, Library, strings::scanned};
use crate::{Context, EvalError, Opaque, Value, error::fail, evaluator::Outcome};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Ip(IpAddr);

/// An address as written, which may have bits set beyond the prefix.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cidr {
    address: IpAddr,
    length: u32,
}

impl Opaque for Ip {
    fn type_name(&self) -> &'static str {
        "net.IP"
    }

    fn equals(&self, other: &Value<'_>) -> Result<bool, EvalError> {
        Ok(self == other.as_opaque().ok_or_else(EvalError::no_overload)?)
    }
}

impl Opaque for Cidr {
    fn type_name(&self) -> &'static str {
        "net.CIDR"
    }

    fn equals(&self, other: &Value<'_>) -> Result<bool, EvalError> {
        Ok(self == other.as_opaque().ok_or_else(EvalError::no_overload)?)
    }
}

pub(super) fn declare(library: &mut Library) {
    declare_addresses(library);
    declare_ranges(library);
}

fn declare_addresses(library: &mut Library) {
    library.add("ip(string) -> IP", |values, context| {
        Ok(Value::opaque(Ip(parse_ip(scanned(values, 1, context)?)?)))
    });
    library.add("isIP(string) -> bool", |values, context| {
        Ok(parse_ip(scanned(values, 1, context)?).is_ok().into())
    });
    library.add("ip.isCanonical(string) -> bool", |values, context| {
        let text = scanned(values, 2, context)?;
        Ok((parse_ip(text)?.to_string() == **text).into())
    });
    library
        .add("string(IP) -> string", |values, _| Ok(values.opaque::<Ip>(0)?.0.to_string().into()));
    library.add("IP.family() -> int", |values, _| {
        Ok(Value::Int(if values.opaque::<Ip>(0)?.0.is_ipv4() { 4 } else { 6 }))
    });
    library.add("IP.isUnspecified() -> bool", |values, _| test(values, |ip| ip.is_unspecified()));
    library.add("IP.isLoopback() -> bool", |values, _| test(values, |ip| ip.is_loopback()));
    library.add("IP.isLinkLocalUnicast() -> bool", |values, _| test(values, is_link_local_unicast));
    library.add("IP.isLinkLocalMulticast() -> bool", |values, _| {
        test(values, |ip| match ip {
            IpAddr::V4(ip) => matches!(ip.octets(), [224, 0, 0, _]),
            IpAddr::V6(ip) => ip.segments()[0] & 0xff0f == 0xff02,
        })
    });
    library.add("IP.isGlobalUnicast() -> bool", |values, _| {
        test(values, |ip| {
            let special = ip.is_unspecified() || ip.is_loopback() || ip == Ipv4Addr::BROADCAST;
            !special && !ip.is_multicast() && !is_link_local_unicast(ip)
        })
    });
}

fn declare_ranges(library: &mut Library) {
    library.add("cidr(string) -> CIDR", |values, context| {
        Ok(Value::opaque(parse_cidr(scanned(values, 1, context)?)?))
    });
    library.add("isCIDR(string) -> bool", |values, context| {
        Ok(parse_cidr(scanned(values, 1, context)?).is_ok().into())
    });
    library.add("string(CIDR) -> string", |values, _| {
        let Cidr { address, length } = values.opaque(0)?;
        Ok(format!("{address}/{length}").into())
    });
    library.add("CIDR.ip() -> IP", |values, _| {
        Ok(Value::opaque(Ip(values.opaque::<Cidr>(0)?.address)))
    });
    library.add("CIDR.prefixLength() -> int", |values, _| {
        Ok(Value::Int(values.opaque::<Cidr>(0)?.length.into()))
    });
    library.add("CIDR.masked() -> CIDR", |values, _| {
        let range: &Cidr = values.opaque(0)?;
        Ok(Value::opaque(Cidr { address: range.mask(range.address), ..*range }))
    });
    library.add(
        "CIDR.containsIP(IP) -> bool; CIDR.containsIP(string) -> bool",
        |values, context| {
            let address = argument(values, context, |text| {
                parse_ip(text).map(Ip).map_err(|_| EvalError::no_overload())
            })?;
            Ok(values.opaque::<Cidr>(0)?.contains(address.0).into())
        },
    );
    library.add(
        "CIDR.containsCIDR(CIDR) -> bool; CIDR.containsCIDR(string) -> bool",
        |values, context| {
            let (outer, inner) =
                (values.opaque::<Cidr>(0)?, argument(values, context, parse_cidr)?);
            context.charge(2)?;
            Ok((outer.length <= inner.length && outer.contains(inner.address)).into())
        },
    );
}

/// The second argument, which may be given as a string.
fn argument<T: Opaque + Copy>(
    values: &[Value<'_>],
    context: &mut Context,
    parse: fn(&str) -> Result<T, EvalError>,
) -> Result<T, EvalError> {
    let Ok(text) = values.text(1) else { return values.opaque(1).copied() };
    context.charge(text.len().div_ceil(10) as u64)?;
    parse(text)
}

fn test<'a>(values: &[Value<'a>], holds: fn(IpAddr) -> bool) -> Outcome<'a> {
    Ok(holds(values.opaque::<Ip>(0)?.0).into())
}

fn is_link_local_unicast(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

impl Cidr {
    /// `address` without its bits beyond the prefix.
    fn mask(&self, address: IpAddr) -> IpAddr {
        let mask = !u128::MAX.checked_shr(self.length).unwrap_or(0);
        match address {
            IpAddr::V4(ip) => Ipv4Addr::from_bits(ip.to_bits() & (mask >> 96) as u32).into(),
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() & mask).into(),
        }
    }

    fn contains(&self, address: IpAddr) -> bool {
        self.mask(address) == self.mask(self.address)
    }
}

fn refuse_mapped(address: IpAddr, text: &str) -> Result<IpAddr, EvalError> {
    if address.to_canonical() != address {
        fail!("IPv4-mapped IPv6 address {} is not allowed", Quoted(text));
    }
    Ok(address)
}

fn parse_ip(text: &str) -> Result<IpAddr, EvalError> {
    match parse_address(text) {
        Ok((address, false)) => refuse_mapped(address, text),
        Ok(_) => fail!("IP address {} with zone value is not allowed", Quoted(text)),
        Err(cause) => {
            fail!("IP Address {} parse error during conversion from string: {cause}", Quoted(text))
        }
    }
}

fn parse_cidr(text: &str) -> Result<Cidr, EvalError> {
    const CONTEXT: &str = "network address parse error during conversion from string";
    let range = read_cidr(text).or_else(|cause| {
        fail!("{CONTEXT}: {CONTEXT}: netip.ParsePrefix({}): {cause}", Quoted(text))
    })?;
    refuse_mapped(range.address, text).map(|_| range).or_else(|cause| fail!("{CONTEXT}: {cause}"))
}

fn read_cidr(text: &str) -> Result<Cidr, String> {
    let (address, bits) = text.rsplit_once('/').ok_or("no '/'")?;
    let (address, zoned) = parse_address(address).map_err(|cause| cause.to_string())?;
    if zoned {
        return Err("IPv6 zones cannot be present in a prefix".into());
    }
    let length =
        bits.parse::<i64>().ok().filter(|_| bits == "0" || !bits.starts_with(['0', '+', '-']));
    let length = length.ok_or_else(|| format!("bad bits after slash: {}", Quoted(bits)))?;
    if length > if address.is_ipv4() { 32 } else { 128 } {
        return Err("prefix length out of range".into());
    }
    Ok(Cidr { address, length: length as u32 })
}
