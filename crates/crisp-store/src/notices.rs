//! What a projection may say, but is unlikely to mean.

use crisp_projection::{
    ColumnRole, ParameterSource, ProjectionSpec, QueryKind, Refusal, Scope, Statement, ValueType,
};

use crate::paging::Paging;
use crate::plan::Plan;
use crate::query::Bind;

/// What is likely to surprise.
pub(crate) fn notices(plan: &Plan) -> Vec<Refusal> {
    let pause = "is set, so every request gets 503 until it is removed";
    let paused = plan.spec.paused.then(|| Refusal::new("spec.paused", pause)).into_iter();
    let general = paused.chain(unreachable_names(&plan.spec)).chain(unused_values(&plan.spec));
    if plan.spec.table.is_some() {
        let Some(table) = &plan.table else { return general.collect() };
        let size = table.too_large_to_watch().map(|why| Refusal::new("spec.watch.maxObjects", why));
        return general
            .chain(table.derived.notices.iter().cloned())
            .chain(size)
            .chain(unused_by_journal(&plan.spec))
            .collect();
    }
    general
        .chain(unused_query_fields(&plan.spec))
        .chain(plan.spec.pruned_parameters())
        .chain(unused_separator(&plan.spec))
        .chain(shadowed_columns(plan))
        .chain(shared_paths(&plan.spec))
        .chain(paging_slip(plan))
        .chain(unused_watch_query(plan))
        .chain(mapping_slips(&plan.spec))
        .collect()
}

/// As for a CRD, `namespaces/NAME` in a path is a namespace.
fn unreachable_names(spec: &ProjectionSpec) -> Option<Refusal> {
    let message = "hides every object from requests by name; choose another plural";
    (spec.resource.plural == "namespaces" && spec.resource.scope == Scope::Cluster)
        .then(|| Refusal::new("spec.resource.plural", message))
}

fn unused_values(spec: &ProjectionSpec) -> impl Iterator<Item = Refusal> {
    let variables = spec.data_source.session_variables.iter().enumerate();
    let unused =
        variables.filter(|(_, it)| it.from != ParameterSource::Value && !it.value.is_empty());
    unused.map(|(index, _)| {
        let field = format!("spec.dataSource.sessionVariables[{index}].value");
        Refusal::new(field, "has no effect without from: Value")
    })
}

fn unused_query_fields(spec: &ProjectionSpec) -> Vec<Refusal> {
    let mut notices = Vec::new();
    let mut note = |is_unused: bool, field: String, need: &str| {
        notices.extend(is_unused.then(|| Refusal::new(field, format!("has no effect {need}"))));
    };
    for (kind, query) in spec.all_queries() {
        let pages = kind == QueryKind::List || query.keyset_column.is_none();
        note(!pages, format!("{}.keysetColumn", kind.field()), "outside the list query");
        for (index, it) in query.parameters.iter().enumerate() {
            let field = |name| format!("{}.parameters[{index}].{name}", kind.field());
            let has_value = it.from != ParameterSource::Value && !it.value.is_empty();
            note(has_value, field("value"), "without from: Value");
            let has_path = it.from != ParameterSource::Field && !it.path.is_empty();
            note(has_path, field("path"), "without from: Field");
        }
    }
    notices
}

/// The CRD fills in `-` for everyone.
fn unused_separator(spec: &ProjectionSpec) -> Option<Refusal> {
    (spec.mapping.name_columns.is_empty() && spec.mapping.name_separator() != "-")
        .then(|| Refusal::new("spec.mapping.nameSeparator", "has no effect without nameColumns"))
}

fn unused_by_journal(spec: &ProjectionSpec) -> impl Iterator<Item = Refusal> {
    let unused = [
        (
            spec.data_source.read_secret_ref.is_some(),
            "spec.dataSource.readSecretRef",
            "has no effect",
        ),
        (spec.cache_ttl().is_some(), "spec.cacheTTL", "covers only gets"),
        (
            spec.watch.follower_poll_interval.is_some(),
            "spec.watch.followerPollInterval",
            "has no effect",
        ),
        (
            spec.watch.history_size.is_some(),
            "spec.watch.historySize",
            "gives way to watch.retention",
        ),
    ];
    let unused = unused.into_iter().filter(|(is_set, ..)| *is_set && spec.mapping.journalled);
    unused.map(|(_, field, fault)| Refusal::new(field, format!("{fault} with table.journal")))
}

/// `:name` and `:namespace` are the object's, even beside a column of that name that holds something else.
fn shadowed_columns(plan: &Plan) -> Vec<Refusal> {
    let mapped = plan.spec.mapping.columns();
    let mut notices = Vec::new();
    let built_ins = [
        ("name", Bind::Name, ColumnRole::Name),
        ("namespace", Bind::Namespace, ColumnRole::Metadata("namespace")),
    ];
    for (name, bind, own_role) in built_ins {
        let mut roles = mapped
            .iter()
            .filter(|mapped| mapped.column == name)
            .map(|mapped| mapped.role)
            .peekable();
        if roles.peek().is_none() || roles.any(|role| role == own_role) {
            continue;
        }
        let writes = [QueryKind::Create, QueryKind::Update, QueryKind::UpdateStatus]
            .map(|kind| plan.query(kind));
        for query in writes.into_iter().flatten().filter(|query| query.binds(&bind)) {
            let remedy = "to write the column, select it under another name and map that";
            let message = format!(
                ":{name} is metadata.{name} here, not the mapped column {name:?}; {remedy}"
            );
            notices.push(Refusal::new(query.kind.field(), message));
        }
    }
    notices
}

fn shared_paths(spec: &ProjectionSpec) -> Vec<Refusal> {
    let mut notices = Vec::new();
    for version in spec.served_versions() {
        let (fields, at) = (&version.mapping.fields, spec.mapping_field(&version).key("fields"));
        for (index, field) in fields.iter().enumerate() {
            let mut earlier = fields[..index].iter();
            let hidden = earlier.find(|it| it.path == field.path && it.column != field.column);
            let notice = hidden.map(|hidden| {
                let message = format!(
                    "is also the path of column {:?}, so one hides the other and a write may \
                     overwrite it; give each its own",
                    hidden.column
                );
                Refusal::new(at.index(index).key("path"), message)
            });
            notices.extend(notice.filter(|it| !notices.contains(it)));
        }
    }
    notices
}

fn unused_watch_query(plan: &Plan) -> Option<Refusal> {
    let query = plan.query(QueryKind::Watch).filter(|_| plan.feeds.polls_the_list())?;
    let message = "has no effect, since it would show rows that the list hides; \
                   bind what the list binds of the caller here and in deletedQuery";
    Some(Refusal::new(query.kind.field(), message))
}

/// Either would lose rows between pages. A view or a subquery may make it right, so it is no refusal.
fn paging_slip(plan: &Plan) -> Option<Refusal> {
    let sql =
        plan.spec.queries.list.sql.as_deref().filter(|_| !matches!(plan.paging, Paging::None))?;
    let statement = Statement::parse(sql, &plan.database.pool.dialect());
    let slip = if !statement.has_order_by() {
        "pages without ORDER BY, so rows may be lost between pages; order by the keyset column"
    } else if statement.has_limit() && !plan.list.binds(&Bind::Limit) {
        "has a limit of its own, so a list would seem to end there; write limit :limit"
    } else {
        return None;
    };
    Some(Refusal::new(&plan.list.last.field, slip))
}

/// A field whose type is not its schema's, and a replica count that no column holds.
fn mapping_slips(spec: &ProjectionSpec) -> Vec<Refusal> {
    let mut notices = Vec::new();
    let root = spec.served_versions().first().and_then(|main| main.schema);
    for (index, field) in spec.mapping.fields.iter().enumerate() {
        let node = root.and_then(|root| {
            field.path.split('.').try_fold(root, |node, name| node.get("properties")?.get(name))
        });
        let fitting = match (node.and_then(|node| node.get("type")?.as_str()), field.r#type) {
            (Some("array"), _) if field.array => continue,
            (Some("string"), _) if field.reference => continue,
            (None, _)
            | (_, ValueType::Json)
            | (Some("number"), ValueType::Integer)
            | (Some("string"), ValueType::Timestamp | ValueType::Date | ValueType::Bytes) => {
                continue;
            }
            (Some("object" | "array"), _) => "json",
            (Some(declared), _) => declared,
        };
        if fitting != field.r#type.to_string() {
            let message = format!(
                "reads as {}, which is not what the schema says; set type: {fitting}",
                field.r#type
            );
            notices.push(Refusal::new(format!("spec.mapping.fields[{index}]"), message));
        }
    }
    let is_mapped = |path: &str| {
        spec.mapping
            .fields
            .iter()
            .any(|field| format!("{path}.").starts_with(&format!(".{}.", field.path)))
    };
    if spec
        .resource
        .subresources
        .scale
        .as_ref()
        .is_some_and(|scale| !is_mapped(&scale.spec_replicas_path))
    {
        let field = "spec.resource.subresources.scale.specReplicasPath";
        notices.push(Refusal::new(
            field,
            "is not among mapping.fields, so a Scale reads 0 and a new count may be lost",
        ));
    }
    notices
}
