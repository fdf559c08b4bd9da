//! Where a projection's DSN comes from.

use crisp_cluster::{SecretData, SecretName, Secrets};
use crisp_projection::{DataSource, Refusal, SecretRef};
use crisp_sql::Dsn;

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
            let references = sources
                .iter()
                .flat_map(|source| [&source.secret_ref].into_iter().chain(&source.read_secret_ref));
            secrets.refresh(references.map(secret_name).collect()).await;
        }
    }

    /// The primary's DSN, and the replica's if there is one.
    pub(super) fn resolve(&self, source: &DataSource) -> Result<(Dsn, Option<Dsn>), Refusal> {
        let find = |field, secret, key| {
            self.find(secret, key).map_err(|message| Refusal::new(field, message))
        };
        let primary = find("spec.dataSource.secretRef", &source.secret_ref, source.dsn_key())?;
        // A replica's DSN may also be another key of the primary's Secret.
        let replica = source
            .read_secret_ref
            .as_ref()
            .or(source.read_dsn_key.as_ref().and(Some(&source.secret_ref)));
        let replica = replica
            .map(|secret| find("spec.dataSource.readSecretRef", secret, source.read_dsn_key()));
        Ok((primary, replica.transpose()?))
    }

    fn find(&self, secret: &SecretRef, key: &str) -> Result<Dsn, String> {
        match self {
            Self::Fixed(dsn) => Ok(dsn.clone()),
            Self::Environment => from_environment(&variable_name(&secret.name, key)),
            Self::Secrets(secrets) => {
                let name = secret_name(secret);
                let data = secrets.get(&name).map_err(|cause| cause.to_string());
                data.and_then(|data| from_secret(data, key))
                    .map_err(|cause| format!("the Secret {name} {cause}"))
            }
        }
    }
}

fn secret_name(secret: &SecretRef) -> SecretName {
    SecretName { namespace: secret.namespace.clone(), name: secret.name.clone() }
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
