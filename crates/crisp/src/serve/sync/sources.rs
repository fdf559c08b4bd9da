//! Where projections, and what they refer to, come from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crisp_cluster::{BorrowedSchemas, ListError, ProjectionObject, Projections, Revision};
use crisp_projection::{GroupVersion, Projection, Refusal, Safeguards};
use crisp_store::Seniority;
use futures_util::future::OptionFuture;

use crate::serve::dsn::DsnSource;
use crate::serve::references::References;
use crate::serve::tree::{Declared, ProjectionSet, Readings};

pub(in crate::serve) struct Sources {
    pub(in crate::serve) readings: Readings,
    pub(in crate::serve) projections: Option<Projections>,
    pub(in crate::serve) dsns: DsnSource,
    /// `None` with no cluster.
    pub(in crate::serve) schemas: Option<BorrowedSchemas>,
}

/// All that is declared at one moment.
pub(super) struct Survey {
    pub(super) files: Arc<ProjectionSet>,
    pub(super) declared: BTreeMap<String, Origin>,
    /// The cluster's projections that are named like a file's.
    pub(super) shadowed: BTreeMap<String, Origin>,
    /// Those whose Secret or CRD the API server has yet to list.
    pub(super) awaited: BTreeSet<String>,
    unlisted: Option<ListError>,
}

#[derive(Clone)]
pub(super) enum Origin {
    File(Arc<Declared>),
    Cluster(Arc<ProjectionObject>),
}

impl Sources {
    pub(super) async fn changed(&mut self) {
        let Self { readings, projections, dsns, schemas } = self;
        tokio::select! {
            Ok(()) = readings.changed() => {}
            Some(()) = OptionFuture::from(projections.as_mut().map(Projections::changed)) => {}
            Some(()) = OptionFuture::from(schemas.as_mut().map(BorrowedSchemas::changed)) => {}
            () = dsns.changed() => {}
        }
    }

    /// Also starts to follow the CRDs that the projections borrow from.
    pub(super) fn survey(&mut self) -> Survey {
        let files = Arc::clone(&self.readings.borrow_and_update());
        let mut declared: BTreeMap<_, _> = (files.by_name.iter())
            .map(|(name, file)| (name.clone(), Origin::File(Arc::clone(file))))
            .collect();
        let listed = self.projections.as_ref().map_or(Ok(Vec::new()), Projections::list);
        let unlisted = listed.as_ref().err().cloned();
        let objects =
            listed.into_iter().flatten().map(|it| (it.name().to_owned(), Origin::Cluster(it)));
        let (shadowed, mut own) = objects.partition(|(name, _)| declared.contains_key(name));
        declared.append(&mut own);
        if let Some(schemas) = &mut self.schemas {
            let valid = declared.values().filter_map(|origin| origin.projection().ok());
            let borrowed = valid.flat_map(|projection| projection.spec.borrowed_schemas());
            schemas.follow(&borrowed.map(|(_, from)| from.name.as_str()).collect());
        }
        Survey { files, declared, shadowed, awaited: BTreeSet::new(), unlisted }
    }

    /// `None` while the API server has yet to say.
    pub(super) fn references(&self, projection: &Projection) -> Option<References> {
        References::known(projection, &self.dsns, self.schemas.as_ref())
    }
}

impl Survey {
    /// Whether the cluster holds no projection but these.
    pub(super) fn is_complete(&self) -> bool {
        matches!(self.unlisted, None | Some(ListError::NoCrd))
    }

    /// A server that has files and no grant to read projections was set up for its files.
    pub(super) fn is_enough_to_start(&self) -> bool {
        let is_for_files =
            matches!(self.unlisted, Some(ListError::Forbidden(_))) && !self.files.is_empty();
        (self.is_complete() || is_for_files) && self.awaited.is_empty()
    }

    /// Whether a projection is left out for want of a name of its own.
    pub(super) fn has_rejects(&self) -> bool {
        !self.files.nameless.is_empty() || !self.shadowed.is_empty()
    }

    pub(super) fn complaint(&self) -> Option<String> {
        self.unlisted.as_ref().filter(|it| **it != ListError::Pending).map(ToString::to_string)
    }
}

impl Origin {
    pub(super) fn projection(&self) -> Result<&Projection, &[Refusal]> {
        let read = match self {
            Self::File(file) => &file.projection,
            Self::Cluster(object) => &*object.projection,
        };
        read.as_ref().map_err(Vec::as_slice)
    }

    /// Whether it is `earlier`, perhaps edited, and not another that has taken its name.
    pub(super) fn succeeds(&self, earlier: &Self) -> bool {
        self.revision().map(|it| it.uid) == earlier.revision().map(|it| it.uid)
    }

    /// Cheap, and so false for a file that has merely been read again.
    pub(super) fn has_spec_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => Arc::ptr_eq(one, other),
            _ => self.revision() == other.revision(),
        }
    }

    pub(super) fn group_versions(&self) -> &BTreeSet<GroupVersion> {
        match self {
            Self::File(file) => &file.group_versions,
            Self::Cluster(object) => &object.group_versions,
        }
    }

    pub(super) fn safeguards(&self) -> Safeguards {
        match (self.projection(), self) {
            (Ok(projection), _) => Safeguards::of(&projection.spec),
            (Err(_), Self::File(file)) => file.source.safeguards(),
            (Err(_), Self::Cluster(object)) => object.safeguards,
        }
    }

    pub(super) fn revision(&self) -> Option<Revision> {
        match self {
            Self::File(_) => None,
            Self::Cluster(object) => Some(object.revision()),
        }
    }

    pub(super) fn seniority(&self) -> Seniority {
        match self {
            Self::File(_) => Seniority::default(),
            Self::Cluster(object) => object.seniority(),
        }
    }
}
