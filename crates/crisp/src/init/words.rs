//! The words in an identifier.

/// In lower case. `invoice_line`, `InvoiceLine` and `INVOICE LINE` have the same two.
pub(super) fn words(identifier: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in identifier.split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = part.chars().collect();
        for (index, &letter) in letters.iter().enumerate() {
            let after = &letters[index + 1..];
            // The `L` of `HTTPLog` starts a word, and that of `URLs` does not.
            let ends_acronym = after.first().is_some_and(|c| c.is_lowercase()) && after != ['s'];
            if index == 0
                || letter.is_uppercase() && (!letters[index - 1].is_uppercase() || ends_acronym)
            {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut() {
                word.extend(letter.to_lowercase());
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_identifier_splits_in_any_style() {
        for (identifier, expected) in [
            ("invoice_line", "invoice line"),
            ("InvoiceLines", "invoice lines"),
            ("ORDER  DETAILS", "order details"),
            ("__HTTPLog2Entry", "http log2 entry"),
            ("shortURLs", "short urls"),
        ] {
            assert_eq!(words(identifier).join(" "), expected);
        }
    }
}
