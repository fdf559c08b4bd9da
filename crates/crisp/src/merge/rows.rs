//! Reads projected objects from their databases, as a server would for Crossplane.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use crisp_api::{UserInfo, document};
use crisp_merge::Selector;
use crisp_projection::files::{self, FileProjection};
use crisp_projection::{Refusal, naming};
use crisp_store::{Catalogue, CatalogueOptions, Declaration, Key, Resource};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::MergeError;
use super::files::unreadable;
use crate::console::say;
use crate::{Registry, serve};

/// Who Crossplane is in a default installation, for SQL that depends on the caller.
const CROSSPLANE: &str = "system:serviceaccount:crossplane-system:crossplane";
const CROSSPLANE_GROUPS: [&str; 3] =
    ["system:serviceaccounts", "system:serviceaccounts:crossplane-system", "system:authenticated"];

pub(super) struct Rows {
    projections: Vec<FileProjection>,
    catalogue: Arc<Catalogue>,
    runtime: Runtime,
}

impl Rows {
    /// A fault in any file stops all, since it may hide a kind,
    /// which would then seem not to be found.
    pub(super) fn load(directory: &Path, registry: &Registry) -> Result<Self, MergeError> {
        let loaded = files::load(&[directory], &registry.capabilities());
        let mut faults = loaded.faults();
        if faults.is_empty() && loaded.projections.is_empty() {
            faults.push(format!("{}: it holds no projection", directory.display()));
        }
        if !faults.is_empty() {
            faults.iter().for_each(|fault| say(fault));
            return Err(MergeError::Projections);
        }
        let _ = crisp_server::crypto_provider().install_default();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let options = CatalogueOptions {
            max_open_connections: 2,
            group_suffixes: Vec::new(),
            is_standalone: true,
        };
        let catalogue = Catalogue::new(registry.pools(&[serve::TOKEN_FILE_DIR.into()]), options);
        let runtime = runtime.map_err(unreadable(directory))?;
        Ok(Self { projections: loaded.projections, catalogue, runtime })
    }

    /// `None` if no projection has the selector's kind.
    pub(super) fn get(&self, selector: &Selector) -> Option<Result<Option<Value>, String>> {
        let (group, version) = selector.api_version.split_once('/')?;
        let of_kind = self.projections.iter().filter(|file| {
            let resource = &file.projection.spec.resource;
            resource.group == group && resource.kind == selector.kind
        });
        let of_kind: Vec<_> = of_kind.collect();
        let plural = &of_kind.first()?.projection.spec.resource.plural;
        Some(self.runtime.block_on(async {
            self.serve(&of_kind).await?;
            let served = self.catalogue.served();
            let resource = served.find(group, version, plural).ok_or_else(|| {
                format!(
                    "its projection does not serve the version {version:?}; correct ref.apiVersion"
                )
            })?;
            let row = read(resource, selector).await?;
            if row.is_none() {
                warn_if_named_by_key(resource, selector).await;
            }
            Ok(row)
        }))
    }

    /// Only these, so that no other projection needs a DSN or a database.
    async fn serve(&self, files: &[&FileProjection]) -> Result<(), String> {
        let mut declarations = Vec::new();
        for FileProjection { projection, .. } in files {
            let mut definition = serve::define_from_environment(projection, &self.catalogue);
            // Unlike serving, a trial does not create the SQLite file that a mistyped DSN names.
            if let Ok(defined) = &definition {
                let refusals = self.catalogue.try_out(defined).await;
                if !refusals.is_empty() {
                    definition = Err(refusals);
                }
            }
            declarations.push(Declaration { name: projection.metadata.name.clone(), definition });
        }
        let outcomes = self.catalogue.sync(declarations).await;
        let faults = files.iter().zip(outcomes).flat_map(|(file, outcome)| {
            let locate = |refusal: Refusal| file.source.locate(&refusal).to_string();
            let unreachable = outcome.unreachable.filter(|_| !outcome.connected);
            outcome.refusals.into_iter().map(locate).chain(unreachable)
        });
        let faults: Vec<_> = faults.collect();
        if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        // A database logs a connection that merely breaks off.
        let closing = async {
            self.catalogue.close_watches();
            tokio::time::timeout(serve::CLOSE_POOLS_TIMEOUT, self.catalogue.pools().close()).await
        };
        let _ = self.runtime.block_on(closing);
    }
}

/// A key that is no valid name is spelled otherwise in its object's name.
async fn warn_if_named_by_key(resource: &Resource, selector: &Selector) {
    let key = match resource.has_composite_name() {
        true => selector.name.split('.').collect(),
        false => vec![selector.name.as_str()],
    };
    let spelled = Selector { name: naming::name_of_parts(&key), ..selector.clone() };
    if spelled != *selector && matches!(read(resource, &spelled).await, Ok(Some(_))) {
        say(&format!(
            "warning: {selector} is not found, but the row with that key is named {:?}; \
             use that name",
            spelled.name
        ));
    }
}

async fn read(resource: &Resource, selector: &Selector) -> Result<Option<Value>, String> {
    let namespace = selector.namespace.clone().unwrap_or_default();
    let groups = CROSSPLANE_GROUPS.map(str::to_owned).into();
    let caller = UserInfo { name: CROSSPLANE.to_owned(), groups, ..UserInfo::default() };
    match resource.get(&Key { namespace, name: selector.name.clone() }, &caller).await {
        Ok(stored) => match document::read_json(stored.encoded().json()) {
            Ok(object) => Ok(Some(object.value)),
            Err(cause) => Err(cause.kind.to_string()),
        },
        Err(crisp_store::Error::NotFound) => Ok(None),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}
