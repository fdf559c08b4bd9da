//! Users' text as a terminal, a log or a report may show it.

/// `text`, with whatever could start a line or steer a terminal spelled out, as in `\n`.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Controls, Unicode's line separators and changes of writing direction, and what XML forbids.
pub fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(character, '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_line_and_keeps_its_accents() {
        assert_eq!(printable("café\r\n\u{1b}[2J\u{2028}"), r"café\r\n\u{1b}[2J\u{2028}");
        assert_eq!(printable("cafe\u{301}"), "cafe\u{301}");
    }
}
