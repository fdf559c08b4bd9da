//! Reaching PostgreSQL: hosts, TLS modes, login methods and start-up settings.

use crisp_sql::{Dsn, Value};
use crisp_testbed::Postgres;
use crisp_testbed::pki::Authority;

use crate::support::*;

test_on!([postgres]:
    each_sslmode_encrypts_or_not,
    verification_refuses_the_wrong_authority_or_name,
    each_password_method_logs_in,
    channel_binding_can_be_required,
    a_client_certificate_logs_in,
    a_full_server_is_unavailable,
    other_keys_are_start_up_settings,
    target_session_attrs_chooses_the_server,
);

fn server() -> &'static Postgres {
    Postgres::shared().unwrap()
}

/// Later keys override the superuser's login.
fn dsn(f: &Fixture, keys: &str) -> Dsn {
    let (port, password, name) = (server().port(), server().password(), f.database.name());
    Dsn::new(format!(
        "host=127.0.0.1 port={port} user=postgres password={password} dbname={name} {keys}"
    ))
}

async fn is_encrypted(dsn: &Dsn) -> bool {
    let sql = "select ssl::int from pg_stat_ssl where pid = pg_backend_pid()";
    int(&mut lease(&open_with("postgres", dsn, single())).await, sql).await == 1
}

async fn assert_refused(dsn: &Dsn, reason: &str) {
    let message = refusal("postgres", dsn).await;
    assert!(message.contains(reason), "{message}");
    assert!(!message.contains(server().password()) && !message.contains("wrong-pw"), "{message}");
}

async fn each_sslmode_encrypts_or_not(f: Fixture) {
    f.database.execute("create role tls_modes login password 'pw'");
    let (ca, socket) = (server().ca_file().display(), server().socket().display());
    for (keys, encrypted) in [
        ("sslmode=disable".to_owned(), false),
        ("sslmode=allow".to_owned(), false),
        ("sslmode=allow user=tls_modes password=pw".to_owned(), true),
        ("sslmode=prefer".to_owned(), true),
        ("sslmode=require ssl_min_protocol_version=TLSv1.3".to_owned(), true),
        (format!("sslmode=verify-ca sslrootcert={ca} host=other.invalid hostaddr=127.0.0.1"), true),
        (format!("sslmode=verify-full sslrootcert={ca}"), true),
        (format!("sslmode=verify-full sslrootcert={ca} host=localhost"), true),
        (format!("sslmode=verify-full host={socket} password=''"), false),
    ] {
        assert_eq!(is_encrypted(&dsn(&f, &keys)).await, encrypted, "{keys}");
    }
    let ca = std::fs::read(server().ca_file()).unwrap();
    assert!(is_encrypted(&dsn(&f, "sslmode=verify-full").with_ca(ca)).await);
}

async fn verification_refuses_the_wrong_authority_or_name(f: Fixture) {
    let stranger = Authority::new("stranger");
    let (ca, other) = (server().ca_file().display(), stranger.file().display());
    for (keys, reason) in [
        (format!("sslmode=verify-ca sslrootcert={other}"), "UnknownIssuer"),
        (format!("sslmode=require sslrootcert={other}"), "UnknownIssuer"),
        ("sslmode=verify-full".to_owned(), "UnknownIssuer"),
        ("sslrootcert=system".to_owned(), "UnknownIssuer"),
        (
            format!("sslmode=verify-full sslrootcert={ca} host=other.invalid hostaddr=127.0.0.1"),
            "NotValidForName",
        ),
        ("sslmode=verify-full sslrootcert=/nowhere".to_owned(), "sslrootcert"),
    ] {
        assert_refused(&dsn(&f, &keys), reason).await;
    }
    assert_refused(&dsn(&f, "sslmode=require").with_ca(stranger.pem()), "UnknownIssuer").await;
}

#[tokio::test]
async fn only_a_mode_that_allows_it_goes_on_without_tls() {
    let Some(server) = Postgres::start() else { return };
    let database = server.database();
    database.execute("alter system set ssl_max_protocol_version = 'TLSv1.2'");
    server.restart();
    let dsn = |options| Dsn::new(database.dsn_with(options));
    assert!(is_encrypted(&dsn("sslmode=require&channel_binding=require")).await);
    database.execute("alter system set ssl = off");
    server.restart();
    assert!(!is_encrypted(&dsn("sslmode=prefer")).await);
    assert!(refusal("postgres", &dsn("sslmode=require")).await.contains("does not offer TLS"));
    let message = refusal("postgres", &dsn("sslmode=prefer&password=wrong-pw")).await;
    assert!(message.starts_with("password authentication failed"), "{message}");
}

async fn each_password_method_logs_in(f: Fixture) {
    f.database.execute(
        "create role scram_login login password 'p wæ'; create role cleartext_login login password 'p wæ';
         set password_encryption = md5; create role md5_login login password 'p wæ'",
    );
    let passfile = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&passfile, "127.0.0.1:*:*:*:p wæ\n").unwrap();
    let from_file = format!("password='' passfile={}", passfile.path().display());
    for user in ["scram_login", "cleartext_login", "md5_login"] {
        for password in ["password='p wæ'", &from_file] {
            let pool =
                open_with("postgres", &dsn(&f, &format!("user={user} {password}")), single());
            assert_row(&mut lease(&pool).await, "select current_user", &[], &[text(user)]).await;
        }
        assert_refused(&dsn(&f, &format!("user={user} password=wrong-pw")), "28P01").await;
    }
    assert_refused(&dsn(&f, "password='' passfile=/nowhere"), "the DSN has none").await;
}

async fn channel_binding_can_be_required(f: Fixture) {
    f.database.execute("create role cleartext_unbound login password 'pw'");
    assert!(is_encrypted(&dsn(&f, "channel_binding=require")).await);
    assert!(is_encrypted(&dsn(&f, "channel_binding=disable")).await);
    for keys in ["sslmode=disable", "user=cleartext_unbound password=pw"] {
        assert_refused(&dsn(&f, &format!("channel_binding=require {keys}")), "needs a SCRAM").await;
    }
}

async fn a_client_certificate_logs_in(f: Fixture) {
    f.database.execute("create role cert_login login");
    let identity = server().client_certificate("cert_login");
    let (chain, key) = (identity.certificate_file.display(), identity.key_file.display());
    let bare = dsn(&f, "user=cert_login sslmode=require");
    assert_refused(&bare, "certificate").await;
    assert!(is_encrypted(&dsn(&f, &format!("user=cert_login sslcert={chain} sslkey={key}"))).await);
    let from_secret = bare.with_client_certificate(&identity.certificate_pem, &identity.key_pem);
    assert!(is_encrypted(&from_secret).await);
}

async fn a_full_server_is_unavailable(f: Fixture) {
    f.database.execute("create role crowded login password 'pw' connection limit 0");
    assert_refused(&dsn(&f, "user=crowded password=pw"), "53300").await;
}

async fn other_keys_are_start_up_settings(f: Fixture) {
    let keys = "search_path=a,b options='-c work_mem=5MB' description_cache_capacity=1";
    let sql = "select current_setting('search_path'), current_setting('work_mem'), 1";
    for driver in ["postgres", "cockroach"] {
        let mut lease = lease(&open_with(driver, &dsn(&f, keys), single())).await;
        assert_row(&mut lease, sql, &[], &[text("a,b"), text("5MB"), Value::Int(1)]).await;
    }
    assert_refused(&dsn(&f, "serch_path=a"), "serch_path").await;
    assert_refused(&dsn(&f, "dbname=shpo"), "3D000); *** is the DSN's own text").await;
    for keys in [
        "dbname=shop&sslpassword=wrong-pw",
        &format!("dbname=shop&sslpassword=wrong-pw{}", "x".repeat(63)),
        "user=app:wrong-pw",
        "work_mem=5MB,password=wrong-pw",
        "options='-c work_mem=5MB&password=wrong-pw'",
    ] {
        assert_refused(&dsn(&f, keys), "\"***\"").await;
    }
}

async fn target_session_attrs_chooses_the_server(f: Fixture) {
    for (target, read_only, matches) in [
        ("read-write", "off", true),
        ("read-write", "on", false),
        ("read-only", "on", true),
        ("read-only", "off", false),
        ("primary", "on", true),
        ("standby", "on", false),
        ("prefer-standby", "off", true),
    ] {
        let keys = format!(
            "host=/nowhere,127.0.0.1 target_session_attrs={target} default_transaction_read_only={read_only}"
        );
        if matches {
            assert!(is_encrypted(&dsn(&f, &keys)).await);
        } else {
            assert_refused(&dsn(&f, &keys), "target_session_attrs").await;
        }
    }
}
