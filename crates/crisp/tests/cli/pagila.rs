//! Real kubectl on `examples/pagila`.

use std::collections::BTreeSet;

use crisp_testbed::{Database, Kubectl, pagila};
use serde_json::{Value, json};

use crate::kubectl::{columns, examples, quietly, refused};
use crate::support::{Serve, Standalone};

/// Each resource, and how many objects it has.
const KINDS: [(&str, usize); 10] = [
    ("actors", 200),
    ("categories", 16),
    ("customers", 599),
    ("films", 1000),
    ("payments", 16_049),
    ("rentals", 16_044),
    ("staffmembers", 1500),
    ("stock", 2000),
    ("stores", 500),
    ("storesales", 2),
];

fn serve() -> Option<(Database, Standalone, Kubectl)> {
    let database = pagila()?;
    let server = Serve::new(examples().join("pagila"))
        .dsn("PAGILA_DB_DSN", &database.dsn())
        .arg("--watch-projections=false")
        .arg("--authentication-skip-lookup")
        .standalone();
    let kubectl = server.kubectl()?;
    Some((database, server, kubectl))
}

#[test]
fn every_kind_lists_each_row_once_and_gets_it_by_name() {
    let Some((_database, server, kubectl)) = serve() else { return };
    let served = quietly(&kubectl, "api-resources --api-group=pagila.example.com --no-headers");
    assert_eq!(columns(&served, 1), KINDS.map(|(plural, _)| plural));
    for (plural, count) in KINDS {
        let table = quietly(&kubectl, &format!("get {plural} -A"));
        let keys = columns(&table, if table.starts_with("NAMESPACE") { 2 } else { 1 }).split_off(1);
        assert_eq!([keys.len(), BTreeSet::from_iter(&keys).len()], [count; 2], "{plural}");

        let base = "/apis/pagila.example.com/v1alpha1";
        let page = server.client.get(&format!("{base}/{plural}?limit=10")).json();
        for listed in page["items"].as_array().unwrap().iter().take(10) {
            let (namespace, name) =
                (listed["metadata"]["namespace"].as_str(), listed["metadata"]["name"].as_str());
            let namespace = namespace.map(|name| format!("/namespaces/{name}")).unwrap_or_default();
            let got =
                server.client.get(&format!("{base}{namespace}/{plural}/{}", name.unwrap())).json();
            let content = |object: &Value| {
                json!([object["metadata"]["uid"], object["spec"], object["status"]])
            };
            assert_eq!(content(&got), content(listed));
        }
    }
}

#[test]
fn films_print_their_columns_and_take_a_new_price() {
    let Some((database, _server, kubectl)) = serve() else { return };
    let header = "NAME TITLE RATING RATE MINUTES BREAK-EVEN";
    let table = || columns(&quietly(&kubectl, "get fl academy-dinosaur"), 9);
    assert_eq!(table(), [header, "academy-dinosaur ACADEMY DINOSAUR PG 0.99 86 22"]);
    quietly(
        &kubectl,
        r#"patch film academy-dinosaur --type=merge -p {"spec":{"rentalRate":"1.49"}}"#,
    );
    assert_eq!(table(), [header, "academy-dinosaur ACADEMY DINOSAUR PG 1.49 86 15"]);

    refused(
        &kubectl,
        r#"patch film academy-dinosaur --type=merge -p {"spec":{"title":"X"}}"#,
        "the title cannot change",
    );

    let selected = quietly(
        &kubectl,
        "get films --field-selector spec.rating=PG -l pagila.example.com/language=french -o name",
    );
    let expected = database.query("select 1 from film join language l using (language_id) where rating = 'PG' and l.name = 'French'");
    assert!(!expected.is_empty());
    assert_eq!(selected.lines().count(), expected.len());
}

#[test]
fn a_film_is_rented_until_no_copy_is_left() {
    let Some((database, _server, kubectl)) = serve() else { return };
    let rental = json!({
        "apiVersion": "pagila.example.com/v1alpha1",
        "kind": "Rental",
        "metadata": {"generateName": "rental-"},
        "spec": {"film": "academy-dinosaur", "customerID": 1},
    });
    let renting = kubectl.stdin(&rental.to_string());
    let rent = || quietly(&renting, "create -n store-1 -o name -f -").trim().to_owned();
    let rentals: Vec<_> = (0..4).map(|_| rent()).collect();
    refused(&renting, "create -n store-1 -f -", "NotFound");
    let copies = "select count(distinct inventory_id) from rental where rental_id > 16049 and return_date is null";
    assert_eq!(database.query(copies), [["4"]]);
    assert_eq!(
        quietly(&kubectl, &format!("get -n store-1 {} -o jsonpath={{.status.phase}}", rentals[0])),
        "Out"
    );

    quietly(&kubectl, &format!("delete -n store-1 {}", rentals[0]));
    assert_eq!(database.query(copies), [["3"]]);

    let returned = r#"--subresource=status --type=merge -p {"status":{"phase":"Returned"}}"#;
    quietly(&kubectl, &format!("patch -n store-1 {} {returned}", rentals[1]));
    quietly(
        &kubectl,
        &format!("wait -n store-1 {} --for=jsonpath={{.status.phase}}=Returned", rentals[1]),
    );
    assert_eq!(database.query(copies), [["2"]]);
}

#[test]
fn stock_scales_but_spares_the_copies_that_were_rented() {
    let Some((database, _server, kubectl)) = serve() else { return };
    let scale = |flags: &str| {
        quietly(&kubectl, &format!("scale -n store-1 stock/academy-dinosaur {flags}"));
        database
            .query("select count(*) from inventory where film_id = 1 and store_id = 1")
            .concat()
            .concat()
    };
    assert_eq!(
        [scale("--replicas=6"), scale("--current-replicas=6 --replicas=5"), scale("--replicas=0")],
        ["6", "5", "4"]
    );
}

#[test]
fn a_paid_rental_cannot_be_deleted() {
    let Some((database, _server, kubectl)) = serve() else { return };
    // The newest partition of payments has no foreign key.
    for order in ["asc", "desc"] {
        let paid = format!(
            "select store_id, rental_id, r.customer_id from payment join rental r using (rental_id)
             join inventory using (inventory_id) order by payment_date {order}, payment_id limit 1"
        );
        let before = database.query(&paid);
        refused(
            &kubectl,
            &format!("delete -n store-{} rental rental-{}", before[0][0], before[0][1]),
            "(Conflict)",
        );
        assert_eq!(database.query(&paid), before);
    }
}
