//! The tables that Django's own migrations make.

use crisp_testbed::{Database, Process, python_with_django};

use super::{assert_reports, assert_serves, objects, serve_dsn};

const TABLES: [(&str, &str); 9] = [
    ("authgrouppermissions", "auth_group_permissions"),
    ("authgroups", "auth_group"),
    ("authpermissions", "auth_permission"),
    ("authusergroups", "auth_user_groups"),
    ("authusers", "auth_user"),
    ("authuseruserpermissions", "auth_user_user_permissions"),
    ("djangoadminlogs", "django_admin_log"),
    ("djangocontenttypes", "django_content_type"),
    ("djangosites", "django_site"),
];

on_every_database!(no_session_key_or_password_hash_shows);

fn no_session_key_or_password_hash_shows(database: &Database) {
    let Some(python) = python_with_django() else { return };
    let migrated = Process::run(
        python,
        ["-c", include_str!("migrate.py"), database.driver(), &database.dsn()],
        &[],
    );
    assert!(migrated.success(), "{}", migrated.stderr);
    let secrets: Vec<_> = migrated.stdout.lines().collect();
    assert!(secrets.len() == 3 && secrets[0].starts_with("pbkdf2"), "{secrets:?}");

    // A pattern is not a name.
    let server = serve_dsn(database, &["--table", "*"]);
    let objects = objects(&server, 10);
    assert_serves(&server, &objects, database, &TABLES);
    assert!(objects.values().all(|items| !items.is_empty()));
    let (user, log) = (&objects["authusers"][0], server.process.stderr());
    assert_eq!(
        (&user["spec"]["username"], &user["spec"]["isSuperuser"]),
        (&"Ada".into(), &true.into())
    );
    assert_eq!(objects["djangoadminlogs"][0]["spec"]["userRef"]["name"], user["metadata"]["name"]);

    let shown = serde_json::to_string(&objects).unwrap() + &log;
    assert!(secrets.iter().all(|secret| !shown.contains(secret)));
    assert_reports(
        &log,
        &[
            "django_session: it holds a framework's sessions",
            "django_migrations: it holds a framework's migrations",
            "column password of auth_user: it looks like a credential",
        ],
    );
}
