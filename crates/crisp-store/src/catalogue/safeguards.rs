//! The edits that protect rows. They need no database, so they hold even while the rest of a spec is refused or waits.

use crisp_projection::{NamespaceDeletion, ProjectionSpec};

use super::Definition;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Safeguards {
    is_paused: bool,
    keeps_rows: bool,
}

impl Safeguards {
    pub(super) fn of(spec: &ProjectionSpec) -> Self {
        let keeps_rows = spec.on_namespace_delete() == NamespaceDeletion::Keep;
        Self { is_paused: spec.paused, keeps_rows }
    }

    /// `definition` with those that it lacks, if it lacks any. Only a spec that is accepted takes one away.
    pub(super) fn added_to(self, definition: &Definition) -> Option<Definition> {
        let had = Self::of(&definition.projection.spec);
        if (had.is_paused || !self.is_paused) && (had.keeps_rows || !self.keeps_rows) {
            return None;
        }
        let mut definition = definition.clone();
        let spec = &mut definition.projection.spec;
        spec.paused |= self.is_paused;
        if self.keeps_rows {
            spec.on_namespace_delete = Some(NamespaceDeletion::Keep);
        }
        Some(definition)
    }
}
