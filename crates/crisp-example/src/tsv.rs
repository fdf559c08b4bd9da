//! The driver `tsv`: a folder of tab-separated files, each a table with its columns on line one.
//!
//! The DSN is the folder, and the only statement is `select * from NAME`. That is enough for get,
//! list, selectors and watch.

use std::path::PathBuf;

use crisp::async_trait;
use crisp::driver::{
    Call, Cell, Connection, Connector, Description, Dialect, Driver, Dsn, DsnError, Error,
    ErrorKind, Limits, Rows, Transaction, Transport,
};

pub(crate) struct Tsv;

impl Driver for Tsv {
    fn dialect(&self) -> Dialect {
        Dialect::minimal("tsv")
    }

    fn connector(&self, dsn: &Dsn) -> Result<Box<dyn Connector>, DsnError> {
        let folder = PathBuf::from(dsn.expose());
        if !folder.is_absolute() {
            return Err(DsnError::invalid("path", "give the absolute path of a folder"));
        }
        Ok(Box::new(Folder(folder)))
    }
}

/// A file needs no session, so one type is both the database and a connection to it.
#[derive(Clone)]
struct Folder(PathBuf);

#[async_trait]
impl Connector for Folder {
    fn transport(&self) -> Transport {
        Transport::Local
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Error> {
        Ok(Box::new(self.clone()))
    }
}

impl Folder {
    async fn read(&self, sql: &str, limits: Limits) -> Result<Rows, Error> {
        let table = sql.trim().strip_prefix("select * from ");
        let table = table.filter(|name| name.chars().all(char::is_alphanumeric));
        let table = table.ok_or_else(|| failure("write select * from NAME"))?;
        let text = tokio::fs::read_to_string(self.0.join(format!("{table}.tsv"))).await;
        let text = text.map_err(|cause| failure(format!("cannot read {table}.tsv: {cause}")))?;
        let mut lines = text.lines();
        let header = lines.next().unwrap_or_default();
        let mut rows = Rows::new(header.split('\t').map(str::to_owned).collect());
        for (line, number) in lines.zip(2..) {
            if line.split('\t').count() != rows.columns().len() {
                return Err(failure(format!("{table}.tsv:{number}: give one value a column")));
            }
            line.split('\t').for_each(|value| rows.push(Cell::Text(value.as_bytes())));
            limits.check(&rows)?;
        }
        Ok(rows)
    }
}

#[async_trait]
impl Connection for Folder {
    async fn describe(&mut self, sql: &str) -> Result<Description, Error> {
        Ok(Description::new(self.read(sql, Limits::NONE).await?.columns().clone()))
    }

    async fn query(&mut self, call: Call<'_>, limits: Limits) -> Result<Rows, Error> {
        self.read(call.sql, limits).await
    }

    async fn execute(&mut self, _call: Call<'_>) -> Result<u64, Error> {
        Err(read_only())
    }

    async fn begin(&mut self, transaction: Transaction) -> Result<(), Error> {
        if transaction.is_read_only() { Ok(()) } else { Err(read_only()) }
    }

    async fn commit(&mut self) -> Result<(), Error> {
        Ok(())
    }

    async fn rollback(&mut self) -> Result<(), Error> {
        Ok(())
    }

    async fn ping(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn is_usable(&self) -> bool {
        true
    }

    fn in_transaction(&self) -> bool {
        false
    }

    async fn abort(self: Box<Self>) {}

    async fn close(self: Box<Self>) {}
}

fn read_only() -> Error {
    failure("the tsv driver only reads")
}

fn failure(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Other, message)
}
