//! Type parameters, and what is known of them so far.

use crate::Type;

/// The most parts that a type has. Beyond them it is `dyn`, since a type can double at each step.
const MAX_PARTS: usize = 128;

#[derive(Default)]
pub(super) struct Inference {
    bindings: Vec<Option<Type>>,
    /// The earlier bindings of the parameters that the running attempt has changed.
    undo: Vec<(usize, Option<Type>)>,
}

impl Inference {
    pub(super) fn fresh(&mut self) -> Type {
        self.bindings.push(None);
        Type::Parameter(self.bindings.len() - 1)
    }

    /// `declared` with fresh parameters. `renamed` is shared by the types of one signature.
    pub(super) fn instantiate(
        &mut self,
        declared: &Type,
        renamed: &mut Vec<(usize, Type)>,
    ) -> Type {
        let Type::Parameter(number) = declared else {
            return declared.map_inner(|inner| self.instantiate(inner, renamed));
        };
        if let Some((_, fresh)) = renamed.iter().find(|(old, _)| old == number) {
            return fresh.clone();
        }
        let fresh = self.fresh();
        renamed.push((*number, fresh.clone()));
        fresh
    }

    /// `of` with what is known filled in.
    pub(super) fn resolve(&self, of: &Type) -> Type {
        self.substitute(of, false, &mut { MAX_PARTS })
    }

    /// `of` with what is known filled in, and `dyn` for the rest.
    pub(super) fn settle(&self, of: &Type) -> Type {
        self.substitute(of, true, &mut { MAX_PARTS })
    }

    fn substitute(&self, of: &Type, settle: bool, parts: &mut usize) -> Type {
        let Some(left) = parts.checked_sub(1) else { return Type::Dyn };
        *parts = left;
        match self.follow(of) {
            Type::Parameter(_) if settle => Type::Dyn,
            known => known.map_inner(|inner| self.substitute(inner, settle, parts)),
        }
    }

    fn binding(&self, of: &Type) -> Option<&Type> {
        let Type::Parameter(number) = of else { return None };
        self.bindings.get(*number)?.as_ref()
    }

    fn follow<'t>(&'t self, mut of: &'t Type) -> &'t Type {
        while let Some(bound) = self.binding(of) {
            of = bound;
        }
        of
    }

    /// Whether each type can be given where its partner is wanted. If not, nothing is learnt.
    pub(super) fn assign<'t>(
        &mut self,
        pairs: impl IntoIterator<Item = (&'t Type, &'t Type)>,
    ) -> bool {
        self.undo.clear();
        let fits =
            pairs.into_iter().all(|(given, wanted)| self.unify(given, wanted, &mut { MAX_PARTS }));
        while !fits && let Some((number, earlier)) = self.undo.pop() {
            self.bindings[number] = earlier;
        }
        fits
    }

    fn unify(&mut self, given: &Type, wanted: &Type, parts: &mut usize) -> bool {
        let Some(left) = parts.checked_sub(1) else { return true };
        *parts = left;
        match (given, wanted) {
            (_, Type::Parameter(number)) => self.bind(*number, given, parts),
            (Type::Parameter(number), _) => self.bind(*number, wanted, parts),
            _ if given.is_dyn_or_error() || wanted.is_dyn_or_error() => true,
            (Type::Null, other) | (other, Type::Null) => takes_null(other),
            (Type::Meta(_), Type::Meta(_)) => true,
            (Type::List(given), Type::List(wanted))
            | (Type::Optional(given), Type::Optional(wanted)) => self.unify(given, wanted, parts),
            (Type::Map(key, value), Type::Map(wanted_key, wanted_value)) => {
                self.unify(key, wanted_key, parts) && self.unify(value, wanted_value, parts)
            }
            _ => given == wanted,
        }
    }

    /// Makes a parameter stand for `other`, or widens what it stands for.
    fn bind(&mut self, number: usize, other: &Type, parts: &mut usize) -> bool {
        let parameter = Type::Parameter(number);
        if self.follow(other) == self.follow(&parameter) {
            return true;
        }
        let bound = self.binding(&parameter).cloned();
        let widest = match &bound {
            Some(bound) if !self.unify(other, bound, parts) => return false,
            Some(bound) => most_general(other, bound),
            None => other.clone(),
        };
        if self.mentions(&widest, number, &mut { MAX_PARTS * 4 }) {
            return bound.is_some();
        }
        if let Some(slot) = self.bindings.get_mut(number) {
            self.undo.push((number, slot.replace(widest)));
        }
        true
    }

    /// Whether `of` holds the parameter `number`, or is too large to tell.
    fn mentions(&self, of: &Type, number: usize, parts: &mut usize) -> bool {
        let Some(left) = parts.checked_sub(1) else { return true };
        *parts = left;
        match of {
            Type::Parameter(other) if *other == number => true,
            Type::List(inner) | Type::Optional(inner) | Type::Meta(inner) => {
                self.mentions(inner, number, parts)
            }
            Type::Map(key, value) => {
                self.mentions(key, number, parts) || self.mentions(value, number, parts)
            }
            _ => self.binding(of).is_some_and(|bound| self.mentions(bound, number, parts)),
        }
    }

    /// The type of a literal's items, after one more of type `next`.
    pub(super) fn join(&mut self, so_far: Option<Type>, next: &Type) -> Type {
        match so_far {
            None => next.clone(),
            Some(so_far) if self.assign([(&so_far, next)]) => most_general(&so_far, next),
            Some(_) => Type::Dyn,
        }
    }
}

fn takes_null(of: &Type) -> bool {
    use Type::{Duration, Null, Object, Opaque, Optional, Timestamp};
    matches!(of, Null | Object(_) | Opaque(_) | Optional(_) | Timestamp | Duration)
}

fn most_general(first: &Type, second: &Type) -> Type {
    if is_as_general(first, second) { first } else { second }.clone()
}

fn is_as_general(first: &Type, second: &Type) -> bool {
    match (first, second) {
        (Type::Dyn | Type::Parameter(_), _) | (Type::Meta(_), Type::Meta(_)) => true,
        (Type::List(first), Type::List(second))
        | (Type::Optional(first), Type::Optional(second)) => is_as_general(first, second),
        (Type::Map(key, value), Type::Map(other_key, other_value)) => {
            is_as_general(key, other_key) && is_as_general(value, other_value)
        }
        _ => first == second,
    }
}
