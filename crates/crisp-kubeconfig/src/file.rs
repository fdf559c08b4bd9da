//! Reads one kubeconfig.
//! The client's own reader has no bound, and panics on UTF-16 that is cut off.

use std::io;
use std::path::{MAIN_SEPARATOR, Path};

use crisp_api::document::decode_text;
use kube::config::{Kubeconfig, KubeconfigError};

pub(crate) fn read_file(path: &Path) -> Result<Kubeconfig, KubeconfigError> {
    let unreadable = |cause| KubeconfigError::ReadConfig(cause, path.to_owned());
    let bytes = crisp_files::read(path).map_err(unreadable)?;
    let text = decode_text(&bytes).map_err(|cause| unreadable(io::Error::other(cause)))?;
    let mut kubeconfig = Kubeconfig::from_yaml(&text)?;
    // kubectl writes an unset context as "", which must not outrank a later file's.
    kubeconfig.current_context.take_if(|name| name.is_empty());
    let directory = path.parent().unwrap_or(Path::new(""));
    for file in named_files(&mut kubeconfig).filter(|file| !file.is_empty()) {
        *file = directory.join(&file).to_string_lossy().into_owned();
    }
    Ok(kubeconfig)
}

/// These are relative to the kubeconfig. A plugin's bare name is not, but is looked up in `PATH`.
fn named_files(kubeconfig: &mut Kubeconfig) -> impl Iterator<Item = &mut String> {
    let clusters = kubeconfig.clusters.iter_mut().filter_map(|named| named.cluster.as_mut());
    let users = kubeconfig.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut());
    let of_users = users.flat_map(|user| {
        let command = user.exec.as_mut().and_then(|exec| exec.command.as_mut());
        [
            user.client_certificate.as_mut(),
            user.client_key.as_mut(),
            user.token_file.as_mut(),
            command.filter(|command| command.contains(MAIN_SEPARATOR)),
        ]
    });
    clusters.map(|cluster| cluster.certificate_authority.as_mut()).chain(of_users).flatten()
}
