//! The password file: lines of `host:port:database:user:password`, where `*` matches anything.

use super::config::{Config, Host};

/// The DSN's password, or else the file's. The file is read each time, so it may be rotated.
pub(super) async fn password(config: &Config, host: &Host) -> Option<String> {
    if config.password.is_some() {
        return config.password.clone();
    }
    let text = tokio::fs::read_to_string(config.passfile.as_ref()?).await.ok()?;
    let port = host.port.to_string();
    let find = |name| find(&text, [name, &port, &config.database, &config.user]);
    find(&host.name).or_else(|| host.socket().and_then(|_| find("localhost")))
}

fn find(text: &str, wanted: [&str; 4]) -> Option<String> {
    text.lines().filter(|line| !line.starts_with('#')).map(fields).find_map(|fields| {
        let matches = fields.iter().zip(wanted).all(|(field, want)| field == "*" || field == want);
        fields.into_iter().nth(wanted.len()).filter(|_| matches)
    })
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut chars) = (Vec::new(), String::new(), line.chars());
    while let Some(c) = chars.next() {
        match c {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(chars.next().unwrap_or(c)),
            _ => field.push(c),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_matching_line_wins() {
        let text = "#h:1:d:u:no\nh:1:d\nh:2:d:u:no\r\n*:1:*:u:a\\:b\\\\\r\n*:*:*:*:later";
        assert_eq!(super::find(text, ["h", "1", "d", "u"]).as_deref(), Some(r"a:b\"));
    }
}
