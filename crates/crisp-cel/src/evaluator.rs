//! Runs a checked tree.

mod macros;
mod select;

use std::sync::Arc;

pub(crate) use select::check_key;

use crate::{
    Context, EvalError, List, Regex, Value,
    library::RegexCall,
    plan::{Call, Item, Node},
    value::Entries,
};

/// The API server's prices for making a list and a map.
const LIST_COST: u64 = 10;
const MAP_COST: u64 = 30;

pub(crate) type Outcome<'a> = Result<Value<'a>, EvalError>;

pub(crate) struct Evaluator<'e, 'a> {
    variables: &'e [Value<'a>],
    /// Asked for the variables beyond those.
    pub(crate) deferred: Option<&'e dyn Fn(usize) -> Outcome<'a>>,
    locals: Vec<Value<'a>>,
    pub(crate) context: Context<'e>,
}

/// The state of `&&` or `||` over terms that may fail: a decisive term wins over any failure.
struct Verdict {
    decisive: bool,
    failure: Option<EvalError>,
}

impl Verdict {
    /// Whether `term` decides the result.
    #[inline]
    fn take(&mut self, term: Outcome<'_>, context: &mut Context) -> Result<bool, EvalError> {
        let error = match term {
            Ok(Value::Bool(value)) => return Ok(value == self.decisive),
            Ok(_) => EvalError::no_overload(),
            Err(error) => error,
        };
        self.fail(error, false, context).map(|()| false)
    }

    /// Keeps the first failure, or with `replace` the last. What is not known yet outranks both.
    fn fail(
        &mut self,
        error: EvalError,
        replace: bool,
        context: &mut Context,
    ) -> Result<(), EvalError> {
        let outranks = match &error {
            EvalError::CostLimit => return Err(error),
            EvalError::NotKnownYet => true,
            EvalError::Failed(message) => {
                // A message can quote a long string.
                context.allocate(message.len())?;
                replace && self.failure != Some(EvalError::NotKnownYet)
            }
        };
        if outranks || self.failure.is_none() {
            self.failure = Some(error);
        }
        Ok(())
    }

    fn undecided<'a>(self) -> Outcome<'a> {
        self.failure.map_or(Ok(Value::Bool(!self.decisive)), Err)
    }
}

impl<'e, 'a> Evaluator<'e, 'a> {
    pub(crate) fn new(variables: &'e [Value<'a>], context: Context<'e>) -> Self {
        Self { variables, deferred: None, locals: Vec::new(), context }
    }

    pub(crate) fn eval(&mut self, node: &'a Node) -> Outcome<'a> {
        match node {
            Node::Constant(value) => Ok(value.reborrow()),
            Node::Variable(slot) => match (self.variables.get(*slot), self.deferred) {
                (None, Some(deferred)) => self.context.charge(1).and_then(|()| deferred(*slot)),
                (value, _) => variable(value, &mut self.context),
            },
            Node::Local(slot) => variable(self.locals.get(*slot), &mut self.context),
            Node::Select(select) => self.select(select),
            Node::Logic { decisive, terms } => self.logic(*decisive, terms),
            Node::Conditional(parts) => self.conditional(parts),
            Node::Fallback { unwrap, sides } => self.fallback(*unwrap, sides),
            Node::Call(call) => match call.arguments.as_slice() {
                [only] => self.unary(call, only),
                [left, right] => self.binary(call, left, right),
                _ => self.variadic(call),
            },
            Node::Regex(call, regex, operands) => self.regex(*call, regex, operands),
            Node::List(items) => self.list(items),
            Node::Map(entries) => self.map(entries),
            Node::Macro(call) => self.comprehension(call),
        }
    }

    fn logic(&mut self, decisive: bool, terms: &'a [Node]) -> Outcome<'a> {
        let mut verdict = Verdict { decisive, failure: None };
        for term in terms {
            self.context.step(1)?;
            let term = self.eval(term);
            if verdict.take(term, &mut self.context)? {
                return Ok(Value::Bool(decisive));
            }
        }
        verdict.undecided()
    }

    fn test(&mut self, condition: &'a Node) -> Result<bool, EvalError> {
        self.context.step(1)?;
        self.eval(condition)?.as_bool().ok_or_else(EvalError::no_overload)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &'a [Node; 3]) -> Outcome<'a> {
        let branch = if self.test(condition)? { then } else { otherwise };
        self.eval_within_path(branch)
    }

    /// The API server does not charge for the variable that a branch or an index starts with.
    fn eval_within_path(&mut self, node: &'a Node) -> Outcome<'a> {
        let value = self.eval(node);
        if node.is_path() && !matches!(node, Node::Conditional(_)) {
            self.context.refund();
        }
        value
    }

    fn fallback(&mut self, unwrap: bool, [first, second]: &'a [Node; 2]) -> Outcome<'a> {
        self.context.step(1)?;
        match self.eval(first)? {
            Value::Optional(None) => self.eval(second),
            Value::Optional(Some(value)) if unwrap => Ok(Arc::unwrap_or_clone(value)),
            other => Ok(other),
        }
    }

    fn unary(&mut self, call: &'a Call, only: &'a Node) -> Outcome<'a> {
        let arguments = [self.eval(only)?];
        invoke(call, &arguments, &mut self.context)
    }

    fn binary(&mut self, call: &'a Call, left: &'a Node, right: &'a Node) -> Outcome<'a> {
        let arguments = [self.eval(left)?, self.eval(right)?];
        invoke(call, &arguments, &mut self.context)
    }

    fn variadic(&mut self, call: &'a Call) -> Outcome<'a> {
        let mut arguments = Vec::with_capacity(call.arguments.len());
        for argument in &call.arguments {
            arguments.push(self.eval(argument)?);
        }
        invoke(call, &arguments, &mut self.context)
    }

    fn regex(&mut self, call: RegexCall, regex: &Regex, operands: &'a [Node]) -> Outcome<'a> {
        let mut values = [Value::Null, Value::Int(-1)];
        for (value, operand) in values.iter_mut().zip(operands) {
            *value = self.eval(operand)?;
        }
        self.context.charge(1)?;
        call.apply(regex, &values[0], &values[1], &mut self.context)
    }

    fn item(&mut self, item: &'a Item) -> Result<Option<Value<'a>>, EvalError> {
        match self.eval(&item.value)? {
            value if !item.optional => Ok(Some(value)),
            Value::Optional(value) => Ok(value.map(Arc::unwrap_or_clone)),
            other => Err(not_optional(&other)),
        }
    }

    fn list(&mut self, items: &'a [Item]) -> Outcome<'a> {
        self.context.charge(LIST_COST)?;
        self.context.allocate_values(items.len())?;
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.extend(self.item(item)?);
        }
        List::new(values).map(Value::List)
    }

    fn map(&mut self, entries: &'a [(Node, Item)]) -> Outcome<'a> {
        self.context.charge(MAP_COST)?;
        let mut built = Entries::default();
        for (key, item) in entries {
            let key = self.eval(key)?;
            let value = self.item(item)?;
            set(&mut built, key, value, &mut self.context)?;
        }
        Ok(built.finish())
    }
}

#[inline]
fn variable<'a>(value: Option<&Value<'a>>, context: &mut Context) -> Outcome<'a> {
    context.charge(1)?;
    value.cloned().ok_or_else(|| EvalError::new("no such attribute(s): a variable has no value"))
}

/// Sets or removes an entry, and says whether its key is new.
fn set<'a>(
    entries: &mut Entries<'a>,
    key: Value<'a>,
    value: Option<Value<'a>>,
    context: &mut Context,
) -> Result<bool, EvalError> {
    context.allocate_values(4)?;
    context.read(key.byte_size())?;
    match value {
        Some(value) => entries.insert(key, value),
        None => Ok(entries.remove(&key)),
    }
}

fn not_optional(value: &Value<'_>) -> EvalError {
    EvalError::new(format!(
        "cannot initialize optional list element from non-optional value {value}"
    ))
}

pub(crate) fn invoke<'a>(
    call: &Call,
    arguments: &[Value<'a>],
    context: &mut Context,
) -> Outcome<'a> {
    context.charge(1)?;
    context.step(1 + arguments.iter().map(Value::byte_size).sum::<usize>() / 64)?;
    let chosen = call.overloads.iter().find(|overload| {
        overload.total
            || arguments.iter().zip(&overload.parameters).all(|(it, of)| it.fits(of, context))
    });
    let overload = chosen.ok_or_else(|| EvalError::no_overload_for(&call.name, arguments))?;
    if call.free {
        return context.without_cost(|context| (overload.body)(arguments, context));
    }
    (overload.body)(arguments, context)
}
