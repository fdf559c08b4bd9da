//! Cleaning up after a test process, however it ends.
//!
//! Statics are never dropped and a killed process runs no code, so the work falls to a shell that
//! outlives us. It wakes when the pipe to its standard input closes.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use rustix::process::Signal;

struct Janitor {
    folder: PathBuf,
    _shell: Child,
}

static JANITOR: LazyLock<Janitor> = LazyLock::new(|| {
    // Not TMPDIR: `nobody` may be unable to enter it, and a socket's path has about 100 bytes.
    let folder = tempfile::Builder::new().prefix("crisp-test-").tempdir_in("/tmp");
    let folder = folder.expect("create a folder in /tmp").keep();
    set_mode(&folder, 0o711);
    fs::create_dir(folder.join("running")).expect("create the list of processes");
    let shell = Command::new("/bin/sh")
        .args(["-c", include_str!("janitor.sh"), "crisp-testbed-janitor"])
        .arg(&folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        // Out of reach of the Ctrl-C that ends the tests.
        .process_group(0)
        .spawn();
    Janitor { folder, _shell: shell.expect("start /bin/sh") }
});

/// A new private folder that lasts until the test process ends.
pub(crate) fn folder(purpose: &str) -> PathBuf {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    let path = JANITOR.folder.join(format!("{purpose}-{}", NEXT.fetch_add(1, Ordering::Relaxed)));
    fs::create_dir(&path).expect("create a scratch folder");
    set_mode(&path, 0o700);
    path
}

/// Writes a file that only its owner can read, as programs demand of keys.
pub(crate) fn write(folder: &Path, name: &str, content: &str) -> PathBuf {
    let path = folder.join(name);
    fs::write(&path, content).unwrap_or_else(|error| panic!("write {}: {error}", path.display()));
    set_mode(&path, 0o600);
    path
}

/// Has `signal` sent to the group that `pid` leads, should the test process end first.
pub(crate) fn watch(pid: u32, signal: Signal) {
    write(&JANITOR.folder.join("running"), &pid.to_string(), &signal.as_raw().to_string());
}

/// Must follow the end of a watched process, whose id may be given to another.
pub(crate) fn release(pid: u32) {
    let _ = fs::remove_file(JANITOR.folder.join("running").join(pid.to_string()));
}

pub(crate) fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode))
        .unwrap_or_else(|error| panic!("set the mode of {}: {error}", path.display()));
}
