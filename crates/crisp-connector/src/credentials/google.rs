//! Tokens for Google's APIs: from a key, from federation, or from Workload Identity.

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use crisp_api::root_cause;
use google_cloud_auth::credentials::service_account::AccessSpecifier;
use google_cloud_auth::credentials::{
    self as auth, CacheableResource, external_account, impersonated, mds, service_account,
    user_account,
};
use http::{Extensions, HeaderMap};
use parking_lot::Mutex;
use serde_json::Value;

use super::Credentials;

const SCOPES: [&str; 1] = ["https://www.googleapis.com/auth/cloud-platform"];
const TOKEN_TIMEOUT: Duration = Duration::from_secs(30);
/// How often a file is read again, and how soon a source that failed is asked anew.
const RECHECK: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) enum Source {
    File(PathBuf),
    /// The metadata server, at this URL, or at `$GCE_METADATA_HOST`, or at its usual name.
    Metadata(Option<String>),
}

impl Source {
    /// Where Google's own libraries would look.
    pub(super) fn discover() -> Self {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let gcloud = set("HOME")
            .map(|home| home.join(".config/gcloud/application_default_credentials.json"))
            .filter(|file| file.is_file());
        set("GOOGLE_APPLICATION_CREDENTIALS").or(gcloud).map_or(Self::Metadata(None), Self::File)
    }

    /// The file's content, if there is one.
    fn read(&self) -> Result<Vec<u8>, String> {
        let Self::File(path) = self else { return Ok(Vec::new()) };
        crisp_files::read(path).map_err(|cause| self.failure(&cause.to_string()))
    }

    fn open(&self, content: &[u8]) -> Result<auth::Credentials, String> {
        let opened = match self {
            Self::File(_) => from_file(content),
            Self::Metadata(url) => {
                let builder = url.iter().fold(mds::Builder::default(), mds::Builder::with_endpoint);
                let builder =
                    quota_project().iter().fold(builder, mds::Builder::with_quota_project_id);
                builder.with_scopes(SCOPES).build().map_err(|error| error.to_string())
            }
        };
        opened.map_err(|cause| self.failure(&cause))
    }

    fn failure(&self, cause: &str) -> String {
        match self {
            Self::File(path) => {
                format!("cannot use the credentials in {}: {cause}", path.display())
            }
            Self::Metadata(_) => format!(
                "cannot get a token from the metadata server: {cause}; set up Workload Identity, or give a key"
            ),
        }
    }
}

/// It outranks the one in a file. Of the library's builders, only that which discovers reads it.
fn quota_project() -> Option<String> {
    env::var("GOOGLE_CLOUD_QUOTA_PROJECT").ok().filter(|project| !project.is_empty())
}

/// No error quotes the file.
fn from_file(content: &[u8]) -> Result<auth::Credentials, String> {
    let content = crisp_api::document::decode_text(content).map_err(|error| error.to_string())?;
    let file: Value = serde_json::from_str(&content)
        .map_err(|error| format!("it is not JSON at line {}", error.line()))?;
    let r#type = file["type"].as_str().unwrap_or_default().to_owned();
    let in_file = file["quota_project_id"].as_str().filter(|project| !project.is_empty());
    let payer = quota_project().or(in_file.map(str::to_owned)).into_iter();
    let built = match r#type.as_str() {
        "service_account" => payer
            .fold(service_account::Builder::new(file), |it, id| it.with_quota_project_id(id))
            .with_access_specifier(AccessSpecifier::from_scopes(SCOPES))
            .build(),
        "external_account" => payer
            .fold(external_account::Builder::new(file), |it, id| it.with_quota_project_id(id))
            .with_scopes(SCOPES)
            .build(),
        "impersonated_service_account" => payer
            .fold(impersonated::Builder::new(file), |it, id| it.with_quota_project_id(id))
            .with_scopes(SCOPES)
            .build(),
        "authorized_user" => payer
            .fold(user_account::Builder::new(file), |it, id| it.with_quota_project_id(id))
            .build(),
        _ => {
            return Err("its type must be service_account, external_account, impersonated_service_account or authorized_user".to_owned());
        }
    };
    built.map_err(|error| match root_cause(&error).split_once("missing field ") {
        Some((_, field)) => format!("it lacks the field {field}"),
        None => format!("it is not a valid {type} file; download it again"),
    })
}

/// The library caches and renews a token, but reads a file once and never recovers from a refusal.
/// So it is set up anew when the file has changed, and after a failure.
pub(super) struct Tokens {
    source: Source,
    current: Mutex<Current>,
}

struct Current {
    credentials: auth::Credentials,
    content: Vec<u8>,
    checked: Instant,
    has_failed: bool,
}

impl Tokens {
    pub(super) fn new(source: Source) -> Result<Self, String> {
        let content = source.read()?;
        let credentials = source.open(&content)?;
        let current = Current { credentials, content, checked: Instant::now(), has_failed: false };
        Ok(Self { source, current: Mutex::new(current) })
    }

    fn credentials(&self) -> Result<auth::Credentials, String> {
        let mut current = self.current.lock();
        if current.checked.elapsed() >= RECHECK {
            let content = self.source.read()?;
            if current.has_failed || content != current.content {
                current.credentials = self.source.open(&content)?;
            }
            (current.content, current.checked, current.has_failed) =
                (content, Instant::now(), false);
        }
        Ok(current.credentials.clone())
    }
}

#[async_trait]
impl Credentials for Tokens {
    async fn headers(&self) -> Result<HeaderMap, String> {
        let credentials = self.credentials()?;
        let answer = tokio::time::timeout(TOKEN_TIMEOUT, credentials.headers(Extensions::new()));
        let cause = match answer.await {
            Ok(Ok(CacheableResource::New { data, .. })) => return Ok(data),
            Ok(Err(error)) => describe(&error),
            Ok(Ok(CacheableResource::NotModified)) | Err(_) => "no token came".to_owned(),
        };
        self.current.lock().has_failed = true;
        Err(self.source.failure(&cause))
    }
}

/// The innermost cause, and a refusal's code. The library's messages quote bodies and files, which
/// may hold a token, so nothing else is taken from those.
fn describe(error: &(dyn Error + 'static)) -> String {
    const QUOTE: &str = ", body=<";
    let chain = || std::iter::successors(Some(error), |&error| error.source());
    if chain().any(|error| error.is::<serde_json::Error>()) {
        return "the answer is not a token".to_owned();
    }
    let code = chain().find_map(|error| {
        let message = error.to_string();
        let body = message.split_once(QUOTE)?.1.rsplit_once('>')?.0;
        let refusal = serde_json::from_str::<Value>(body).ok()?.get_mut("error")?.take();
        Some(format!(": {}", refusal.as_str().or(refusal["status"].as_str())?))
    });
    let cause = root_cause(error);
    format!("{}{}", cause.split(QUOTE).next().unwrap_or_default(), code.unwrap_or_default())
}
