//! A projection, compiled once into what every request needs.

use std::collections::HashMap;
use std::sync::Arc;

use crisp_projection::{
    Projection, ProjectionSpec, QueryKind, Refusal, ScaleSubresource, ServedVerbs, ServedVersion,
    TableSql,
};
use crisp_schema::{FieldManager, Schema};
use crisp_sql::{Pool, Seats};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::database::{Database, Replica};
use crate::feed::Feeds;
use crate::list::TrackRecord;
use crate::mapper::{Mapper, RowMetadata, Spans, Unmappable, write_digest};
use crate::observation::Reporter;
use crate::paging::Paging;
use crate::probe::{Probe, Subject};
use crate::query::{PlannedQuery, variable_bind};
use crate::reads::SharedReads;
use crate::record::{Columns, Record};
use crate::shape::Printer;
use crate::table::TablePlan;
use crate::turns::Turns;
use crate::{EncodedObject, Error};

pub(crate) struct Plan {
    pub name: String,
    pub spec: ProjectionSpec,
    /// `None` for hand-written SQL, and until the catalogue has been read.
    pub table: Option<TablePlan>,
    pub verbs: ServedVerbs,
    /// The main one first.
    pub versions: Vec<VersionPlan>,
    pub list: PlannedQuery,
    others: HashMap<QueryKind, PlannedQuery>,
    pub paging: Paging,
    pub database: Database,
    pub reads: SharedReads,
    pub feeds: Feeds,
    pub track_record: TrackRecord,
    /// For a whole request, from its read to its write.
    pub edits: Turns,
    /// For a transaction and its publication, so that events come in the order of commits.
    pub commits: Turns,
}

pub(crate) struct VersionPlan {
    pub name: String,
    pub compiled_schema: Schema,
    pub field_manager: FieldManager,
    pub mapper: Mapper,
    pub printer: Printer,
    pub selectable: Vec<Probe>,
    pub scale: Option<ScaleSubresource>,
}

/// A row that has been written as JSON.
pub(crate) struct Encoding {
    pub spans: Spans,
    /// Of the content and, if the row has its own, the version.
    pub hash: u64,
}

impl Plan {
    /// `projection` has passed the offline refusals. `pool_cap` is the server's limit on any pool.
    pub(crate) fn compile(
        projection: &Projection,
        table: Option<TablePlan>,
        pool: Pool,
        replica: Option<Pool>,
        pool_cap: usize,
    ) -> Result<Self, Refusal> {
        let spec = &projection.spec;
        let served = spec.served_versions();
        let columns = Arc::new(Columns::of(served.iter().map(|version| version.mapping)));
        let compile =
            |kind, query| PlannedQuery::compile(kind, query, spec, &columns, &pool.dialect());
        let list = compile(QueryKind::List, &spec.queries.list)?;
        let others = (spec.all_queries().filter(|(kind, _)| *kind != QueryKind::List))
            .map(|(kind, query)| Ok((kind, compile(kind, query)?)))
            .collect::<Result<HashMap<_, _>, Refusal>>()?;
        let keyset_column = spec.queries.list.keyset_column(&spec.mapping);
        let schemas: Vec<_> = served.iter().map(compile_schema).collect::<Result<_, _>>()?;
        let managers: Vec<_> =
            (0..served.len()).map(|index| field_manager(spec, &schemas, index)).collect();
        let versions = served.iter().zip(schemas).zip(managers);
        let versions = versions.map(|((version, schema), manager)| {
            VersionPlan::compile(spec, version, schema, manager, &columns)
        });
        let versions = versions.collect::<Result<_, _>>()?;
        let plans_lists_afresh =
            table.is_none() && pool.dialect().table_sql == Some(TableSql::Postgres);
        Ok(Self {
            name: projection.metadata.name.clone(),
            spec: spec.clone(),
            verbs: spec.verbs(),
            versions,
            paging: match &table {
                Some(table) => Paging::ByColumns {
                    columns: table.layout().order().map(|it| it.alias.clone()).collect(),
                    may_tie: table.layout().may_tie(),
                },
                None => Paging::of(&list, keyset_column),
            },
            table,
            reads: SharedReads::default(),
            track_record: TrackRecord::default(),
            feeds: Feeds::new(&spec.watch, &list, &others),
            list,
            others,
            database: Database {
                pool,
                // A read of a journalled table may have to write.
                replica: replica.filter(|_| !spec.mapping.journalled).map(Replica::new),
                statement_timeout: spec.data_source.statement_timeout,
                variables: spec
                    .data_source
                    .session_variables
                    .iter()
                    .map(variable_bind)
                    .collect::<Result<_, _>>()?,
                plans_lists_afresh,
                prepared: spec.data_source.prepared_statements(),
                slots: spec.data_source.max_concurrent_queries(pool_cap).map(Seats::new),
                reporter: Reporter::default(),
                alarm: None,
                journal: None,
                concurrency_limit: spec.data_source.max_concurrent_queries(pool_cap),
                columns,
                keyset_column: keyset_column.map(str::to_owned),
            },
            edits: Turns::default(),
            commits: Turns::default(),
        })
    }

    pub(crate) fn query(&self, kind: QueryKind) -> Option<&PlannedQuery> {
        if kind == QueryKind::List { Some(&self.list) } else { self.others.get(&kind) }
    }

    pub(crate) fn queries(&self) -> impl Iterator<Item = &PlannedQuery> {
        QueryKind::ALL.into_iter().filter_map(|kind| self.query(kind))
    }

    pub(crate) fn refuse_if_paused(&self) -> Result<(), Error> {
        if self.spec.paused {
            Err(Error::Paused)
        } else if self.spec.table.is_some() && self.table.is_none() {
            let cause = "the table has yet to be read from the database's catalogue";
            Err(crisp_sql::Error::new(crisp_sql::ErrorKind::Unavailable, cause).into())
        } else {
            Ok(())
        }
    }

    /// Appends the row as an object of `version`, or nothing if it is unmappable.
    pub(crate) fn encode(
        &self,
        version: &VersionPlan,
        record: Record<'_>,
        metadata: &RowMetadata<'_>,
        out: &mut Vec<u8>,
    ) -> Result<Encoding, Unmappable> {
        let start = out.len();
        let spans =
            version.mapper.encode(record, metadata, out).inspect_err(|_| out.truncate(start))?;
        let hash = xxh3_64(&out[start..]);
        if metadata.resource_version.is_none() {
            let digest =
                if self.versions.len() == 1 { hash } else { self.digest_of_all_versions(record) };
            write_digest(&mut out[start..], &spans, digest);
        }
        Ok(Encoding { spans, hash })
    }

    /// A row has one resourceVersion in all versions, which changes with what any of them shows.
    fn digest_of_all_versions(&self, record: Record<'_>) -> u64 {
        self.versions.iter().fold(0, |digest, VersionPlan { mapper, .. }| {
            let mut json = Vec::with_capacity(512);
            let metadata =
                mapper.identity(record).and_then(|identity| mapper.metadata(record, identity));
            match metadata.and_then(|metadata| mapper.encode(record, &metadata, &mut json)) {
                Ok(_) => xxh3_64_with_seed(&json, digest),
                Err(_) => digest,
            }
        })
    }

    pub(crate) fn encoded(
        &self,
        version: &VersionPlan,
        record: Record<'_>,
    ) -> Result<EncodedObject, Unmappable> {
        let metadata = version.mapper.metadata(record, version.mapper.identity(record)?)?;
        let mut json = Vec::with_capacity(1024);
        let Encoding { spans, .. } = self.encode(version, record, &metadata, &mut json)?;
        let subject = Subject::of_row(&json, &version.mapper, record, &metadata);
        let selectable: Vec<_> = version.selectable.iter().map(|it| it.text(&subject)).collect();
        Ok(EncodedObject::new(json, spans, &metadata, &selectable))
    }
}

impl VersionPlan {
    fn compile(
        spec: &ProjectionSpec,
        version: &ServedVersion<'_>,
        compiled_schema: Schema,
        field_manager: FieldManager,
        columns: &Arc<Columns>,
    ) -> Result<Self, Refusal> {
        let resource = &spec.resource;
        let mapper = Mapper::new(
            &resource.group,
            version.name,
            &resource.kind,
            version.mapping,
            columns.clone(),
        )
        .derived(spec.table.is_some())
        .beside(&spec.mapping);
        let scale = resource.subresources.scale.as_ref().map(|main| ScaleSubresource {
            spec_replicas_path: mapper.json_path_of(&main.spec_replicas_path),
            status_replicas_path: mapper.json_path_of(&main.status_replicas_path),
            label_selector_path: main
                .label_selector_path
                .as_ref()
                .map(|it| mapper.json_path_of(it)),
        });
        let printer = Printer::compile(version.printer_columns, &mapper).map_err(|error| {
            Refusal::new("spec.resource.additionalPrinterColumns", error.to_string())
        })?;
        let selectable = (resource.selectable_fields.iter())
            .map(|field| Probe::compile(&format!(".{}", field.selector()), &mapper))
            .collect::<Result<_, _>>()
            .map_err(|error| Refusal::new("spec.resource.selectableFields", error.to_string()))?;
        Ok(Self {
            name: version.name.to_owned(),
            compiled_schema,
            field_manager,
            mapper,
            printer,
            selectable,
            scale,
        })
    }
}

fn compile_schema(version: &ServedVersion<'_>) -> Result<Schema, Refusal> {
    version.compile_schema().map_err(|errors| {
        Refusal::new(
            version.schema_field(),
            errors.first().map(ToString::to_string).unwrap_or_default(),
        )
    })
}

/// `schemas` has one for each served version, since an entry is read by the schema that it was written under.
fn field_manager(spec: &ProjectionSpec, schemas: &[Schema], own: usize) -> FieldManager {
    let (resource, served) = (&spec.resource, spec.served_versions());
    let api_version = |index: usize| format!("{}/{}", resource.group, served[index].name);
    let manager =
        FieldManager::new(&schemas[own], &api_version(own), resource.subresources.status.is_some());
    let others = (0..schemas.len()).filter(|index| *index != own);
    others
        .fold(manager, |manager, index| manager.with_version(&schemas[index], &api_version(index)))
}
