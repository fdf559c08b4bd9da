//! The types of macros. Their errors name the calls that the API server expands them to.

use super::{Checker, Typed};
use crate::{
    Type,
    plan::{self, Node},
    syntax::{Macro, MacroKind},
};

impl<'e> Checker<'e> {
    pub(super) fn comprehension(&mut self, at: usize, call: &'e Macro) -> Typed {
        let range = self.check(&call.range);
        let outer = self.locals.len();
        self.declare(at, call, &range);
        let parts = self.check_all(&mut call.filter.iter().chain([&call.body]));
        let first = self.locals.drain(outer..).next().map_or(Type::Dyn, |(_, of)| of);
        self.assemble(at, call, range, first, parts)
    }

    fn declare(&mut self, at: usize, call: &'e Macro, range: &Typed) {
        let of = self.inference.resolve(&range.of);
        let types = match &of {
            _ if matches!(call.kind, MacroKind::OptMap | MacroKind::OptFlatMap) => {
                self.choose(at, "hasValue", true, std::slice::from_ref(&of));
                [self.choose(at, "value", true, &[of]).0, Type::Dyn]
            }
            Type::List(item) if call.variables.len() == 1 => [(**item).clone(), Type::Dyn],
            Type::List(item) => [Type::Int, (**item).clone()],
            Type::Map(key, value) => [(**key).clone(), (**value).clone()],
            Type::Dyn | Type::Error | Type::Parameter(_) => {
                self.inference.assign([(&Type::Dyn, &of)]);
                [Type::Dyn, Type::Dyn]
            }
            _ => {
                let rule = "cannot be range of a comprehension (must be list, map, or dynamic)";
                self.refuse(range.at, format!("expression of type '{of}' {rule}"));
                [Type::Error, Type::Error]
            }
        };
        self.locals.extend(call.variables.iter().map(String::as_str).zip(types));
    }

    fn assemble(
        &mut self,
        at: usize,
        call: &Macro,
        range: Typed,
        first: Type,
        mut parts: Vec<Typed>,
    ) -> Typed {
        let Some(body) = parts.pop() else { return range };
        let filter = parts.pop();
        let of = self.result_type(at, call.kind, &range, first, &body);
        if let Some(filter) = &filter {
            self.branch(at, &filter.of, &of);
        }
        let node = Node::Macro(Box::new(plan::Macro {
            kind: call.kind,
            two_variables: call.variables.len() == 2,
            range: range.node,
            filter: filter.map(|filter| filter.node),
            body: body.node,
        }));
        Typed { node, of: self.inference.resolve(&of), at }
    }

    fn result_type(
        &mut self,
        at: usize,
        kind: MacroKind,
        range: &Typed,
        first: Type,
        body: &Typed,
    ) -> Type {
        let of = body.of.clone();
        match kind {
            MacroKind::All | MacroKind::Exists => {
                self.require(body, &Type::Bool);
                Type::Bool
            }
            MacroKind::ExistsOne => {
                self.branch(at, &of, &Type::Int);
                Type::Bool
            }
            MacroKind::Filter => {
                let list = Type::list(first);
                self.branch(at, &of, &list);
                list
            }
            MacroKind::Map => Type::list(of),
            MacroKind::TransformMap => Type::map(first, of),
            MacroKind::TransformMapEntry => {
                let map = Type::map(self.inference.fresh(), self.inference.fresh());
                self.choose(at, "cel.@mapInsert", false, &[map.clone(), of]);
                map
            }
            MacroKind::SortBy => {
                let lists = [range.of.clone(), Type::list(of)];
                self.choose(at, "@sortByAssociatedKeys", true, &lists).0
            }
            MacroKind::OptMap => Type::optional(of),
            MacroKind::OptFlatMap => {
                let none = Type::optional(self.inference.fresh());
                self.choose(at, "_?_:_", false, &[Type::Bool, of, none]).0
            }
        }
    }

    fn branch(&mut self, at: usize, condition: &Type, result: &Type) {
        self.choose(at, "_?_:_", false, &[condition.clone(), result.clone(), result.clone()]);
    }
}
