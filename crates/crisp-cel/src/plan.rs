//! The checked tree that is evaluated. Names are resolved to slots, fields and overloads.

use std::sync::Arc;

use crate::{
    Field, ObjectType, Overload, Regex, Value,
    library::RegexCall,
    syntax::{Access, MacroKind},
};

#[derive(Debug)]
pub(crate) enum Node {
    Constant(Value<'static>),
    Variable(usize),
    /// A macro's variable, counted from the outermost.
    Local(usize),
    Select(Box<Select>),
    Logic {
        decisive: bool,
        terms: Vec<Node>,
    },
    Conditional(Box<[Node; 3]>),
    /// `a.or(b)`, or with `unwrap` `a.orValue(b)`.
    Fallback {
        unwrap: bool,
        sides: Box<[Node; 2]>,
    },
    Call(Box<Call>),
    /// A call whose pattern is a constant. The operands are the text and any limit.
    Regex(RegexCall, Box<Regex>, Vec<Node>),
    List(Vec<Item>),
    Map(Vec<(Node, Item)>),
    Macro(Box<Macro>),
}

#[derive(Debug)]
pub(crate) struct Select {
    pub(crate) operand: Node,
    pub(crate) selector: Selector,
    pub(crate) access: Access,
}

#[derive(Debug)]
pub(crate) enum Selector {
    Field(Arc<ObjectType>, Field),
    Key(Node),
}

#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) name: String,
    /// The overloads that the types allow. The first that the values fit is called.
    pub(crate) overloads: Vec<Arc<Overload>>,
    pub(crate) arguments: Vec<Node>,
    /// Whether the call is free, as `in` is over a constant list.
    pub(crate) free: bool,
}

#[derive(Debug)]
pub(crate) struct Item {
    pub(crate) optional: bool,
    pub(crate) value: Node,
}

#[derive(Debug)]
pub(crate) struct Macro {
    pub(crate) kind: MacroKind,
    pub(crate) two_variables: bool,
    pub(crate) range: Node,
    pub(crate) filter: Option<Node>,
    pub(crate) body: Node,
}

impl Node {
    /// Whether it is a variable or a path into one.
    pub(crate) fn is_path(&self) -> bool {
        matches!(self, Self::Variable(_) | Self::Local(_) | Self::Select(_) | Self::Conditional(_))
    }
}
