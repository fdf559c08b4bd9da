//! Columns that look like credentials, by name and type. No row is read.
//!
//! A wrong guess costs a reported line and an edit, and a miss shows a secret, so doubt counts
//! against a column.

use std::collections::HashSet;

use crisp_projection::relation::{Column, ColumnType, Relation, RelationName};

use super::nouns::singular;
use super::words::words;

/// Anywhere in a name, once its separators are gone.
const PARTS: [&str; 19] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passhash",
    "pwhash",
    "credential",
    "apikey",
    "privatekey",
    "privkey",
    "secretkey",
    "accesskey",
    "encryptionkey",
    "signingkey",
    "masterkey",
    "sessiondata",
    "securitystamp",
    "securityanswer",
    "connectionstring",
];
/// Likewise, any of these followed by any of the next: `reset_digest`.
const PURPOSES: [&str; 13] = [
    "activation",
    "auth",
    "backup",
    "confirmation",
    "invitation",
    "invite",
    "login",
    "recovery",
    "remember",
    "reset",
    "session",
    "unlock",
    "verification",
];
const HOLDERS: [&str; 5] = ["code", "digest", "hash", "key", "nonce"];
/// At the end of a word, so `accesstoken` counts and `secretary` does not.
const ENDINGS: [&str; 3] = ["token", "secret", "pwd"];
const WORDS: [&str; 10] =
    ["pass", "pw", "salt", "otp", "totp", "jwt", "bearer", "dsn", "cvv", "cvc"];
/// A number is a secret only under one of these names.
const NUMBERS: [&str; 7] = ["pin", "otp", "cvv", "cvc", "passcode", "password", "secret"];
/// A name that ends so tells about a credential, and does not hold one.
const ABOUT: [&str; 8] =
    ["type", "kind", "name", "count", "length", "algorithm", "policy", "status"];
/// In a table of tokens or the like, the thing itself often has a plain name.
const TABLES: [&str; 7] =
    ["token", "session", "secret", "credential", "password", "apikey", "accesskey"];
const PLAIN_NAMES: [&str; 8] = ["key", "value", "hash", "digest", "code", "data", "payload", "sid"];

/// By table and column.
pub(super) struct Credentials<'a>(HashSet<(&'a RelationName, &'a str)>);

impl<'a> Credentials<'a> {
    pub(super) fn find(relations: &'a [Relation]) -> Self {
        let of = |relation: &'a Relation| own(relation).into_iter().map(|it| (&relation.name, it));
        let mut found: HashSet<_> = relations.iter().flat_map(of).collect();
        // A column that refers to a credential holds it too.
        loop {
            let known = found.len();
            for relation in relations {
                for key in &relation.foreign_keys {
                    for (column, target) in key.columns.iter().zip(&key.target_columns) {
                        if found.contains(&(&key.target, target.as_str())) {
                            found.insert((&relation.name, column));
                        }
                    }
                }
            }
            if found.len() == known {
                return Self(found);
            }
        }
    }

    pub(super) fn contains(&self, relation: &Relation, column: &str) -> bool {
        self.0.contains(&(&relation.name, column))
    }
}

fn own(relation: &Relation) -> Vec<&str> {
    let table = stems(&relation.name.name).concat();
    let holds_credentials = TABLES.iter().any(|ending| table.ends_with(ending));
    // What a reference holds is for its target to say.
    let refers = |column: &Column| {
        relation.foreign_keys.iter().any(|key| key.columns.contains(&column.name))
    };
    let is_credential = |column: &&Column| {
        let words = stems(&column.name);
        match &column.column_type {
            _ if words.last().is_some_and(|last| last == "id") && refers(column) => false,
            ColumnType::Integer { .. } | ColumnType::Decimal => {
                words.last().is_some_and(|last| NUMBERS.contains(&last.as_str()))
            }
            other if is_opaque(other) => {
                let is_plain = words.iter().any(|word| PLAIN_NAMES.contains(&word.as_str()));
                names_credential(&words) || holds_credentials && is_plain
            }
            _ => false,
        }
    };
    let mut found: Vec<_> = relation.columns.iter().filter(is_credential).collect();
    // With no other column for it, a session's id is the one in the cookie.
    let is_bare = TABLES.contains(&table.as_str())
        || table.ends_with("token")
        || table.ends_with("usersession");
    if is_bare && found.iter().all(|column| ["data", "payload"].contains(&column.name.as_str())) {
        let is_id = |column: &&Column| {
            column.name.eq_ignore_ascii_case("id") && is_opaque(&column.column_type)
        };
        found.extend(relation.columns.iter().filter(is_id));
    }
    found.into_iter().map(|column| column.name.as_str()).collect()
}

fn stems(identifier: &str) -> Vec<String> {
    let stem = |word: &String| singular(word.trim_end_matches(|c: char| c.is_ascii_digit()));
    words(identifier).iter().map(stem).collect()
}

/// Whether a value could be anything, unlike a flag, a time or an enum's member.
fn is_opaque(column_type: &ColumnType) -> bool {
    use ColumnType::{Any, Array, Bytes, Json, Other, Text, Uuid};
    match column_type {
        Array(element) => is_opaque(element),
        other => matches!(other, Text { .. } | Bytes | Uuid | Json | Any | Other),
    }
}

fn names_credential(words: &[String]) -> bool {
    let joined = words.concat();
    let is_telling = |word: &String| {
        WORDS.contains(&word.as_str()) || ENDINGS.iter().any(|it| word.ends_with(it))
    };
    let has_holder = |purpose| HOLDERS.iter().any(|it| joined.contains(&format!("{purpose}{it}")));
    !words.last().is_some_and(|last| ABOUT.contains(&last.as_str()))
        && (PARTS.iter().any(|part| joined.contains(part))
            || PURPOSES.iter().any(has_holder)
            || words.iter().any(is_telling)
            || joined.ends_with("sessionid")
            || ["pin", "pinhash"].contains(&joined.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: ColumnType = ColumnType::Text { max_length: None, padded: false };

    fn found(table: &str, columns: &str, column_type: &ColumnType) -> String {
        let column = |name: &str| Column {
            name: name.to_owned(),
            column_type: column_type.clone(),
            ..Column::default()
        };
        let name = RelationName { schema: String::new(), name: table.to_owned() };
        own(&Relation {
            name,
            columns: columns.split(' ').map(column).collect(),
            ..Relation::default()
        })
        .join(" ")
    }

    #[test]
    fn a_credential_is_known_in_any_spelling() {
        let secret = "password PasswordHash encrypted_password user_pass pwd API_KEY apiKeys accesstoken salt \
                      refresh_token client_secret totp_seed private_key_pem session_key session_id backup_codes pin \
                      reset_digest rememberDigest verification_code";
        assert_eq!(found("users", secret, &TEXT), secret);
        let plain = "id key secretary passenger passport tokenizer token_type secret_name public_key commit_hash";
        assert_eq!(found("users", plain, &TEXT), "");
    }

    #[test]
    fn a_type_can_clear_a_name() {
        let integer = ColumnType::Integer { bits: 32, unsigned: false };
        assert_eq!(found("t", "max_tokens session_id password_age card_pin", &integer), "card_pin");
        assert_eq!(found("t", "has_password", &ColumnType::Boolean), "");
        assert_eq!(found("t", "password_changed_at", &ColumnType::Timestamp { zoned: true }), "");
    }

    #[test]
    fn a_table_of_credentials_makes_plain_names_suspect() {
        assert_eq!(found("api_keys", "id name key_hash", &TEXT), "key_hash");
        assert_eq!(found("sessions", "id user data", &TEXT), "data id");
        assert_eq!(found("sessions", "id user token", &TEXT), "token");
        assert_eq!(found("training_sessions", "id title", &TEXT), "");
    }
}
