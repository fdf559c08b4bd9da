//! The way into a server that has no cluster: a token, and a kubeconfig that holds it.

use std::fs;
use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use crisp_api::document;
use serde_json::{Value, json};

use super::ca_bundle::certificates_in;
use super::flags::ServingFlags;
use super::self_signed::Leaf;
use super::{ServeError, files};

pub(super) const USER: &str = "crisp-admin";
const CONTEXT: &str = "crisp";
const TOKEN_FILE: &str = "admin.token";
const KUBECONFIG_FILE: &str = "kubeconfig";

/// `--cert-dir`, or the user's folder for state.
pub(super) fn cert_dir(flags: &ServingFlags) -> Result<PathBuf, ServeError> {
    let variable =
        |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let state =
        || variable("XDG_STATE_HOME").or_else(|| Some(variable("HOME")?.join(".local/state")));
    let folder = flags.cert_dir.get().map(Path::to_owned).or_else(|| Some(state()?.join("crisp")));
    folder.ok_or(ServeError::Flags("there is no home folder for the kubeconfig; pass --cert-dir"))
}

/// How a client reaches a standalone server.
#[derive(Clone)]
pub(crate) struct Access {
    pub(crate) address: SocketAddr,
    pub(crate) token: String,
    pub(crate) kubeconfig: PathBuf,
}

impl Access {
    /// Takes the token of the last run, or makes one. A kubeconfig that is out of date is removed,
    /// so that whoever waits for the file gets one that works.
    pub(super) fn prepare(
        folder: &Path,
        address: SocketAddr,
        chain: &str,
    ) -> Result<Self, ServeError> {
        let _lock = files::claim_folder(folder)?;
        let kubeconfig = folder.join(KUBECONFIG_FILE);
        let previous = files::read_if_present(&kubeconfig)?;
        if previous.as_deref().is_some_and(|text| !is_ours(text)) {
            return Err(ServeError::ForeignKubeconfig(kubeconfig));
        }
        let access = Self { address, token: token(&folder.join(TOKEN_FILE))?, kubeconfig };
        if previous.is_some_and(|text| text != access.render(chain)) {
            fs::remove_file(&access.kubeconfig)
                .map_err(ServeError::file("remove", &access.kubeconfig))?;
        }
        Ok(access)
    }

    pub(super) fn write_kubeconfig(&self, chain: &str) -> Result<(), ServeError> {
        files::write_private(&self.kubeconfig, &self.render(chain))
    }

    fn render(&self, chain: &str) -> String {
        let mut cluster = json!({
            "server": format!("https://{}", self.address),
            "certificate-authority-data": BASE64_STANDARD.encode(certificates_in(chain)),
        });
        // The user's own certificate need not name the address.
        let names = Leaf::of(chain).map(|leaf| leaf.names).unwrap_or_default();
        if let Some(name) =
            names.first().filter(|_| !names.contains(&self.address.ip().to_string()))
        {
            cluster["tls-server-name"] = name.replace('*', "crisp").into();
        }
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": CONTEXT, "cluster": cluster}],
            "users": [{"name": USER, "user": {"token": self.token}}],
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": USER}}],
            "current-context": CONTEXT,
        });
        format!("{kubeconfig:#}\n")
    }
}

/// `kubectl config set-context` rewrites our file as YAML, so only the names in it can tell.
fn is_ours(kubeconfig: &str) -> bool {
    let only_our_user = |config: Value| match config["users"].as_array().map(Vec::as_slice) {
        Some([user]) => user["name"] == USER,
        _ => false,
    };
    kubeconfig.trim().is_empty()
        || document::read_value(kubeconfig.as_bytes()).is_ok_and(|it| only_our_user(it.value))
}

fn token(path: &Path) -> Result<String, ServeError> {
    if let Some(token) = files::read_if_present(path)?.filter(|token| !token.trim().is_empty()) {
        let mode = fs::metadata(path).map_err(ServeError::file("read", path))?.permissions().mode();
        if mode & 0o006 != 0 {
            tracing::warn!(
                path = %path.display(),
                "other users can read the token; remove the file for a new one"
            );
        }
        return Ok(token.trim().to_owned());
    }
    let token: String =
        rand::random::<[u8; 32]>().iter().map(|byte| format!("{byte:02x}")).collect();
    files::write_private(path, &token)?;
    Ok(token)
}

#[cfg(test)]
mod tests {
    use super::super::self_signed;
    use super::*;

    #[test]
    fn the_kubeconfig_fits_a_certificate_of_the_users_own_and_leaves_its_key_out() {
        let pair = self_signed::generate(&["*.example.com".to_owned()]).unwrap();
        let address = "127.0.0.1:6443".parse().unwrap();
        let access = Access { address, token: "t".to_owned(), kubeconfig: PathBuf::new() };
        let text = access.render(&format!("{0}{1}{0}", pair.key, pair.chain));
        let cluster = &serde_json::from_str::<Value>(&text).unwrap()["clusters"][0]["cluster"];
        assert_eq!(cluster["tls-server-name"], "crisp.example.com");
        assert_eq!(cluster["certificate-authority-data"], BASE64_STANDARD.encode(pair.chain));
    }
}
