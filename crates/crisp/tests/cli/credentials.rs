//! Projections with `auth`.

use std::fs;

use crisp_testbed::Postgres;

use crate::support::{Desk, Serve, TICKETS, names};

/// A projection of `tickets` on PostgreSQL, with `more` in its `dataSource`.
fn projection(name: &str, more: &str) -> String {
    Desk::projection(name).replace("driver: sqlite", &format!("driver: postgres\n    {more}"))
}

#[test]
fn a_token_file_logs_in_to_the_primary_and_the_replica_as_it_rotates() {
    let Some(postgres) = Postgres::shared() else { return };
    let (primary, replica) = (postgres.database(), postgres.database());
    primary.execute("create role tls_rotating login");
    for (database, row) in [(&primary, "on-primary"), (&replica, "on-replica")] {
        database.execute(&format!("create table tickets as select '{row}' as ref, '' as topic"));
        database.execute("grant select on tickets to tls_rotating");
    }
    let (desk, tokens) = (Desk::new(), tempfile::tempdir().unwrap());
    let token_file = tokens.path().join("token");
    let rotate = |token: &str| {
        primary.execute(&format!("alter role tls_rotating password '{token}'"));
        fs::write(&token_file, token).unwrap();
    };
    // Each request gets a new connection.
    let source = format!(
        "auth: {{provider: token-file, options: {{path: {token_file:?}}}}}\n    \
         connMaxLifetime: 1ns\n    readSecretRef: {{name: replica, namespace: kube-crisp}}"
    );
    desk.write("tickets.yaml", &projection("desk", &source));
    let (port, ca) = (postgres.port(), postgres.ca_file().display());
    let dsn = |name| {
        format!(
            "postgres://tls_rotating@127.0.0.1:{port}/{name}?sslmode=verify-full&sslrootcert={ca}"
        )
    };
    rotate("s3cret-0");
    let server = Serve::new(desk.folder())
        .dsn("DESK_DSN", &dsn(primary.name()))
        .dsn("REPLICA_DSN", &dsn(replica.name()))
        .path("--credential-token-file-dirs", tokens.path())
        .arg("-v=6")
        .standalone();
    for token in ["s3cret-1", "s3cret-2"] {
        rotate(token);
        assert_eq!(names(&server.client.get(TICKETS)), ["on-replica"]);
        // A miss on the replica is confirmed on the primary.
        assert_eq!(server.client.get(&format!("{TICKETS}/on-primary")).status, 200);
    }
    fs::remove_file(&token_file).unwrap();
    assert_eq!(server.client.get(TICKETS).status, 503);
    assert!(!server.process.output().contains("s3cret"));
}

#[test]
fn a_refusal_of_auth_names_the_field() {
    let desk = Desk::new();
    let token_file = |path| format!("auth: {{provider: token-file, options: {{path: {path}}}}}");
    let allowed = token_file("/var/run/kube-crisp/credentials/token");
    let replica = format!("{allowed}\n    readSecretRef: {{name: plain, namespace: kube-crisp}}");
    let mut cases = vec![
        ("path", token_file("/elsewhere/token"), "auth.options.path"),
        ("replica", replica, "readSecretRef: auth needs"),
    ];
    if cfg!(feature = "aws-rds-iam") {
        let auth = "auth: {provider: aws-rds-iam, options: {regoin: eu-west-1}}";
        cases.push(("aws", auth.to_owned(), "auth.options.regoin"));
    }
    fs::remove_file(desk.folder().join("tickets.yaml")).unwrap();
    for (name, source, _) in &cases {
        desk.write(&format!("{name}.yaml"), &projection(name, source));
    }
    let dsn = format!("postgres://app@127.0.0.1:{}/db?sslmode=", crisp_testbed::free_port());
    let server = Serve::new(desk.folder())
        .dsn("DESK_DSN", &format!("{dsn}verify-full"))
        .dsn("PLAIN_DSN", &format!("{dsn}require"))
        .standalone();
    for (name, _, field) in cases {
        server.process.wait_for_line(&[&format!("{name}-tickets"), field]);
    }
}
