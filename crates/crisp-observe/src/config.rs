//! Reads the API server's configuration files.

use crisp_api::document::{self, FieldPath, Node};
use serde::de::DeserializeOwned;

/// What is wrong with a configuration file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

/// A file of one object.
pub(crate) struct ConfigFile(Node);

impl ConfigFile {
    /// The first of `api_versions` is the one to recommend.
    pub(crate) fn read(
        bytes: &[u8],
        kind: &str,
        api_versions: &[&str],
    ) -> Result<Self, ConfigError> {
        let documents =
            document::read_documents(bytes).map_err(|cause| ConfigError(cause.to_string()))?;
        let file = match <[Node; 1]>::try_from(documents) {
            Ok([node]) => Self(node),
            Err(documents) => {
                let count = documents.len();
                return Err(ConfigError(format!("it holds {count} documents; write one {kind}")));
            }
        };
        for (field, allowed) in [("kind", &[kind][..]), ("apiVersion", api_versions)] {
            if !file.0.get(field).and_then(Node::as_str).is_some_and(|text| allowed.contains(&text))
            {
                return Err(file.fault(&FieldPath::from(field), &format!("write {}", allowed[0])));
            }
        }
        match file.0.duplicate_keys().first() {
            Some((field, position)) => {
                Err(ConfigError(format!("{position}: {field}: it is given twice; remove one")))
            }
            None => Ok(file),
        }
    }

    pub(crate) fn decode<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        self.0.decode().map_err(|undecodable: document::Undecodable<T>| {
            let errors: Vec<_> = (undecodable.errors.iter())
                .map(|error| format!("{}: {}: {}", error.position, error.field, error.message))
                .collect();
            ConfigError(errors.join("; "))
        })
    }

    pub(crate) fn fault(&self, field: &FieldPath, message: &str) -> ConfigError {
        ConfigError(format!("{}: {field}: {message}", self.0.locate(field)))
    }
}
