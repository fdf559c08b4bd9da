//! The edits that protect rows. They need no database, so they hold even while the rest of a spec is refused or waits.

use crisp_api::document::Node;

use crate::{NamespaceDeletion, ProjectionSpec};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Safeguards {
    pub is_paused: bool,
    pub keeps_rows: bool,
}

impl Safeguards {
    pub fn of(spec: &ProjectionSpec) -> Self {
        let keeps_rows = spec.on_namespace_delete() == NamespaceDeletion::Keep;
        Self { is_paused: spec.paused, keeps_rows }
    }

    /// Those that the projection in `document` spells out, whatever else is wrong with it.
    pub fn declared_in(document: &Node) -> Self {
        let field = |name| document.get("spec")?.get(name);
        Self {
            is_paused: field("paused").is_some_and(|it| it.to_value() == true),
            keeps_rows: field("onNamespaceDelete").and_then(Node::as_str) == Some("Keep"),
        }
    }

    /// `spec` with those that it lacks, if it lacks any. Only a spec that is accepted takes one away.
    pub fn added_to(self, spec: &ProjectionSpec) -> Option<ProjectionSpec> {
        let had = Self::of(spec);
        if (had.is_paused || !self.is_paused) && (had.keeps_rows || !self.keeps_rows) {
            return None;
        }
        let mut spec = spec.clone();
        spec.paused |= self.is_paused;
        if self.keeps_rows {
            spec.on_namespace_delete = Some(NamespaceDeletion::Keep);
        }
        Some(spec)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_projection_declares_only_what_it_spells_out() {
        for (spec, is_paused, keeps_rows) in [
            ("{paused: true, typo: 1}", true, false),
            ("{onNamespaceDelete: Keep, resource: 7}", false, true),
            ("{paused: false, onNamespaceDelete: Delete}", false, false),
            ("[]", false, false),
        ] {
            let documents = crisp_api::document::read_documents(format!("spec: {spec}").as_bytes());
            let declared = Safeguards::declared_in(&documents.unwrap()[0]);
            assert_eq!(declared, Safeguards { is_paused, keeps_rows }, "{spec}");
        }
    }
}
