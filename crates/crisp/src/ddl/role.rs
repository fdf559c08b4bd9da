//! Whether the role of `--role` exists. It may be made later, so its absence is only a warning.

use crisp_api::suggest;
use crisp_projection::TableSql;
use crisp_sql::Pool;

use super::DdlError;
use super::script::{ask, text};
use crate::console::say;

const POSTGRES_ROLES: &str = "SELECT rolname::text FROM pg_catalog.pg_roles UNION SELECT 'public'";
const MYSQL_NO_SUCH_GRANTEE: &str = "(error 1141)";

/// `grantee` is `name` as SQL spells it. Says nothing if this DSN's role may not look.
pub(super) async fn warn_if_absent(pool: &Pool, name: &str, grantee: &str) -> Result<(), DdlError> {
    let remedy = if pool.dialect().table_sql == Some(TableSql::MySql) {
        let refusal = ask(pool, &format!("SHOW GRANTS FOR {grantee}")).await?.err();
        let refusal = refusal.filter(|it| it.to_string().contains(MYSQL_NO_SUCH_GRANTEE));
        refusal.map(|_| "create it first, or give it as USER@HOST".to_owned())
    } else {
        let Ok(rows) = ask(pool, POSTGRES_ROLES).await? else { return Ok(()) };
        let roles = Vec::from_iter(rows.iter().map(|row| text(row.cell(0))));
        roles.iter().all(|role| role != name).then(|| match suggest::nearest(name, &roles) {
            Some(nearest) => format!("did you mean {nearest:?}?"),
            None => "create it first".to_owned(),
        })
    };
    if let Some(remedy) = remedy {
        say(&format!("warning: there is no role {name:?}, so its grants would fail; {remedy}"));
    }
    Ok(())
}
