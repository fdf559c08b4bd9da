use std::net::TcpStream;

use crisp_testbed::{Database, MySql, Postgres, pagila};

fn text_survives_and_errors_are_reported(database: &Database, other: &Database) {
    let backslash = if database.driver() == "mysql" { r"\\" } else { r"\" };
    database.execute(&format!(
        "create table t (n int, s text);
         insert into t values (1, 'a\tb\nc{backslash}n é;'), (2, null), (3, '')"
    ));
    let rows = database.query("select n, s from t order by n");
    assert_eq!(rows, [["1", "a\tb\nc\\n é;"], ["2", "NULL"], ["3", ""]]);
    assert_eq!(database.query("select s from t where n = 3"), [[""]]);
    assert!(database.query("select s from t where n = 4").is_empty());
    assert!(database.try_query("select 1; select nosuch from t").unwrap_err().contains("nosuch"));
    assert!(other.try_query("select n from t").is_err());
}

#[test]
fn sqlite_runs_scripts() {
    text_survives_and_errors_are_reported(&Database::sqlite(), &Database::sqlite());
}

#[test]
fn postgres_runs_scripts() {
    let Some(postgres) = Postgres::shared() else { return };
    text_survives_and_errors_are_reported(&postgres.database(), &postgres.database());
}

#[test]
fn mysql_runs_scripts() {
    let Some(mysql) = MySql::shared() else { return };
    text_survives_and_errors_are_reported(&mysql.database(), &mysql.database());
}

#[test]
fn a_postgres_role_logs_in_as_its_name_says() {
    let Some(postgres) = Postgres::shared() else { return };
    let database = postgres.database();
    database.execute(
        "create user plain password 'p'; create user cleartext_a password 'p';
         create user tls_a password 'p'; create user cert_a;
         set password_encryption = 'md5'; create user md5_a password 'p'",
    );
    let identity = postgres.client_certificate("cert_a");
    let log_in = |user: &str, sslmode: &str| {
        let (port, ca) = (postgres.port(), postgres.ca_file().display());
        let (certificate, key) = (identity.certificate_file.display(), identity.key_file.display());
        let script = format!(
            "\\connect 'host=127.0.0.1 port={port} dbname=postgres user={user} password=p \
             sslmode={sslmode} sslrootcert={ca} sslcert={certificate} sslkey={key}'
             select system_user"
        );
        database.try_query(&script).map(|rows| rows[0][0].clone())
    };
    assert_eq!(log_in("plain", "disable").unwrap(), "scram-sha-256:plain");
    assert_eq!(log_in("md5_a", "disable").unwrap(), "md5:md5_a");
    assert_eq!(log_in("cleartext_a", "disable").unwrap(), "password:cleartext_a");
    assert_eq!(log_in("cert_a", "verify-full").unwrap(), "cert:CN=cert_a");
    assert_eq!(log_in("tls_a", "verify-full").unwrap(), "scram-sha-256:tls_a");
    assert!(log_in("tls_a", "disable").unwrap_err().contains("rejects"));
    let by_dsn = database.query(&format!("\\connect {}\nselect system_user", database.dsn()));
    assert_eq!(by_dsn, [["scram-sha-256:postgres"]]);
}

#[test]
fn mysql_offers_tls_with_the_test_certificate() {
    let Some(mysql) = MySql::shared() else { return };
    let rows = mysql.database().query(
        "select value from performance_schema.tls_channel_status where property = 'Enabled';
         select count(*) from performance_schema.error_log where prio = 'Error'",
    );
    assert_eq!(rows, [["Yes"], ["0"]]);
}

fn comes_back_with_its_data(database: &Database, port: u16, stop: impl Fn(), restart: impl Fn()) {
    database.execute("create table t (n int); insert into t values (7)");
    stop();
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
    restart();
    assert!(TcpStream::connect(("127.0.0.1", port)).is_ok());
    assert_eq!(database.query("select n from t"), [["7"]]);
}

#[test]
fn postgres_restarts_on_the_same_port() {
    let Some(server) = Postgres::start() else { return };
    comes_back_with_its_data(
        &server.database(),
        server.port(),
        || server.stop(),
        || server.restart(),
    );
}

#[test]
fn mysql_restarts_on_the_same_port() {
    let Some(server) = MySql::start() else { return };
    comes_back_with_its_data(
        &server.database(),
        server.port(),
        || server.stop(),
        || server.restart(),
    );
}

#[test]
fn each_pagila_is_a_copy_of_its_own() {
    let Some(first) = pagila() else { return };
    first.execute("delete from payment");
    assert_eq!(pagila().unwrap().query("select count(*) from payment"), [["16049"]]);
}
