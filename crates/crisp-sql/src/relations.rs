//! Reading a database's catalogue: which tables and views there are, and what they hold.

pub(crate) mod keys;
pub(crate) mod survey;

use async_trait::async_trait;
use crisp_api::suggest;
use crisp_projection::relation::{Relation, RelationName};
use tokio::time::Instant;

use crate::{Error, Lease, Pool};

/// A relation's name, and whether the name without its schema means it too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedRelation {
    pub name: RelationName,
    pub in_default_schema: bool,
}

/// Which relations to describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted<'a> {
    /// Those of the DSN's database, in all its schemas.
    All,
    /// The one of exactly this name. A reader may return others with it.
    One { schema: Option<&'a str>, name: &'a str },
}

/// A driver's way through its catalogue. It changes nothing, and passes over the database's own tables.
#[async_trait]
pub trait RelationReader: Send + Sync {
    /// Every relation that a statement could name.
    async fn list(
        &self,
        lease: &mut Lease,
        deadline: Instant,
    ) -> Result<Vec<ListedRelation>, Error>;

    async fn describe(
        &self,
        lease: &mut Lease,
        wanted: Wanted<'_>,
        deadline: Instant,
    ) -> Result<Vec<Relation>, Error>;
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
        let reader = self.relation_reader()?;
        let mut lease = self.acquire(deadline).await?;
        let mut relations = reader.describe(&mut lease, Wanted::All, deadline).await?;
        relations.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(relations)
    }

    /// Every name that [`Pool::relation`] would find. On MySQL that takes in the server's other databases.
    pub async fn relation_names(&self, deadline: Instant) -> Result<Vec<ListedRelation>, Error> {
        let reader = self.relation_reader()?;
        reader.list(&mut self.acquire(deadline).await?, deadline).await
    }

    /// The table or view called `name` or `schema.name`. Case counts only where it tells two apart.
    pub async fn relation(&self, name: &str, deadline: Instant) -> Result<Relation, RelationError> {
        let reader = self.relation_reader()?;
        let mut lease = self.acquire(deadline).await?;
        let (schema, table) = RelationName::split(name);
        if let Some(relation) =
            exactly(reader, &mut lease, schema.as_deref(), &table, deadline).await?
        {
            return Ok(relation);
        }
        let listed = reader.list(&mut lease, deadline).await?;
        let relation = match alike(name, &listed).as_slice() {
            [only] => exactly(reader, &mut lease, Some(&only.schema), &only.name, deadline).await?,
            _ => None,
        };
        let remedy = || remedy(&table, &listed);
        relation.ok_or_else(|| RelationError::NotFound { name: name.to_owned(), remedy: remedy() })
    }
}

async fn exactly(
    reader: &dyn RelationReader,
    lease: &mut Lease,
    schema: Option<&str>,
    name: &str,
    deadline: Instant,
) -> Result<Option<Relation>, Error> {
    let found = reader.describe(lease, Wanted::One { schema, name }, deadline).await?;
    Ok(found.into_iter().find(|relation| {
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
