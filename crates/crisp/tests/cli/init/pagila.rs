//! Pagila, with no projection written for it.

use crisp_testbed::pagila;
use serde_json::json;

use super::{assert_reports, assert_serves, objects, serve_dsn};

const TABLES: [(&str, &str); 15] = [
    ("actors", "actor"),
    ("addresses", "address"),
    ("categories", "category"),
    ("cities", "city"),
    ("countries", "country"),
    ("customers", "customer"),
    ("filmactors", "film_actor"),
    ("filmcategories", "film_category"),
    ("films", "film"),
    ("inventories", "inventory"),
    ("languages", "language"),
    ("payments", "payment"),
    ("rentals", "rental"),
    ("staff", "staff"),
    ("stores", "store"),
];

#[test]
fn every_table_with_a_key_is_served() {
    let Some(database) = pagila() else { return };
    let server = serve_dsn(&database, &[]);
    let objects = objects(&server, 5000);
    assert_serves(&server, &objects, &database, &TABLES);
    assert_reports(
        &server.process.stderr(),
        &[
            "film_list: a view has no key",
            "payment_p2022_01: it is a partition of payment",
            "rental_by_category: it cannot be read",
            "column password of staff: it looks like a credential",
        ],
    );
    assert!(objects["staff"].iter().all(|staff| staff["spec"].get("password").is_none()));
    assert_eq!(objects["films"][0]["spec"]["languageRef"], json!({"name": "1"}));

    let Some(kubectl) = server.kubectl() else { return };
    let table = kubectl.run(["get", "film", "1"]);
    assert!(table.contains("TITLE") && table.contains("ACADEMY DINOSAUR"), "{table}");
}
