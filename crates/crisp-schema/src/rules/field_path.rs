//! A rule's `fieldPath`: steps such as `.name` and `['a.b']`, through properties and map keys.

use crate::structural::Structural;

/// The path as an error's field spells it, if it leads to a field of `node`.
pub(crate) fn resolve(mut node: &Structural, mut path: &str) -> Option<String> {
    let mut spelled = String::new();
    while !path.is_empty() {
        let (name, rest) = step(path)?;
        if node.properties.is_empty() {
            node = node.additional_properties.schema()?;
            spelled += &format!("[{name}]");
        } else {
            node = node.properties.get(&name)?;
            spelled.extend([if spelled.is_empty() { "" } else { "." }, &name]);
        }
        path = rest;
    }
    Some(spelled)
}

/// The first step's name, and what follows it.
fn step(path: &str) -> Option<(String, &str)> {
    if let Some(rest) = path.strip_prefix('.') {
        let (name, rest) = rest.split_at(rest.find(['.', '[', ']']).unwrap_or(rest.len()));
        return (!name.is_empty()).then(|| (name.to_owned(), rest));
    }
    let (mut name, mut rest) = (String::new(), path.strip_prefix("['")?.chars());
    loop {
        name.push(match rest.next()? {
            '\'' => return Some((name, rest.as_str().strip_prefix(']')?)),
            '\\' => match rest.next()? {
                'a' => '\u{7}',
                'b' => '\u{8}',
                'f' => '\u{c}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\u{b}',
                same @ ('\'' | '\\') => same,
                _ => return None,
            },
            other => other,
        });
    }
}
