//! Where a walk is in an object. It lives on the stack, and becomes text only for a message.

use crate::structural::Structural;

#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Root,
    /// A declared property.
    Field(&'a Place<'a>, &'a str),
    /// An entry of a map.
    Key(&'a Place<'a>, &'a str),
    Index(&'a Place<'a>, usize),
}

impl<'a> Place<'a> {
    pub(crate) fn is_root(&self) -> bool {
        matches!(self, Self::Root)
    }

    /// The place of a member of the object here, whose schema is `node`.
    pub(crate) fn member(&'a self, node: &Structural, name: &'a str) -> Self {
        if node.properties.contains_key(name) {
            Self::Field(self, name)
        } else {
            Self::Key(self, name)
        }
    }

    /// `spec.limits[cpu]`, as rules, list types and embedded resources name a field.
    pub(crate) fn field(&self) -> String {
        if self.is_root() {
            return crisp_api::FieldError::NO_FIELD.to_owned();
        }
        self.spell(|text, step| match step {
            Self::Field(_, "") => text.push_str("[]"),
            Self::Field(parent, name) => push_dotted(text, parent, name),
            Self::Key(_, key) => text.extend(["[", key, "]"]),
            _ => {}
        })
    }

    /// `spec.limits.cpu`, as a warning names an unknown field.
    pub(crate) fn dotted(&self) -> String {
        self.spell(|text, step| {
            if let Self::Field(parent, name) | Self::Key(parent, name) = step {
                push_dotted(text, parent, name);
            }
        })
    }

    /// As schema keywords name a field: dotted, with a leading dot too for a key of the root.
    pub(crate) fn in_body(&self) -> String {
        self.spell(|text, step| match step {
            Self::Field(parent, name) => push_dotted(text, parent, name),
            Self::Key(_, key) => text.extend([".", key]),
            _ => {}
        })
    }

    fn spell(&self, push_name: impl Fn(&mut String, &Self)) -> String {
        let steps: Vec<&Self> = std::iter::successors(Some(self), |step| match step {
            Self::Root => None,
            Self::Field(parent, _) | Self::Key(parent, _) | Self::Index(parent, _) => Some(*parent),
        })
        .collect();
        let mut text = String::new();
        for step in steps.into_iter().rev() {
            match step {
                Self::Index(_, index) => text += &format!("[{index}]"),
                _ => push_name(&mut text, step),
            }
        }
        text
    }
}

fn push_dotted(text: &mut String, parent: &Place, name: &str) {
    if !parent.is_root() {
        text.push('.');
    }
    text.push_str(name);
}
