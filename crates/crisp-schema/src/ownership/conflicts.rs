//! The fields that an apply would take from others, and the refusal that lists them.

use crisp_api::{CauseType, Quoted, Reason, Status, StatusCause, StatusDetails};

use super::field_set::FieldSet;
use super::owners::{Operation, Owner};

#[derive(Debug, Default)]
pub(super) struct Conflicts(Vec<(Owner, FieldSet)>);

impl Conflicts {
    pub(super) fn add(&mut self, owner: &Owner, fields: FieldSet) {
        if !fields.is_empty() {
            self.0.push((owner.clone(), fields));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn excuse(&mut self, excused: &FieldSet) {
        self.0.retain_mut(|(_, fields)| {
            fields.subtract(excused);
            !fields.is_empty()
        });
    }

    pub(super) fn into_status(mut self) -> Status {
        self.0.sort_by_cached_key(|(owner, _)| owner.sort_key());
        let (mut lines, mut causes) = (Vec::new(), Vec::new());
        for (owner, fields) in &self.0 {
            let owner = describe(owner);
            lines.push(format!("conflicts with {owner}:"));
            for field in fields.paths() {
                lines.push(format!("- {field}"));
                let message = format!("conflict with {owner}");
                causes.push(StatusCause {
                    reason: Some(CauseType::FieldManagerConflict),
                    message,
                    field,
                });
            }
        }
        let message = match causes.as_slice() {
            [only] => format!("Apply failed with 1 conflict: {}: {}", only.message, only.field),
            _ => format!("Apply failed with {} conflicts: {}", causes.len(), lines.join("\n")),
        };
        let details = Some(Box::new(StatusDetails { causes, ..StatusDetails::default() }));
        Status { details, ..Status::failure(Reason::Conflict, message) }
    }
}

fn describe(owner: &Owner) -> String {
    let mut text = Quoted(&owner.manager).to_string();
    if !owner.subresource.is_empty() {
        text += &format!(" with subresource {}", Quoted(&owner.subresource));
    }
    if let Operation::Update { api_version } = &owner.operation {
        text += &format!(" using {api_version}");
    }
    text
}
