//! The budget of one evaluation.
//!
//! Cost follows the API server's prices, so that the same rules pass. Those prices leave some work
//! free (comparing nested lists, growing a string with `replace`), so real work is counted too, in
//! steps. The cost of an evaluation is the greater of the two.

use std::any::Any;

use crate::EvalError;

/// A step is a value visited, eight bytes read or two bytes allocated.
const STEPS_PER_COST: u64 = 32;

/// What a function can reach while it runs: the budget, and the caller's own data.
pub struct Context<'h> {
    cost: u64,
    steps: u64,
    limit: u64,
    host: &'h dyn Any,
    /// The last one that was no constant, since a macro asks for it again with each item.
    pub(crate) last_pattern: Option<crate::regex::Regex>,
}

impl<'h> Context<'h> {
    pub(crate) fn new(limit: u64, host: &'h dyn Any) -> Self {
        Self { cost: 0, steps: 0, limit, host, last_pattern: None }
    }

    /// What was given to [`crate::Program::evaluate_with`], if it is a `T`.
    pub fn host<T: Any>(&self) -> Option<&'h T> {
        self.host.downcast_ref()
    }

    /// Spends `cost`, and fails once the limit is passed.
    #[inline]
    pub fn charge(&mut self, cost: u64) -> Result<(), EvalError> {
        self.cost = self.cost.saturating_add(cost);
        if self.cost > self.limit { Err(EvalError::CostLimit) } else { Ok(()) }
    }

    /// Sets the price of the running call, of which 1 is paid already.
    pub(crate) fn price(&mut self, cost: usize) -> Result<(), EvalError> {
        self.cost = self.cost.saturating_sub(1);
        self.charge(cost as u64)
    }

    /// Gives back 1.
    pub(crate) fn refund(&mut self) {
        self.cost = self.cost.saturating_sub(1);
    }

    /// Runs the body of a call that has no price, counting only its steps.
    pub(crate) fn without_cost<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::take(&mut self.cost);
        let result = body(self);
        self.cost = before.saturating_sub(1);
        result
    }

    /// Prices the running call as one pass over `length` characters.
    pub(crate) fn price_scan(&mut self, length: usize) -> Result<(), EvalError> {
        self.price(length.div_ceil(10))
    }

    #[inline]
    pub(crate) fn step(&mut self, steps: usize) -> Result<(), EvalError> {
        self.steps = self.steps.saturating_add(steps as u64);
        if self.steps / STEPS_PER_COST > self.limit { Err(EvalError::CostLimit) } else { Ok(()) }
    }

    pub(crate) fn read(&mut self, bytes: usize) -> Result<(), EvalError> {
        self.step(bytes / 8)
    }

    /// To be called before the memory is taken.
    pub(crate) fn allocate(&mut self, bytes: usize) -> Result<(), EvalError> {
        self.step(bytes / 2)
    }

    pub(crate) fn allocate_values(&mut self, count: usize) -> Result<(), EvalError> {
        self.allocate(count.saturating_mul(size_of::<crate::Value<'_>>()))
    }

    pub(crate) fn cost(&self) -> u64 {
        self.cost.max(self.steps / STEPS_PER_COST)
    }
}
