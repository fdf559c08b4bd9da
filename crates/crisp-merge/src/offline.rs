//! `crisp merge`, but for its I/O: the contents of files in, text to print out.

mod file;
mod resources;
mod steps;

use std::collections::HashMap;

use serde_json::{Value, json};

pub use self::file::{File, FileError};
pub use self::resources::Resources;
pub use self::steps::Steps;

use self::steps::Step;
use crate::error::Fault;
use crate::input::Resolution;
use crate::{Condition, Error, Input, Plan, Selector, output};

/// What a run has to say.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Each with the namespace that it would be in. Empty if there are errors.
    pub targets: Vec<Value>,
    /// Conditions, warnings and explanations. Like `errors`, they hold users' text, unescaped.
    pub notes: Vec<String>,
    /// A line for each fault of the step that was fatal.
    pub errors: Vec<String>,
}

impl Report {
    pub fn to_yaml(&self) -> String {
        self.targets.iter().map(output::yaml).collect::<Vec<_>>().join("---\n")
    }

    /// One target alone, and several as a `List`.
    pub fn to_json(&self) -> String {
        match self.targets.as_slice() {
            [] => String::new(),
            [target] => format!("{target:#}\n"),
            items => format!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": items})),
        }
    }
}

/// Runs the steps in order.
///
/// `row` is asked for each source first, and gives `None` for a kind that is not projected. It
/// gives `Some(Ok(None))` for a row that does not exist, and its error is fatal.
pub fn run(
    composite: &Value,
    steps: &Steps,
    resources: &Resources,
    explains: bool,
    row: impl FnMut(&Selector) -> Option<Result<Option<Value>, String>>,
) -> Report {
    let (report, composed) = Default::default();
    let mut run = Run { composite, resources, explains, row, report, composed };
    for step in &steps.steps {
        if !step.is_merge {
            run.report
                .notes
                .push(format!("{}skipped, since its input is not a Merge", step.label()));
        } else if let Err(Error(faults)) = run.step(step) {
            run.report.errors = faults.iter().map(|fault| steps.locate(step, fault)).collect();
            run.report.targets.clear();
            break;
        }
    }
    run.report
}

struct Run<'a, F> {
    composite: &'a Value,
    explains: bool,
    resources: &'a Resources,
    row: F,
    report: Report,
    /// The targets so far, by their keys.
    composed: HashMap<String, Selector>,
}

impl<F: FnMut(&Selector) -> Option<Result<Option<Value>, String>>> Run<'_, F> {
    fn step(&mut self, step: &Step) -> Result<(), Error> {
        let input = Input::from_node(&step.input)?;
        let plan = Plan::new(&input, self.composite)?;
        let key = plan.key(|key| self.composed.contains_key(key))?;
        let resources = self.fetch_sources(step, &plan)?;
        self.composed.insert(key, plan.target.clone());
        let (merged, explanation) = match self.explains {
            true => plan.explain(resources)?,
            false => (plan.merge(resources)?, Vec::new()),
        };

        let (label, notes, condition) = (step.label(), &mut self.report.notes, &merged.condition);
        if input.debug() {
            notes.extend(plan.trace(&merged).map(|line| format!("debug: {label}{line}")));
        }
        notes.extend(merged.warnings.iter().map(|warning| format!("warning: {label}{warning}")));
        let (status, reason) =
            (if condition.is_true { "True" } else { "False" }, condition.reason());
        notes.push(format!(
            "{label}{}={status} ({reason}): {}",
            Condition::TYPE,
            condition.message
        ));
        notes.extend(explanation);

        let mut target = merged.target;
        if let Some(namespace) = plan.target.namespace {
            target["metadata"]["namespace"] = namespace.into();
        }
        self.report.targets.push(target);
        Ok(())
    }

    fn fetch_sources(&mut self, step: &Step, plan: &Plan) -> Result<Vec<Option<Value>>, Error> {
        let mut fetched = Vec::new();
        for (index, (source, selector)) in plan.sources().enumerate() {
            let row = (self.row)(selector);
            let is_row = row.is_some();
            let resource =
                row.unwrap_or_else(|| self.resources.get(selector)).map_err(|cause| {
                    let message = format!("is {selector}, which cannot be read: {cause}");
                    Fault::of_source(index, &source.name, "ref", &message)
                })?;
            if resource.is_none()
                && !is_row
                && let Some(hint) = self.why_missing(selector, source.resolution)
            {
                let (label, name) = (step.label(), &source.name);
                self.report.notes.push(format!("warning: {label}source {name:?} {hint}"));
            }
            fetched.push(resource);
        }
        Ok(fetched)
    }

    fn why_missing(&self, selector: &Selector, resolution: Resolution) -> Option<String> {
        if self.composed.values().any(|target| target == selector) {
            let hint = "is an earlier step's target, which exists only once the whole pipeline has \
                succeeded; it must be Optional, and to preview the next pass, give that target in \
                --resources";
            return Some(hint.to_owned());
        }
        let (place, near) = self.resources.near(selector, resolution)?;
        Some(format!("is not found, but {place} has {near}"))
    }
}
