//! The syntax tree.

use crate::Value;

#[derive(Debug)]
pub(crate) struct Expr {
    /// The byte offset that errors point at: an operator, a bracket, or the start of a word.
    pub(crate) at: usize,
    /// The levels of the tree from here down, which bound the recursion of every later stage.
    pub(crate) height: usize,
    /// The levels that the API server counts towards its own limit.
    pub(crate) links: usize,
    pub(crate) kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Literal(Value<'static>),
    Name(String),
    Select(Box<Expr>, String, Access),
    Call(Box<Call>),
    /// A whole chain of `&&` (decided by `false`) or of `||` (by `true`).
    Logic {
        decisive: bool,
        terms: Vec<Expr>,
    },
    List(Vec<Element>),
    Map(Vec<(Expr, Element)>),
    /// `Name{field: value}`
    Message(String, Vec<(usize, String, Element)>),
    Macro(Box<Macro>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// `a.b`, `a[b]`
    Plain,
    /// `a.?b`, `a[?b]`
    Optional,
    /// `has(a.b)`
    Test,
}

/// A function or an operator, which has a name such as `_+_`.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) name: String,
    pub(crate) target: Option<Expr>,
    pub(crate) arguments: Vec<Expr>,
}

#[derive(Debug)]
pub(crate) struct Element {
    /// Written with `?`: an optional, left out when empty.
    pub(crate) optional: bool,
    pub(crate) value: Expr,
}

#[derive(Debug)]
pub(crate) struct Macro {
    pub(crate) kind: MacroKind,
    pub(crate) range: Expr,
    pub(crate) variables: Vec<String>,
    pub(crate) filter: Option<Expr>,
    pub(crate) body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MacroKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    /// `map` and `transformList`
    Map,
    TransformMap,
    TransformMapEntry,
    SortBy,
    OptMap,
    OptFlatMap,
}

impl Kind {
    pub(crate) fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Literal(_) | Self::Name(_) => Vec::new(),
            Self::Select(operand, ..) => vec![operand],
            Self::Call(call) => call.target.iter().chain(&call.arguments).collect(),
            Self::Logic { terms, .. } => terms.iter().collect(),
            Self::List(items) => items.iter().map(|item| &item.value).collect(),
            Self::Map(entries) => {
                entries.iter().flat_map(|(key, item)| [key, &item.value]).collect()
            }
            Self::Message(_, fields) => fields.iter().map(|(.., item)| &item.value).collect(),
            Self::Macro(call) => {
                [&call.range, &call.body].into_iter().chain(&call.filter).collect()
            }
        }
    }
}

impl Expr {
    /// `a.b.c`, if that is all that this is.
    pub(crate) fn dotted_name(&self) -> Option<String> {
        let mut parts = Vec::new();
        let mut current = self;
        while let Kind::Select(operand, field, Access::Plain) = &current.kind {
            parts.push(field.as_str());
            current = operand;
        }
        let Kind::Name(root) = &current.kind else { return None };
        parts.push(root);
        parts.reverse();
        Some(parts.join("."))
    }

    pub(crate) fn string_literal(&self) -> Option<&str> {
        match &self.kind {
            Kind::Literal(value) => value.as_str(),
            _ => None,
        }
    }
}
