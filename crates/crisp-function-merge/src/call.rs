//! Answers one `RunFunction`.

use std::collections::BTreeMap;
use std::time::Duration;

use crisp_merge::{Data, Input, Merged, Plan, Selector};
use serde_json::Value;

use crate::json::{self, Malformed};
use crate::proto::{
    self, Capability, Condition, Ready, Requirements, Resource, ResourceSelector, Resources,
    ResponseMeta, RunFunctionRequest, RunFunctionResponse, Severity, Status, Target,
    resource_selector::Match,
};

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(
        "this Crossplane cannot supply required resources; the function needs Crossplane 2.0 or \
         later"
    )]
    NoRequiredResources,
    #[error(transparent)]
    Merge(#[from] crisp_merge::Error),
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// A message that cannot be decoded, and so gets no response.
#[derive(Debug, thiserror::Error)]
#[error("{part}: {cause}")]
pub(crate) struct Refusal {
    part: &'static str,
    cause: Malformed,
}

/// What a request holds, but for the parts that its response starts from.
struct Call {
    capabilities: Vec<i32>,
    composite: Value,
    input: Value,
    required: BTreeMap<String, Resources>,
    debugs: bool,
}

pub(crate) fn answer(
    request: RunFunctionRequest,
    debugs: bool,
    ttl: Duration,
) -> Result<RunFunctionResponse, Refusal> {
    let RunFunctionRequest { meta, observed, desired, input, context, required_resources } =
        request;
    // These go back unread, and the next step should not be the one to trip over them.
    for resource in desired.iter().flat_map(|it| it.composite.iter().chain(it.resources.values())) {
        decode("desired", resource.resource.as_deref())?;
    }
    decode("context", context.as_deref())?;

    let (meta, composite) = (meta.unwrap_or_default(), observed.and_then(|it| it.composite));
    let call = Call {
        capabilities: meta.capabilities,
        composite: decode("observed", composite.and_then(|it| it.resource).as_deref())?.into(),
        input: decode("input", input.as_deref())?.into(),
        required: required_resources,
        debugs,
    };
    let meta = Some(ResponseMeta { tag: meta.tag, ttl: ttl.try_into().ok() });
    let mut response = RunFunctionResponse { meta, desired, context, ..Default::default() };
    match call.run(&mut response) {
        Ok(()) => {}
        Err(Failure::Refused(refusal)) => return Err(refusal),
        Err(fatal) => {
            let cause = fatal.to_string();
            tracing::warn!(tag = tag(&response), cause, "the merge is fatal");
            response.results = vec![result(Severity::Fatal, Target::Composite, cause)];
        }
    }
    Ok(response)
}

impl Call {
    fn run(&self, response: &mut RunFunctionResponse) -> Result<(), Failure> {
        let can = |capability: Capability| self.capabilities.contains(&capability.into());
        if can(Capability::Capabilities) && !can(Capability::RequiredResources) {
            return Err(Failure::NoRequiredResources);
        }
        let input = Input::from_value(&self.input)?;
        let plan = Plan::new(&input, &self.composite)?;
        let debugs = self.debugs || input.debug();

        let resources = plan.requirements().map(|(key, it)| (key, selector(it))).collect();
        response.requirements = Some(Requirements { resources });
        let Some(resources) = self.fetched(&plan)? else {
            if debugs {
                tracing::debug!(tag = tag(response), "asking Crossplane for the sources");
            }
            return Ok(());
        };
        let composed = response.desired.as_ref().map(|desired| &desired.resources);
        let key = plan.key(|key| composed.is_some_and(|it| it.contains_key(key)))?;
        let merged = plan.merge(resources)?;
        if debugs {
            for line in plan.trace(&merged).chain([merged.condition.message.clone()]) {
                let line = line.replace(char::is_control, " ");
                tracing::debug!(tag = tag(response), resource = key, "{line}");
            }
        }
        Ok(compose(key, merged, response)?)
    }

    /// `None` until Crossplane has looked for every source.
    fn fetched(&self, plan: &Plan) -> Result<Option<Vec<Option<Data<'_>>>>, Refusal> {
        let answers: Option<Vec<_>> =
            plan.requirements().map(|(key, _)| self.required.get(&key)).collect();
        let Some(answers) = answers else { return Ok(None) };
        let resources = answers.into_iter().map(|answer| {
            let item = answer.items.first();
            item.map(|item| decode("required_resources", item.resource.as_deref())).transpose()
        });
        resources.collect::<Result<_, _>>().map(Some)
    }
}

fn compose(
    key: String,
    merged: Merged<Data>,
    response: &mut RunFunctionResponse,
) -> Result<(), Refusal> {
    let Merged { target, is_ready, context, condition, warnings, .. } = merged;
    if let Some((key, value)) = context {
        let context = json::with_field(&response.context.take().unwrap_or_default(), &key, &value);
        response.context = Some(context.map_err(|cause| Refusal { part: "context", cause })?);
    }
    let resource = Resource {
        resource: Some(json::encode(&target)),
        ready: if is_ready { Ready::True } else { Ready::False }.into(),
        ..Resource::default()
    };
    response.desired.get_or_insert_default().resources.insert(key, resource);
    let status = if condition.is_true { Status::ConditionTrue } else { Status::ConditionFalse };
    response.conditions.push(Condition {
        r#type: crisp_merge::Condition::TYPE.to_owned(),
        status: status.into(),
        reason: condition.reason().to_owned(),
        message: Some(condition.message),
        target: Some(Target::CompositeAndClaim.into()),
    });
    let warning = |message| result(Severity::Warning, Target::CompositeAndClaim, message);
    response.results.extend(warnings.into_iter().map(warning));
    Ok(())
}

fn decode<'a>(part: &'static str, object: Option<&'a [u8]>) -> Result<Data<'a>, Refusal> {
    object.map_or(Ok(Data::Null), json::decode).map_err(|cause| Refusal { part, cause })
}

fn selector(selector: &Selector) -> ResourceSelector {
    let Selector { api_version, kind, namespace, name } = selector.clone();
    ResourceSelector { api_version, kind, namespace, r#match: Some(Match::MatchName(name)) }
}

fn result(severity: Severity, target: Target, message: String) -> proto::Result {
    proto::Result { severity: severity.into(), message, reason: None, target: Some(target.into()) }
}

fn tag(response: &RunFunctionResponse) -> &str {
    response.meta.as_ref().map_or("", |meta| &meta.tag)
}
