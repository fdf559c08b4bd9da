//! Finds the user's age keys where SOPS looks for them.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use age::armor::ArmoredReader;
use age::{Decryptor, Identity, IdentityFile};
use crisp_api::document::decode_text;

use crate::host::Host;

const REMEDY: &str = "pass --age-key-file, or set SOPS_AGE_KEY or SOPS_AGE_KEY_FILE; \
    crisp does not run SOPS_AGE_KEY_CMD";

/// Nothing is read until something has to be decrypted.
pub(crate) struct AgeKeys {
    places: Vec<Place>,
    ring: OnceLock<Result<KeyRing, String>>,
}

/// A label is what messages show. It is never a path that the user gave, which may be a pasted key.
enum Place {
    Text { label: &'static str, text: String },
    File { label: &'static str, path: PathBuf },
    Default(PathBuf),
}

#[derive(Default)]
pub(super) struct KeyRing {
    identities: Vec<Box<dyn Identity + Send + Sync>>,
    sources: Vec<String>,
}

impl AgeKeys {
    /// The file of `--age-key-file` alone, or else all of SOPS's places together.
    pub(crate) fn find(flag: Option<&Path>, host: &Host) -> Self {
        let set = |name| host.variable(name);
        let file = |label, path: &Path| Place::File { label, path: host.resolve(path) };
        let usual = || {
            let text = set("SOPS_AGE_KEY").map(|text| text.to_string_lossy().into_owned());
            let own =
                if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
            let config = (set("XDG_CONFIG_HOME").map(PathBuf::from))
                .or_else(|| Some(Path::new(set("HOME")?).join(own)));
            let places = [
                text.map(|text| Place::Text { label: "SOPS_AGE_KEY", text }),
                set("SOPS_AGE_KEY_FILE").map(|path| file("SOPS_AGE_KEY_FILE", path.as_ref())),
                config.map(|folder| Place::Default(folder.join("sops/age/keys.txt"))),
            ];
            places.into_iter().flatten().collect()
        };
        let places = flag.map_or_else(usual, |path| vec![file("--age-key-file", path)]);
        Self { places, ring: OnceLock::new() }
    }

    pub(super) fn load(&self) -> Result<&KeyRing, String> {
        self.ring.get_or_init(|| KeyRing::read(&self.places)).as_ref().map_err(String::clone)
    }
}

impl KeyRing {
    fn read(places: &[Place]) -> Result<Self, String> {
        let mut ring = Self::default();
        for place in places {
            let (label, text) = match place {
                Place::Text { label, text } => ((*label).to_owned(), Ok(text.clone())),
                Place::File { label, path } => (format!("the file of {label}"), read_text(path)),
                Place::Default(path) if !path.exists() => continue,
                Place::Default(path) => (path.display().to_string(), read_text(path)),
            };
            let text = text.map_err(|cause| format!("{label} cannot be read: {cause}"))?;
            ring.identities.extend(identities(&text));
            ring.sources.push(label);
        }
        match (ring.identities.is_empty(), ring.sources.is_empty()) {
            (false, _) => Ok(ring),
            (true, true) => Err(format!("there is no age key to decrypt it with; {REMEDY}")),
            (true, false) => Err(format!(
                "there is no AGE-SECRET-KEY in {}; SSH keys, \
                 plugins and passphrases are not supported",
                ring.sources()
            )),
        }
    }

    pub(super) fn sources(&self) -> String {
        self.sources.join(" or ")
    }

    /// What one of the keys decrypts from a recipient's entry.
    pub(super) fn unwrap_key(&self, armored: &str) -> Option<Vec<u8>> {
        let decryptor = Decryptor::new(ArmoredReader::new(armored.trim().as_bytes())).ok()?;
        let identities = self.identities.iter().map(|identity| &**identity as &dyn Identity);
        let mut key = Vec::new();
        decryptor.decrypt(identities).ok()?.read_to_end(&mut key).ok()?;
        Some(key)
    }
}

/// Keys of other kinds may stand beside ours, so what is not understood is passed over.
fn identities(text: &str) -> impl Iterator<Item = Box<dyn Identity + Send + Sync>> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let words = lines.flat_map(|line| line.split('#').next()).flat_map(str::split_whitespace);
    let parse =
        |word: &str| IdentityFile::from_buffer(word.as_bytes()).ok()?.into_identities().ok();
    words.filter_map(parse).flatten()
}

fn read_text(path: &Path) -> io::Result<String> {
    Ok(decode_text(&crisp_files::read(path)?).map_err(io::Error::other)?.into_owned())
}
