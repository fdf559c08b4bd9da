//! Where a projection's DSN comes from.

use crisp_cluster::{SecretData, SecretName, Secrets};
use crisp_projection::{DataSource, Refusal};
use crisp_sql::Dsn;

const SECRET_FIELD: &str = "spec.dataSource.secretRef";

pub(super) enum DsnSource {
    Environment,
    Secrets(Box<Secrets>),
    /// One database for every projection.
    Fixed(Dsn),
}

impl DsnSource {
    /// Reads again whatever can change while the server runs.
    pub(super) async fn refresh(&mut self, sources: &[&DataSource]) {
        if let Self::Secrets(secrets) = self {
            secrets.refresh(sources.iter().map(|source| secret_name(source)).collect()).await;
        }
    }

    pub(super) fn resolve(&self, source: &DataSource) -> Result<Dsn, Refusal> {
        let found = match self {
            Self::Fixed(dsn) => Ok(dsn.clone()),
            Self::Environment => {
                from_environment(&variable_name(&source.secret_ref.name, source.dsn_key()))
            }
            Self::Secrets(secrets) => {
                let name = secret_name(source);
                let data = secrets.get(&name).map_err(|cause| cause.to_string());
                data.and_then(|data| from_secret(data, source.dsn_key()))
                    .map_err(|cause| format!("the Secret {name} {cause}"))
            }
        };
        found.map_err(|message| Refusal::new(SECRET_FIELD, message))
    }
}

fn secret_name(source: &DataSource) -> SecretName {
    SecretName {
        namespace: source.secret_ref.namespace.clone(),
        name: source.secret_ref.name.clone(),
    }
}

fn variable_name(secret: &str, key: &str) -> String {
    format!("{secret}_{key}").to_uppercase().replace(['-', '.'], "_")
}

fn from_environment(variable: &str) -> Result<Dsn, String> {
    match std::env::var_os(variable).map(|value| value.into_string()) {
        Some(Ok(text)) if !text.trim().is_empty() => Ok(Dsn::new(text)),
        Some(Err(_)) => Err(format!("the environment variable {variable} is not UTF-8")),
        _ => Err(format!(
            "the environment variable {variable} is not set; set it to the DSN and start again"
        )),
    }
}

fn from_secret(data: &SecretData, key: &str) -> Result<Dsn, String> {
    let Some(value) = data.get(key) else {
        let keys: Vec<_> = data.keys().collect();
        return Err(format!("has no key {key:?}; add it, or set dsnKey to one of {keys:?}"));
    };
    let text = std::str::from_utf8(value)
        .map_err(|_| format!("has no UTF-8 text under the key {key:?}"))?;
    if text.trim().is_empty() {
        return Err(format!("has nothing under the key {key:?}"));
    }
    let pem = |key| data.get(key).map_or(&[][..], Vec::as_slice);
    Ok(Dsn::new(text)
        .with_ca(pem("ca.crt"))
        .with_client_certificate(pem("tls.crt"), pem("tls.key")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_named_for_the_secret_and_the_key() {
        assert_eq!(variable_name("desk-db.eu", "read.dsn"), "DESK_DB_EU_READ_DSN");
    }

    #[test]
    fn a_secret_brings_its_tls_material_and_shows_only_its_keys() {
        let data = [
            ("url", "postgres://u:hunter2@db\n"),
            ("ca.crt", "CA"),
            ("tls.crt", "CRT"),
            ("tls.key", "KEY"),
        ];
        let data = data.map(|(key, value)| (key.to_owned(), value.as_bytes().to_vec())).into();
        let expected =
            Dsn::new("postgres://u:hunter2@db").with_ca("CA").with_client_certificate("CRT", "KEY");
        assert_eq!(from_secret(&data, "url"), Ok(expected));
        let refusal = r#"has no key "dsn"; add it, or set dsnKey to one of ["ca.crt", "tls.crt", "tls.key", "url"]"#;
        assert_eq!(from_secret(&data, "dsn"), Err(refusal.to_owned()));
    }
}
