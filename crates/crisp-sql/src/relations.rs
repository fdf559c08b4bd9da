//! Reading a database's catalogue: which tables and views there are, and what they hold.

pub(crate) mod keys;
pub(crate) mod survey;

use std::collections::BTreeSet;

use async_trait::async_trait;
use crisp_api::suggest;
use crisp_projection::relation::{Relation, RelationName};
use tokio::time::Instant;

use self::survey::Survey;
use crate::{Error, Lease, Pool};

/// A relation's name, and whether the name without its schema means it too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedRelation {
    pub name: RelationName,
    pub in_default_schema: bool,
}

/// A built-in driver's way through its database's catalogue.
#[derive(Clone, Copy)]
pub struct RelationReader(pub(crate) &'static dyn Catalogue);

/// It changes nothing, and passes over the database's own tables.
#[async_trait]
pub(crate) trait Catalogue: Sync {
    /// The query for [`Survey::list`].
    fn names_query(&self) -> &'static str;

    /// The relation that `survey` names, perhaps with others. If it names none, those of the DSN's
    /// database, in all its schemas.
    async fn describe(&self, survey: &mut Survey<'_>) -> Result<Vec<Relation>, Error>;

    /// The columns that a check reads. `survey` names its table, if the error did.
    async fn checked_columns(
        &self,
        survey: &mut Survey<'_>,
        check: &str,
    ) -> Result<BTreeSet<String>, Error>;
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RelationError {
    #[error("the database has no table or view {name:?} that this role can see; {remedy}")]
    NotFound { name: String, remedy: String },
    #[error(transparent)]
    Database(#[from] Error),
}

impl Pool {
    /// The tables and views of the DSN's database, in order of name.
    pub async fn relations(&self, deadline: Instant) -> Result<Vec<Relation>, Error> {
        let (catalogue, mut lease) = self.catalogue(deadline).await?;
        let mut relations = catalogue.describe(&mut Survey::new(&mut lease, deadline)).await?;
        relations.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(relations)
    }

    /// Every name that [`Pool::relation`] would find. On MySQL that takes in the server's other databases.
    pub async fn relation_names(&self, deadline: Instant) -> Result<Vec<ListedRelation>, Error> {
        let (catalogue, mut lease) = self.catalogue(deadline).await?;
        Survey::new(&mut lease, deadline).list(catalogue.names_query()).await
    }

    /// The table or view called `name` or `schema.name`. Case counts only where it tells two apart.
    pub async fn relation(&self, name: &str, deadline: Instant) -> Result<Relation, RelationError> {
        let (catalogue, mut lease) = self.catalogue(deadline).await?;
        let survey = &mut Survey::new(&mut lease, deadline);
        let (schema, table) = RelationName::split(name);
        if let Some(relation) = exactly(catalogue, survey, schema.as_deref(), &table).await? {
            return Ok(relation);
        }
        let listed = survey.list(catalogue.names_query()).await?;
        let relation = match alike(name, &listed).as_slice() {
            [only] => exactly(catalogue, survey, Some(&only.schema), &only.name).await?,
            _ => None,
        };
        let remedy = || remedy(&table, &listed);
        relation.ok_or_else(|| RelationError::NotFound { name: name.to_owned(), remedy: remedy() })
    }

    /// The column that the check which caused `error` reads, if it reads just one.
    pub async fn checked_column(
        &self,
        error: &Error,
        deadline: Instant,
    ) -> Result<Option<String>, Error> {
        let Some(check) = error.constraint() else { return Ok(None) };
        let (catalogue, mut lease) = self.catalogue(deadline).await?;
        let survey = &mut Survey::new(&mut lease, deadline);
        (survey.schema, survey.name) =
            error.table().cloned().map(|it| (it.schema, it.name)).unzip();
        let mut columns = catalogue.checked_columns(survey, check).await?;
        Ok(columns.pop_first().filter(|_| columns.is_empty()))
    }

    async fn catalogue(&self, deadline: Instant) -> Result<(&'static dyn Catalogue, Lease), Error> {
        Ok((self.relation_reader()?.0, self.acquire(deadline).await?))
    }
}

async fn exactly(
    catalogue: &dyn Catalogue,
    survey: &mut Survey<'_>,
    schema: Option<&str>,
    name: &str,
) -> Result<Option<Relation>, Error> {
    (survey.schema, survey.name) = (schema.map(str::to_owned), Some(name.to_owned()));
    Ok(catalogue.describe(survey).await?.into_iter().find(|relation| {
        relation.name.name == name
            && schema.map_or(relation.in_default_schema, |it| it == relation.name.schema)
    }))
}

/// Those that `text` names but for case, or for the quotes around a name with a dot.
fn alike<'a>(text: &str, listed: &'a [ListedRelation]) -> Vec<&'a RelationName> {
    let same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    let (schema, table) = RelationName::split(text);
    let is_alike = |ListedRelation { name, in_default_schema }: &&ListedRelation| {
        let in_schema = schema.as_ref().map_or(*in_default_schema, |it| same(it, &name.schema));
        (in_schema && same(&table, &name.name)) || (*in_default_schema && text == name.name)
    };
    listed.iter().filter(is_alike).map(|listed| &listed.name).collect()
}

fn remedy(table: &str, listed: &[ListedRelation]) -> String {
    let mut listed: Vec<_> = listed.iter().collect();
    listed.sort_by_key(|listed| !listed.in_default_schema);
    let nearest = suggest::nearest(table, listed.iter().map(|listed| &listed.name.name));
    match listed.iter().find(|listed| Some(listed.name.name.as_str()) == nearest) {
        Some(ListedRelation { name, in_default_schema: true }) => {
            format!("did you mean {:?}?", name.unqualified())
        }
        Some(listed) => format!("did you mean {:?}?", listed.name.to_string()),
        None => "create it, or check the DSN's database and the role's grants".to_owned(),
    }
}
