//! Where a projection's DSN comes from.

use crisp_cluster::{SecretData, SecretError, SecretName, Secrets};
use crisp_projection::{DataSource, Refusal, SecretRef};
use crisp_sql::Dsn;

#[derive(Clone)]
pub(super) enum DsnSource {
    Environment,
    Secrets(Box<Secrets>),
    /// One database for every projection.
    Fixed(Dsn),
}

#[derive(Clone, PartialEq)]
pub(super) struct Dsns {
    pub(super) primary: Dsn,
    pub(super) replica: Option<Dsn>,
}

/// Where a projection says that one DSN is.
struct Place<'a> {
    field: &'static str,
    secret: &'a SecretRef,
    key: &'a str,
}

impl DsnSource {
    /// As the watch last saw them, or `None` while it has yet to begin.
    pub(super) fn known(&self, source: &DataSource) -> Option<Result<Dsns, Refusal>> {
        let find = |place: Place| match self {
            Self::Fixed(dsn) => Some(Ok(dsn.clone())),
            Self::Environment => Some(place.in_environment()),
            Self::Secrets(secrets) => Some(place.in_secret(secrets.get(&place.secret_name())?)),
        };
        let replica = match Place::of_replica(source) {
            Some(place) => Some(find(place)?),
            None => None,
        };
        Some(Dsns::of(find(Place::of_primary(source))?, replica))
    }

    /// As the API server has them now.
    pub(super) async fn read(&self, source: &DataSource) -> Result<Dsns, Refusal> {
        let replica = match Place::of_replica(source) {
            Some(place) => Some(self.read_one(place).await),
            None => None,
        };
        Dsns::of(self.read_one(Place::of_primary(source)).await, replica)
    }

    async fn read_one(&self, place: Place<'_>) -> Result<Dsn, Refusal> {
        match self {
            Self::Fixed(dsn) => Ok(dsn.clone()),
            Self::Environment => place.in_environment(),
            Self::Secrets(secrets) => place.in_secret(secrets.read(&place.secret_name()).await),
        }
    }

    pub(super) async fn changed(&mut self) {
        match self {
            Self::Secrets(secrets) => secrets.changed().await,
            Self::Fixed(_) | Self::Environment => std::future::pending().await,
        }
    }
}

impl Dsns {
    fn of(
        primary: Result<Dsn, Refusal>,
        replica: Option<Result<Dsn, Refusal>>,
    ) -> Result<Self, Refusal> {
        Ok(Self { primary: primary?, replica: replica.transpose()? })
    }
}

impl<'a> Place<'a> {
    fn of_primary(source: &'a DataSource) -> Self {
        Self {
            field: "spec.dataSource.secretRef",
            secret: &source.secret_ref,
            key: source.dsn_key(),
        }
    }

    /// It may also be another key of the primary's Secret.
    fn of_replica(source: &'a DataSource) -> Option<Self> {
        let shared = source.read_dsn_key.as_ref().and(Some(&source.secret_ref));
        let secret = source.read_secret_ref.as_ref().or(shared)?;
        Some(Self { field: "spec.dataSource.readSecretRef", secret, key: source.read_dsn_key() })
    }

    fn secret_name(&self) -> SecretName {
        SecretName { namespace: self.secret.namespace.clone(), name: self.secret.name.clone() }
    }

    fn in_environment(&self) -> Result<Dsn, Refusal> {
        from_environment(&variable_name(&self.secret.name, self.key))
            .map_err(|message| Refusal::new(self.field, message))
    }

    fn in_secret(&self, data: Result<SecretData, SecretError>) -> Result<Dsn, Refusal> {
        let dsn = data.map_err(|cause| cause.to_string()).and_then(|it| from_secret(&it, self.key));
        dsn.map_err(|cause| {
            Refusal::new(self.field, format!("the Secret {} {cause}", self.secret_name()))
        })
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
