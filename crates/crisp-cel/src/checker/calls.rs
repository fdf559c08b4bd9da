//! Calls and operators: choosing overloads, and computing what is constant.

use std::sync::Arc;

use super::{Checker, Typed};
use crate::{
    Context, Overload, RULE_COST_LIMIT, Regex, Type, Value,
    error::Fault,
    evaluator,
    library::RegexCall,
    plan::{self, Node, Select, Selector},
    syntax::{Access, Call},
};

/// The functions that are computed once when their argument is a constant.
const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];
/// The memory that the constant patterns of one expression may hold. Others compile at each use.
const MAX_PATTERN_BYTES: usize = 32 << 20;

impl<'e> Checker<'e> {
    pub(super) fn call(&mut self, at: usize, call: &'e Call) -> Typed {
        let (name, member) = self.callee(call);
        let formats = usize::from(name == "format");
        self.open_formats += formats;
        let target = call.target.iter().filter(|_| member);
        let arguments = self.check_all(&mut target.chain(&call.arguments));
        self.open_formats -= formats;
        self.note_literal_arguments(at, call, &arguments);
        self.apply(at, &name, member, arguments)
    }

    /// The function's name, and whether it has a receiver: in `sets.contains(a, b)` it has none.
    fn callee(&self, call: &Call) -> (String, bool) {
        let Some(target) = &call.target else { return (call.name.clone(), false) };
        let qualified = target.dotted_name().map(|prefix| format!("{prefix}.{}", call.name));
        match qualified.filter(|name| self.is_function(name)) {
            Some(name) => (name, false),
            None => (call.name.clone(), true),
        }
    }

    fn is_function(&self, name: &str) -> bool {
        self.environment.overloads(name.trim_start_matches('.')).next().is_some()
    }

    fn apply(&mut self, at: usize, name: &str, member: bool, arguments: Vec<Typed>) -> Typed {
        if !self.is_function(name) {
            return self.undeclared(at, name);
        }
        let name = name.trim_start_matches('.');
        let types: Vec<Type> = arguments.iter().map(|argument| argument.of.clone()).collect();
        let (of, overloads) = self.choose(at, name, member, &types);
        let arguments = arguments.into_iter().map(|argument| argument.node).collect();
        let call = plan::Call { name: name.into(), overloads, arguments, free: false };
        let node =
            if of == Type::Error { Node::Constant(Value::Null) } else { self.lower(at, call) };
        Typed { node, of, at }
    }

    /// The overloads that take `types`, and their result: `dyn` if they disagree.
    pub(super) fn choose(
        &mut self,
        at: usize,
        name: &str,
        member: bool,
        types: &[Type],
    ) -> (Type, Vec<Arc<Overload>>) {
        let mut result: Option<Type> = None;
        let mut chosen = Vec::new();
        for overload in self.environment.overloads(name) {
            if overload.member != member || overload.parameters.len() != types.len() {
                continue;
            }
            let mut renamed = Vec::new();
            let mut fresh = |declared| self.inference.instantiate(declared, &mut renamed);
            let parameters: Vec<Type> = overload.parameters.iter().map(&mut fresh).collect();
            let returned = fresh(&overload.result);
            if self.inference.assign(types.iter().zip(&parameters)) {
                let returned = self.inference.resolve(&returned);
                let agreed = result.is_none_or(|earlier| earlier == returned);
                result = Some(if agreed { returned } else { Type::Dyn });
                chosen.push(overload.clone());
            }
        }
        (result.unwrap_or_else(|| self.no_overload(at, name, member, types)), chosen)
    }

    fn no_overload(&mut self, at: usize, name: &str, member: bool, types: &[Type]) -> Type {
        let mut names = types.iter().map(|of| self.inference.settle(of).to_string());
        let receiver = if member { names.next().unwrap_or_default() + "." } else { String::new() };
        let signature = format!("{receiver}({})", names.collect::<Vec<_>>().join(", "));
        self.refuse(at, format!("found no matching overload for '{name}' applied to '{signature}'"))
            .of
    }

    /// Gives their own nodes to the calls that do not simply evaluate their arguments.
    fn lower(&mut self, at: usize, mut call: plan::Call) -> Node {
        let select = |access| {
            move |[operand, key]: [Node; 2]| {
                Node::Select(Box::new(Select { operand, selector: Selector::Key(key), access }))
            }
        };
        let fallback = |unwrap| move |sides| Node::Fallback { unwrap, sides };
        let arguments = std::mem::take(&mut call.arguments);
        if let ("_[_]" | "_[?_]", [_, Node::Constant(key)]) = (call.name.as_str(), &arguments[..])
            && let Err(error) = evaluator::check_key(key)
        {
            self.note_bad_constant(at, &error);
        }
        let built_in = call.overloads.iter().all(|overload| overload.total);
        let special = match call.name.as_str() {
            "_?_:_" => arguments.try_into().map(Node::Conditional),
            "_[_]" => arguments.try_into().map(select(Access::Plain)),
            "_[?_]" => arguments.try_into().map(select(Access::Optional)),
            "or" if built_in => arguments.try_into().map(fallback(false)),
            "orValue" if built_in => arguments.try_into().map(fallback(true)),
            _ => Err(arguments),
        };
        special.unwrap_or_else(|arguments| self.fold(at, plan::Call { arguments, ..call }))
    }

    fn fold(&mut self, at: usize, mut call: plan::Call) -> Node {
        let built_in = call.overloads.iter().all(|overload| overload.total);
        match (call.arguments.as_slice(), RegexCall::named(&call.name).filter(|_| built_in)) {
            ([Node::Constant(value)], _) if CONVERSIONS.contains(&call.name.as_str()) => {
                let mut context = Context::new(RULE_COST_LIMIT, &());
                match evaluator::invoke(&call, std::slice::from_ref(value), &mut context) {
                    Ok(value) => return Node::Constant(value),
                    Err(error) => self.note_bad_constant(at, &error),
                }
            }
            ([_, Node::Constant(Value::String(pattern)), ..], Some(kind))
                if self.pattern_bytes < MAX_PATTERN_BYTES && self.bad_constant.is_none() =>
            {
                match Regex::new(pattern) {
                    Ok(regex) => {
                        self.pattern_bytes += regex.weight();
                        call.arguments.remove(1);
                        return Node::Regex(kind, Box::new(regex), call.arguments);
                    }
                    Err(error) => self.note_bad_constant(at, &error),
                }
            }
            ([_, Node::Constant(Value::List(list))], _) if call.name == "@in" => {
                let scalar = |item: Value<'_>| {
                    item.number().is_some() || matches!(item, Value::String(_) | Value::Bool(_))
                };
                call.free = list.iter().all(|item| item.is_ok_and(scalar));
                if list.is_empty() {
                    return Node::Constant(false.into());
                }
            }
            _ => {}
        }
        Node::Call(Box::new(call))
    }

    pub(super) fn note_bad_constant(&mut self, at: usize, error: &dyn std::fmt::Display) {
        self.bad_constant.get_or_insert_with(|| Fault::new(at, error.to_string()));
    }
}
