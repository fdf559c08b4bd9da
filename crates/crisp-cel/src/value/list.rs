//! Lists: a view of a JSON array, or items that an expression built.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value as Json;

use super::Key;
use crate::{Context, EvalError, ListKind, ListShape, Shape, Value, error::fail};

#[derive(Clone, Debug)]
pub struct List<'a>(Source<'a>);

#[derive(Clone, Debug)]
enum Source<'a> {
    Json(&'a [Json], &'a ListShape),
    Built(Arc<Built<'a>>),
}

#[derive(Debug)]
struct Built<'a> {
    items: Vec<Value<'a>>,
    depth: usize,
    /// The shape of the left side of the `+` that made it.
    shape: Option<&'a ListShape>,
}

/// What makes an item of a set or map list the same as another, where that can be ordered.
pub(super) type Identity<'a> = Vec<Option<Key<'a>>>;

impl<'a> List<'a> {
    /// Fails if the items are nested too deep.
    pub fn new(items: Vec<Value<'a>>) -> Result<Self, EvalError> {
        Self::shaped(items, None)
    }

    fn shaped(items: Vec<Value<'a>>, shape: Option<&'a ListShape>) -> Result<Self, EvalError> {
        let depth =
            items.iter().try_fold(1, |most, item| item.wrapped_depth().map(|d| d.max(most)))?;
        Ok(Self(Source::Built(Arc::new(Built { items, depth, shape }))))
    }

    pub(super) fn view(items: &'a [Json], shape: &'a ListShape) -> Self {
        Self(Source::Json(items, shape))
    }

    pub fn len(&self) -> usize {
        match &self.0 {
            Source::Json(items, _) => items.len(),
            Source::Built(built) => built.items.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items. One fails if its JSON does not have its shape.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Result<Value<'a>, EvalError>> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Result<Value<'a>, EvalError> {
        let item = match &self.0 {
            Source::Json(items, shape) => items.get(index).map(|it| Value::view(it, &shape.items)),
            Source::Built(built) => built.items.get(index).cloned().map(Ok),
        };
        item.unwrap_or_else(|| fail!("index out of bounds: {index}"))
    }

    /// Like [`List::get`], and counts the work of decoding.
    #[inline]
    pub(crate) fn read(&self, index: usize, context: &mut Context) -> Result<Value<'a>, EvalError> {
        context.step(1)?;
        match &self.0 {
            Source::Json(items, shape) if index < items.len() => {
                Value::read(&items[index], &shape.items, context)
            }
            _ => self.get(index),
        }
    }

    pub(crate) fn to_vec(&self, context: &mut Context) -> Result<Vec<Value<'a>>, EvalError> {
        context.allocate_values(self.len())?;
        (0..self.len()).map(|index| self.read(index, context)).collect()
    }

    pub(super) fn depth(&self) -> usize {
        if let Source::Built(built) = &self.0 { built.depth } else { 0 }
    }

    /// The shape, for a list that comes from a schema.
    pub(crate) fn schema(&self) -> Option<&'a ListShape> {
        match &self.0 {
            Source::Json(_, shape) => Some(*shape).filter(|it| !matches!(it.items, Shape::Dyn)),
            Source::Built(built) => built.shape,
        }
    }

    pub(super) fn kind(&self) -> &'a ListKind {
        self.schema().map_or(&ListKind::Atomic, |shape| &shape.kind)
    }

    /// `wanted in self`. In a list from a schema the items decide what is equal, and may fail to.
    pub(crate) fn contains(
        &self,
        wanted: &Value<'a>,
        context: &mut Context,
    ) -> Result<bool, EvalError> {
        let mut result = Ok(false);
        for index in 0..self.len() {
            let item = self.read(index, context)?;
            let equal = if self.schema().is_some() {
                item.equals(wanted, context)
            } else {
                wanted.same(&item, context)
            };
            match equal {
                Ok(false) => {}
                Err(EvalError::Failed(_)) => result = equal,
                _ => return equal,
            }
        }
        result
    }

    /// `self + other`: a union for a set, and for a map list a merge in which `other` wins.
    pub(crate) fn concat(&self, other: &Self, context: &mut Context) -> Result<Self, EvalError> {
        let mut items = self.to_vec(context)?;
        let kind = self.kind();
        if *kind == ListKind::Atomic {
            items.append(&mut other.to_vec(context)?);
            return Self::shaped(items, self.schema());
        }
        let mut index = Index::new(kind, &items, context)?;
        for item in other.to_vec(context)? {
            match index.find(&item, &items, context)? {
                Some(_) if *kind == ListKind::Set => {}
                Some(position) => items[position] = item,
                None => {
                    index.insert(&item, items.len(), context)?;
                    items.push(item);
                }
            }
        }
        Self::shaped(items, self.schema())
    }
}

/// Finds the items of a set or map list.
pub(super) struct Index<'a> {
    kind: &'a ListKind,
    positions: BTreeMap<Identity<'a>, usize>,
}

impl<'a> Index<'a> {
    pub(super) fn new(
        kind: &'a ListKind,
        items: &[Value<'a>],
        context: &mut Context,
    ) -> Result<Self, EvalError> {
        let mut index = Self { kind, positions: BTreeMap::new() };
        for (position, item) in items.iter().enumerate() {
            index.insert(item, position, context)?;
        }
        Ok(index)
    }

    fn identity(
        &self,
        item: &Value<'a>,
        context: &mut Context,
    ) -> Result<Option<Identity<'a>>, EvalError> {
        let parts = match (self.kind, item) {
            (ListKind::Map(keys), Value::Map(map)) => {
                keys.iter().map(|key| map.property(key, context)).collect::<Result<_, _>>()?
            }
            (_, Value::List(_) | Value::Map(_)) => return Ok(None),
            _ => vec![Some(item.clone())],
        };
        context.step(8)?;
        context.read(parts.iter().flatten().map(Value::byte_size).sum())?;
        Ok(Some(parts.iter().map(|part| part.as_ref().and_then(Key::of)).collect()))
    }

    fn insert(
        &mut self,
        item: &Value<'a>,
        at: usize,
        context: &mut Context,
    ) -> Result<(), EvalError> {
        if let Some(identity) = self.identity(item, context)? {
            self.positions.insert(identity, at);
        }
        Ok(())
    }

    pub(super) fn find(
        &self,
        item: &Value<'a>,
        items: &[Value<'a>],
        context: &mut Context,
    ) -> Result<Option<usize>, EvalError> {
        if let Some(identity) = self.identity(item, context)? {
            return Ok(self.positions.get(&identity).copied());
        }
        for (position, candidate) in items.iter().enumerate() {
            if candidate.same(item, context)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}
