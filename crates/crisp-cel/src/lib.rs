//! CEL as Kubernetes runs it.
//!
//! Describe the JSON with a [`Shape`], declare variables in an [`Environment`], compile once, and
//! evaluate the [`Program`] over borrowed JSON:
//!
//! ```
//! use crisp_cel::{Environment, Field, Shape, Type, Value};
//!
//! let shape = Shape::object("Spec", [Field::new("max-size", Shape::Int)]);
//! let mut environment = Environment::new();
//! environment.variable("self", shape.cel_type());
//! let old = environment.variable("oldSelf", Type::optional(shape.cel_type()));
//! let program = environment.compile("self.max__dash__size > 2 && !oldSelf.hasValue()")?;
//! assert!(program.uses(old) && *program.result_type() == Type::Bool);
//!
//! let json = serde_json::json!({"max-size": 3});
//! let evaluation = program.evaluate(&[Value::view(&json, &shape)?, Value::optional(None)]);
//! assert_eq!(evaluation.result?.as_bool(), Some(true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod authorizer;
mod checker;
mod context;
mod environment;
mod error;
mod evaluator;
mod library;
mod parser;
mod patches;
mod plan;
mod program;
mod regex;
mod shape;
mod syntax;
mod types;
mod value;

pub use authorizer::{AccessAnswer, AccessAnswers, AccessQuestion};
pub use context::Context;
pub use environment::{Environment, Overload, Variable};
pub use error::{CompileError, EvalError, Issue};
pub use program::{Evaluation, OBJECT_COST_LIMIT, Program, RULE_COST_LIMIT};
pub use regex::{Regex, RegexError};
pub use shape::{Field, ListKind, ListShape, ObjectType, Shape, escape};
pub use types::Type;
pub use value::{List, Map, Opaque, Text, Timestamp, Value};
