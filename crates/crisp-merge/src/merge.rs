//! Takes each source in turn, and puts the result together.

use std::collections::HashMap;

use serde_json::Value;

use crate::condition::{Condition, Outcome};
use crate::contribution::Contribution;
use crate::data::Data;
use crate::doubt::Doubt;
use crate::error::{Error, Fault};
use crate::fold::Folder;
use crate::input::{Format, Readiness, Resolution};
use crate::plan::Plan;
use crate::tree::Fields;
use crate::{explain, objection, output};

/// Crossplane makes an event of each.
const MAX_WARNINGS: usize = 20;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Merged<D = Value> {
    /// Under a namespaced composite it has no namespace, since Crossplane sets that.
    pub target: D,
    pub is_ready: bool,
    /// A key of the pipeline's context, and its value.
    pub context: Option<(String, D)>,
    pub condition: Condition,
    pub warnings: Vec<String>,
    outcomes: Vec<Outcome>,
}

/// All the sources, folded.
#[derive(Default)]
struct Folded<'a> {
    fields: Fields<'a>,
    formats: HashMap<String, Format>,
    outcomes: Vec<Outcome>,
    doubts: Vec<Doubt>,
}

impl Plan<'_> {
    /// `resources` answers [`Plan::requirements`] in order, with `None` for one that does not
    /// exist.
    ///
    /// They are [`Value`]s or [`Data`], and the target is of the same type.
    pub fn merge<'a, D>(&self, resources: Vec<Option<D>>) -> Result<Merged<D>, Error>
    where
        D: Into<Data<'a>> + From<Data<'a>>,
    {
        self.finish(self.fold(resources, false)?)
    }

    /// Like [`Plan::merge`], and also a line for each leaf that says where it came from.
    pub fn explain(&self, resources: Vec<Option<Value>>) -> Result<(Merged, Vec<String>), Error> {
        let folded = self.fold(resources, true)?;
        let lines = explain::lines(&folded.fields, self.input);
        Ok((self.finish(folded)?, lines))
    }

    /// For a debug log: a line for each source that says what became of it.
    pub fn trace<D>(&self, merged: &Merged<D>) -> impl Iterator<Item = String> {
        self.sources().zip(&merged.outcomes).map(|((source, selector), outcome)| {
            let outcome = match outcome {
                Outcome::Merged => "merged",
                Outcome::Skipped => "not found, and skipped",
                Outcome::NoData => "no data",
            };
            format!(
                "source {:?} is {} of {selector}: {outcome}",
                source.name, source.from_field_path
            )
        })
    }

    fn fold<'a>(
        &self,
        resources: Vec<Option<impl Into<Data<'a>>>>,
        records_losers: bool,
    ) -> Result<Folded<'a>, Error> {
        self.refuse_missing(&resources)?;
        let folder = Folder { strategy: self.input.merge_strategy, records_losers };
        let mut folded = Folded::default();
        let mut resources = resources.into_iter();
        for (index, source) in self.input.sources.iter().enumerate() {
            let Some(resource) = resources.next().flatten() else {
                folded.outcomes.push(Outcome::Skipped);
                continue;
            };
            let read = Contribution::read(
                resource.into(),
                (index, source),
                self.input,
                &mut folded.doubts,
            )?;
            let Some(Contribution { fields, formats }) = read else {
                folded.outcomes.push(Outcome::NoData);
                continue;
            };
            if folded.outcomes.contains(&Outcome::Merged) {
                folder.fold(&mut folded.fields, fields, &mut folded.doubts).map_err(|failure| {
                    let message = format!(
                        "has an array at {:?}, where earlier sources have none to append it to; \
                         make both arrays, or use a strategy without AppendArrays",
                        failure.path()
                    );
                    Fault::of_source(index, &source.name, "", &message)
                })?;
            } else {
                folded.fields = fields;
            }
            folded.formats.extend(formats);
            folded.outcomes.push(Outcome::Merged);
        }
        Ok(folded)
    }

    fn refuse_missing<D>(&self, resources: &[Option<D>]) -> Result<(), Error> {
        let missing = self.sources().enumerate().filter(|(index, (source, _))| {
            source.resolution == Resolution::Required
                && resources.get(*index).is_none_or(Option::is_none)
        });
        let faults = missing.map(|(index, (source, selector))| {
            let remedy = match selector.namespace {
                Some(_) => "create it",
                None => "create it, give ref.namespace if its kind is namespaced",
            };
            let message = format!(
                "is required, but {selector} is not found; {remedy}, or set resolution: Optional"
            );
            Fault::of_source(index, &source.name, "ref", &message)
        });
        Error::if_any(faults.collect())
    }

    fn finish<'a, D: From<Data<'a>>>(&self, folded: Folded<'a>) -> Result<Merged<D>, Error> {
        let Folded { fields, formats, outcomes, doubts } = folded;
        let (target, mut warnings) = (&self.input.target, self.warnings());
        warnings.extend(doubts.iter().filter_map(|it| it.warning(&self.input.sources, &fields)));
        warnings.extend(objection::to_result(self, &fields));
        let context = match &target.context {
            Some(it) => {
                Some((it.key.clone(), output::typed(fields.clone(), "target.context")?.into()))
            }
            None => None,
        };
        let (data, coerced) = match target.holds_strings() {
            true => output::strings(fields, &formats, self.input)?,
            false => (output::typed(fields, "target")?, Vec::new()),
        };
        warnings.extend(objection::to_size(target, &data));
        if warnings.len() > MAX_WARNINGS + 1 {
            let more = warnings.split_off(MAX_WARNINGS).len();
            warnings.push(format!("and {more} more warnings"));
        }
        Ok(Merged {
            target: output::resource(self, data).into(),
            is_ready: target.readiness == Readiness::True,
            context,
            condition: Condition::new(self, &outcomes, coerced),
            warnings,
            outcomes,
        })
    }
}
