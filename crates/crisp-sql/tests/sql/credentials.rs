//! Passwords that are obtained for each connection, and the provider `token-file`.

mod clear_password;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crisp_projection::Auth;
use crisp_sql::{
    Call, CredentialProvider, CredentialProviders, Drivers, Dsn, ErrorKind, Limits, Login,
    OpenError, Pool, PoolOptions, Pools, TokenFile,
};
use crisp_testbed::{MariaDb, MySql, Postgres};
use tempfile::TempDir;

use crate::support::*;

test_on!([postgres, mysql, mariadb]: each_new_connection_logs_in_with_the_token_of_its_moment);
test_on!([postgres]: a_listener_logs_in_with_the_token);
test_on!([mysql]: a_statement_is_cancelled_after_its_sessions_token_has_gone);

const VERIFIED: &str = "postgres://app@127.0.0.1/db?sslmode=verify-full";

/// A folder that `token-file` may read, and pools that have that provider.
struct Tokens {
    folder: TempDir,
    pools: Pools,
}

impl Tokens {
    fn new() -> Self {
        let (folder, mut providers) =
            (tempfile::tempdir().unwrap(), CredentialProviders::default());
        providers.register(Arc::new(TokenFile::new([folder.path()])));
        Self { folder, pools: Pools::new(Drivers::built_in()).with_providers(providers) }
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join("token")
    }

    fn open(&self, driver: &str, dsn: &Dsn, auth: &Auth) -> Result<Pool, OpenError> {
        self.pools.open_with_auth(driver, dsn, Some(auth), PoolOptions::default())
    }

    /// A pool for a new user, whose DSN holds a password that was never right.
    fn pool_of(&self, f: &Fixture, user: &str) -> Pool {
        f.database.execute(&format!("create user {user}"));
        let (dsn, ca) = if f.database.driver() == "postgres" {
            let (server, name) = (Postgres::shared().unwrap(), f.database.name());
            let address = format!("127.0.0.1:{}/{name}", server.port());
            (format!("postgres://{user}:unused@{address}?sslmode=verify-full"), server.ca_file())
        } else {
            let server = if f.database.is_mariadb() { MariaDb::shared() } else { MySql::shared() };
            let server = server.unwrap();
            (format!("{user}:unused@tcp(127.0.0.1:{})/?tls=true", server.port()), server.ca_file())
        };
        let dsn = Dsn::new(dsn).with_ca(fs::read(ca).unwrap());
        self.open(f.database.driver(), &dsn, &auth(self.file())).unwrap()
    }

    fn rotate(&self, f: &Fixture, user: &str, token: &str) {
        let keyword = f.pick("password", "identified by", "");
        f.database.execute(&format!("alter user {user} {keyword} '{token}'"));
        fs::write(self.file(), format!("{token}\n")).unwrap();
    }
}

fn auth(path: impl AsRef<Path>) -> Auth {
    let options = [("path".to_owned(), path.as_ref().display().to_string())].into();
    Auth { provider: "token-file".to_owned(), options }
}

async fn each_new_connection_logs_in_with_the_token_of_its_moment(f: Fixture) {
    let tokens = Tokens::new();
    let pool = tokens.pool_of(&f, "rotating");
    let missing = pool.acquire(later()).await.unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Unavailable);
    assert!(missing.to_string().contains("token\" cannot be read"), "{missing}");

    tokens.rotate(&f, "rotating", "first-token");
    let mut first = lease(&pool).await;
    tokens.rotate(&f, "rotating", " second token ");
    let mut second = lease(&pool).await;
    assert_ne!(f.session_id(&mut first).await, f.session_id(&mut second).await);

    fs::write(tokens.file(), "stale-token").unwrap();
    let refused = pool.acquire(later()).await.unwrap_err();
    assert!(!format!("{refused:?}").contains("stale-token"), "{refused}");
}

async fn a_listener_logs_in_with_the_token(f: Fixture) {
    let tokens = Tokens::new();
    let pool = tokens.pool_of(&f, "cleartext_listener");
    tokens.rotate(&f, "cleartext_listener", "a-token");
    // It returns once it has connected.
    tokio::time::timeout_at(later(), pool.listen("c").changed()).await.unwrap();
}

async fn a_statement_is_cancelled_after_its_sessions_token_has_gone(f: Fixture) {
    let tokens = Tokens::new();
    let pool = tokens.pool_of(&f, "outliving");
    tokens.rotate(&f, "outliving", "first-token");
    let mut lease = lease(&pool).await;
    tokens.rotate(&f, "outliving", "second-token");
    // Unlike `sleep`, this never looks whether its client is still there.
    let endless = call("select benchmark(1000000000000, sha2('x', 256))", &[]);
    let error = lease
        .query(Call::new(endless.sql, endless.values, soon()), Limits::NONE)
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    let sessions = "select count(*) from information_schema.processlist where user = 'outliving'";
    wait_for("the statement to be killed", || f.observe(sessions) == "0");
}

#[test]
fn no_token_goes_to_a_server_that_is_not_verified() {
    let tokens = Tokens::new();
    for (driver, dsn, remedy) in [
        ("postgres", "postgres://app@h/db", "verify-full"),
        ("postgres", "postgres://app@h/db?sslmode=require", "verify-full"),
        ("cockroach", "postgres://app@h/db?sslmode=verify-ca", "verify-full"),
        ("postgres", "user=app host=h,/tmp sslmode=verify-full", "Unix socket"),
        ("mysql", "app@tcp(h)/db", "tls=true"),
        ("mysql", "app@tcp(h)/db?tls=skip-verify", "tls=true"),
        ("mysql", "app@tcp(h)/db?tls=true&allowFallbackToPlaintext=true", "tls=true"),
        ("mysql", "app@unix(/tmp/s)/db?tls=true", "tls=true"),
        ("sqlite", ":memory:", "takes no auth"),
    ] {
        let refusal = tokens.open(driver, &Dsn::new(dsn), &auth(tokens.file())).unwrap_err();
        assert!(refusal.to_string().contains(remedy), "{dsn}: {refusal}");
    }
}

#[test]
fn auth_is_part_of_a_pools_identity_and_the_token_is_not() {
    let (tokens, dsn) = (Tokens::new(), Dsn::new(VERIFIED));
    let open = |path| tokens.open("postgres", &dsn, &auth(path)).unwrap();
    let first = open(tokens.file());
    fs::write(tokens.file(), "new").unwrap();
    assert_eq!(first.label(), open(tokens.file()).label());
    assert_ne!(first.label(), open(tokens.folder.path().join("other")).label());
    assert_ne!(first.label(), tokens.pools.open("postgres", &dsn, single()).unwrap().label());
}

#[test]
fn a_wrong_provider_option_or_path_is_refused_at_load() {
    let tokens = Tokens::new();
    let folder = tokens.folder.path().display();
    let misspelt = [("paht".to_owned(), String::new())].into();
    for (auth, reason) in [
        (Auth { provider: "token-fiel".to_owned(), ..auth("") }, "did you mean \"token-file\""),
        (Auth { options: misspelt, ..auth("") }, "no such option"),
        (Auth { options: [].into(), ..auth("") }, "absolute path"),
        (auth("token"), "absolute path"),
        (auth(format!("{folder}")), "outside"),
        (auth(format!("{folder}-sibling/token")), "outside"),
        (auth(format!("{folder}/a/../../token")), "outside"),
    ] {
        let refusal = tokens.open("postgres", &Dsn::new(VERIFIED), &auth).unwrap_err();
        assert!(refusal.to_string().contains(reason), "{auth:?}: {refusal}");
    }
    let refusal = TokenFile::new([""; 0]).source(&auth(tokens.file()).options).err().unwrap();
    assert!(refusal.to_string().contains("reads no token files"), "{refusal}");
}

async fn read(folder: &Path, name: &str) -> Result<String, String> {
    let source = TokenFile::new([folder]).source(&auth(folder.join(name)).options).unwrap();
    let password = source.password(&Login::new("h", 1, "app")).await;
    password.map(|password| password.expose().to_owned()).map_err(|error| error.to_string())
}

#[tokio::test]
async fn only_the_final_line_ending_is_removed_and_what_is_no_token_is_refused() {
    let (folder, largest) = (tempfile::tempdir().unwrap(), "x".repeat(64 << 10));
    let too_large = format!("{largest}x");
    for (content, expected) in [
        (&b" a\tb "[..], Ok(" a\tb ")),
        (b"a\r\n", Ok("a")),
        (b"a\n\n", Ok("a\n")),
        (largest.as_bytes(), Ok(&*largest)),
        (too_large.as_bytes(), Err("64 KiB")),
        (b"", Err("is empty")),
        (b"\n", Err("is empty")),
        (b"a\0b", Err("not UTF-8")),
        (b"\xff\xfea", Err("not UTF-8")),
    ] {
        fs::write(folder.path().join("token"), content).unwrap();
        let found = read(folder.path(), "token").await;
        match expected {
            Ok(token) => assert_eq!(found.unwrap(), token),
            Err(reason) => assert!(found.unwrap_err().contains(reason), "{reason}"),
        }
    }
}

#[tokio::test]
async fn links_are_followed_inside_the_folder_and_not_out_of_it() {
    let root = tempfile::tempdir().unwrap();
    let at = |path: &str| root.path().join(path);
    fs::create_dir_all(at("volume/..2026")).unwrap();
    fs::write(at("volume/..2026/token"), "inside").unwrap();
    fs::write(at("private"), "outside").unwrap();
    // A projected volume, under a folder that is itself a link, as /var/run is.
    for (target, link) in [
        ("volume", "mount"),
        ("..2026", "volume/..data"),
        ("..data/token", "volume/token"),
        ("../private", "volume/leak"),
    ] {
        symlink(target, at(link)).unwrap();
    }
    assert_eq!(read(&at("mount"), "token").await.unwrap(), "inside");
    assert!(read(&at("mount"), "leak").await.unwrap_err().contains("leads outside"));
    assert!(read(&at("mount"), "..data").await.unwrap_err().contains("not a regular file"));
}
