//! One RFC 5322 address, as the API server takes it: `a@b`, `Name <a@b>`, or a group of one.
//!
//! Each function reads a production from the start of a text, and returns what is left.

pub(super) fn is_address(text: &str) -> bool {
    mailbox(text).or_else(|| group(text)).and_then(comments) == Some("")
}

fn group(text: &str) -> Option<&str> {
    let member = mailbox(phrase(text)?.strip_prefix(':')?)?;
    comments(member)?.strip_prefix(';')
}

fn mailbox(text: &str) -> Option<&str> {
    let text = spaces(text);
    address(text).or_else(|| {
        let rest = if text.starts_with('<') { text } else { phrase(text)? };
        address(rest.strip_prefix('<')?)?.strip_prefix('>')
    })
}

fn address(text: &str) -> Option<&str> {
    let text = spaces(text);
    let local = quoted(text).filter(|_| !text.starts_with("\"\"")).or_else(|| dot_atom(text))?;
    let domain = spaces(local.strip_prefix('@')?);
    match domain.strip_prefix('[') {
        Some(literal) => {
            let (host, rest) = literal.split_once(']')?;
            host.parse::<std::net::IpAddr>().is_ok().then_some(rest)
        }
        None => dot_atom(domain),
    }
}

/// A display name, with the spaces and comments after each of its words.
fn phrase(text: &str) -> Option<&str> {
    fn word(text: &str) -> Option<&str> {
        comments(quoted(text).or_else(|| atom(text))?)
    }
    std::iter::successors(word(spaces(text)), |rest| word(rest)).last()
}

/// An atom that may have dots anywhere.
fn atom(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c| is_visible(c) && !"()<>[]:;@\\,\"".contains(c));
    (rest.len() < text.len()).then_some(rest)
}

fn dot_atom(text: &str) -> Option<&str> {
    atom(text).filter(|rest| !text[..text.len() - rest.len()].split('.').any(str::is_empty))
}

fn quoted(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix('"')?.chars();
    loop {
        let character = match rest.next()? {
            '"' => return Some(rest.as_str()),
            '\\' => rest.next()?,
            other => other,
        };
        if !is_visible(character) && !matches!(character, ' ' | '\t') {
            return None;
        }
    }
}

/// Any number of spaces and comments, which nest.
fn comments(text: &str) -> Option<&str> {
    let mut rest = spaces(text);
    while let Some(inside) = rest.strip_prefix('(') {
        let (mut inside, mut depth) = (inside.chars(), 1_usize);
        while depth > 0 {
            match inside.next()? {
                '(' => depth += 1,
                ')' => depth -= 1,
                '\\' => drop(inside.next()),
                _ => {}
            }
        }
        rest = spaces(inside.as_str());
    }
    Some(rest)
}

fn spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

fn is_visible(character: char) -> bool {
    character.is_ascii_graphic() || !character.is_ascii()
}
