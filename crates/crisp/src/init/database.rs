//! The one visit to the database, which reads its catalogue.

use std::time::Duration;

use crisp_projection::Dialect;
use crisp_projection::relation::Relation;
use crisp_sql::{Dsn, ListedRelation, Pool, PoolOptions, RelationError};
use tokio::time::Instant;

use super::InitError;
use super::pattern::TablePattern;
use crate::Registry;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const READ_TIMEOUT: Duration = Duration::from_mins(5);

pub(super) struct Database {
    pub(super) dialect: Dialect,
    /// Also those that no pattern asks for, since their foreign keys count.
    pub(super) relations: Vec<Relation>,
}

pub(super) async fn read(
    dsn: &Dsn,
    patterns: &[TablePattern],
    registry: &Registry,
) -> Result<Database, InitError> {
    let dialect = registry.dialect_of(dsn)?;
    let pools = registry.pools(&[]);
    let pool = pools.open(dialect.name, dsn, PoolOptions::default())?;
    let relations = relations(&pool, patterns).await;
    pools.close().await;
    Ok(Database { dialect, relations: relations? })
}

async fn relations(pool: &Pool, patterns: &[TablePattern]) -> Result<Vec<Relation>, InitError> {
    pool.acquire(Instant::now() + CONNECT_TIMEOUT).await.map_err(InitError::Connect)?;
    let deadline = Instant::now() + READ_TIMEOUT;
    let mut relations = pool.relations(deadline).await.map_err(RelationError::from)?;
    // A MySQL server's other databases are read only where a pattern names them.
    let qualified: Vec<_> = patterns.iter().filter(|pattern| pattern.has_schema()).collect();
    if !qualified.is_empty() {
        let listed = pool.relation_names(deadline).await.map_err(RelationError::from)?;
        let is_wanted = |listed: &ListedRelation| {
            relations.iter().all(|known| known.name.schema != listed.name.schema)
                && qualified.iter().any(|pattern| pattern.matches(&listed.name))
        };
        let mut schemas: Vec<_> =
            listed.iter().filter(|it| is_wanted(it)).map(|it| &it.name.schema).collect();
        schemas.dedup();
        for other in listed.iter().filter(|listed| schemas.contains(&&listed.name.schema)) {
            relations.push(pool.relation(&other.name.to_string(), deadline).await?);
        }
    }
    Ok(relations)
}
