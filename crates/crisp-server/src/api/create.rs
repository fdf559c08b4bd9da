//! create.

use crisp_api::{Object, Status, Time};
use crisp_store::{Error, Written};
use http::StatusCode;
use rand::seq::IndexedRandom;

use super::call::{Answer, Call};
use super::options::SaveOptions;
use super::request_body::RequestBody;

/// How many names are generated before a taken one is reported.
const NAME_ATTEMPTS: usize = 8;

/// No vowels, and no digit that passes for one, so that no word appears by chance.
const SUFFIX_ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH: usize = 5;
const MAX_PREFIX_LENGTH: usize = 63 - SUFFIX_LENGTH;

pub(super) async fn create(call: &mut Call, body: RequestBody<'_>) -> Answer {
    let document =
        body.document().await?.ok_or_else(|| Status::bad_request("the request has no body"))?;
    let (options, envelope) =
        (SaveOptions::parse(&call.parameters, "CreateOptions", Vec::new())?, call.envelope()?);
    let object = call.decode(document, options.field_validation)?;
    let written = store(call, object, options).await?;
    call.warnings.extend(written.warnings);
    call.answer_object(StatusCode::CREATED, &envelope, &written.object)
}

async fn store(call: &Call, mut object: Object, options: SaveOptions) -> Result<Written, Status> {
    let metadata = &mut object.metadata;
    if !metadata.resource_version.is_empty() {
        return Err(Status::bad_request(
            "resourceVersion should not be set on objects to be created",
        ));
    }
    let generates_name = metadata.name.is_empty() && !metadata.generate_name.is_empty();
    if generates_name && call.resource.has_composite_name() {
        return Err(Status::bad_request(
            "generateName cannot be used: this resource's name is made of several columns",
        ));
    }
    metadata.uid = uuid::Uuid::new_v4().to_string();
    metadata.creation_timestamp = Some(Time::now());
    metadata.generation = Some(1);
    (metadata.deletion_timestamp, metadata.deletion_grace_period_seconds) = (None, None);

    let mut attempt = 1;
    loop {
        if generates_name {
            object.metadata.name = generate_name(&object.metadata.generate_name);
        }
        let name = &object.metadata.name;
        call.check(name, &object.metadata.validate())?;
        match call.resource.create(object.clone(), call.write_options(options.dry_run)).await {
            Err(Error::AlreadyExists) if generates_name && attempt < NAME_ATTEMPTS => attempt += 1,
            written => return written.map_err(|error| call.failed_on(name, &error)),
        }
    }
}

fn generate_name(prefix: &str) -> String {
    let suffix = (0..SUFFIX_LENGTH)
        .filter_map(|_| SUFFIX_ALPHABET.choose(&mut rand::rng()).copied().map(char::from));
    prefix.chars().take(MAX_PREFIX_LENGTH).chain(suffix).collect()
}
