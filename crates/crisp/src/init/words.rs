//! The words in an identifier, and English plurals.

/// Singular and plural, for whole words that the rules below get wrong.
const IRREGULAR: [(&str, &str); 22] = [
    ("analysis", "analyses"),
    ("axis", "axes"),
    ("calf", "calves"),
    ("child", "children"),
    ("crisis", "crises"),
    ("criterion", "criteria"),
    ("diagnosis", "diagnoses"),
    ("half", "halves"),
    ("hero", "heroes"),
    ("index", "indices"),
    ("knife", "knives"),
    ("leaf", "leaves"),
    ("life", "lives"),
    ("man", "men"),
    ("matrix", "matrices"),
    ("person", "people"),
    ("quiz", "quizzes"),
    ("shelf", "shelves"),
    ("thesis", "theses"),
    ("vertex", "vertices"),
    ("wolf", "wolves"),
    ("woman", "women"),
];
const UNCOUNTABLE: [&str; 11] = [
    "data",
    "dns",
    "equipment",
    "information",
    "media",
    "metadata",
    "news",
    "series",
    "sheep",
    "sms",
    "species",
];
/// Singulars that look like plurals, and take `es`.
const ENDING_IN_S: [&str; 13] = [
    "alias", "atlas", "bias", "bonus", "bus", "campus", "canvas", "census", "corpus", "gas",
    "lens", "status", "virus",
];
/// Singulars that take a plain `s`, where the rules would remove more, or nothing.
const TAKING_S: [&str; 16] = [
    "api", "cache", "calorie", "cookie", "cpu", "emoji", "gpu", "kpi", "menu", "movie", "niche",
    "pie", "sku", "taxi", "tie", "wiki",
];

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

pub(super) fn singular(word: &str) -> String {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    let stem = |suffix| word.strip_suffix(suffix).filter(|stem| stem.len() > 1);
    if let Some((singular, _)) = IRREGULAR.iter().find(|(_, plural)| *plural == word) {
        return (*singular).to_owned();
    }
    match (stem("s"), stem("es"), stem("ies")) {
        _ if UNCOUNTABLE.contains(&word) || ENDING_IN_S.contains(&word) => word.to_owned(),
        (Some(stem), ..) if TAKING_S.contains(&stem) => stem.to_owned(),
        (_, Some(stem), _) if ENDING_IN_S.contains(&stem) || stem.ends_with("status") => {
            stem.to_owned()
        }
        (_, Some(stem), _) if ends_in(&["sses", "xes", "ches", "shes", "zzes"]) => stem.to_owned(),
        (.., Some(stem)) => format!("{stem}y"),
        (Some(stem), ..) if !ends_in(&["ss", "us", "is"]) => stem.to_owned(),
        _ => word.to_owned(),
    }
}

/// A word that is plural already stays as it is.
pub(super) fn plural(word: &str) -> String {
    if UNCOUNTABLE.contains(&word) || singular(word) != word {
        return word.to_owned();
    }
    if let Some((_, plural)) = IRREGULAR.iter().find(|(singular, _)| *singular == word) {
        return (*plural).to_owned();
    }
    match word.strip_suffix('y') {
        Some(stem) if !stem.is_empty() && !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => {
            format!("{stem}ies")
        }
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|ending| word.ends_with(ending)) => {
            format!("{word}es")
        }
        _ => format!("{word}s"),
    }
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

    #[test]
    fn either_number_gives_both() {
        let pairs = "order orders, address addresses, city cities, key keys, status statuses, box boxes, \
                     batch batches, cache caches, movie movies, person people, news news, house houses, \
                     analysis analyses, menu menus, size sizes, staff staffs, t ts, alias aliases";
        for (one, many) in pairs.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert_eq!((singular(one), plural(one)), (one.to_owned(), many.to_owned()));
            if one.len() > 1 {
                assert_eq!((singular(many), plural(many)), (one.to_owned(), many.to_owned()));
            }
        }
    }
}
