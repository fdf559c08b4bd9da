//! Real kubectl on `examples/orders` and `examples/tasks`.

use std::fs;
use std::path::{Path, PathBuf};

use crisp_testbed::{ControlPlane, Database, Kubectl, MySql, Postgres};

use crate::support::Serve;

const ORDER: &str = include_str!("../../../../examples/orders/order.yaml");
const NAME: &str = "order.store.example.com/order-2001";

#[test]
fn kubectl_works_on_sqlite() {
    standalone(&Database::sqlite());
}

#[test]
fn kubectl_works_on_postgres() {
    let Some(postgres) = Postgres::shared() else { return };
    standalone(&postgres.database());
}

#[test]
fn kubectl_works_on_mysql() {
    let Some(mysql) = MySql::shared() else { return };
    standalone(&mysql.database());
}

#[test]
fn kubectl_works_behind_the_aggregator() {
    // Of its own, since another test's APIService could make kubectl warn.
    let Some(cluster) = ControlPlane::start() else { return };
    let database = Database::sqlite();
    let server = load(&database).delegated(&cluster);
    cluster.register_api_service("store.example.com", "v1alpha1", server.port);
    let index = || cluster.client("admin").get("/openapi/v3").text();
    server.process.wait_for("the schema", || index().contains("store.example.com").then_some(()));
    Shop { kubectl: cluster.kubectl(), database: &database }.try_everything();
}

#[test]
fn the_tasks_example_shows_a_caller_their_own_rows() {
    let Some(postgres) = Postgres::shared() else { return };
    let (database, folder) = (postgres.database(), examples().join("tasks"));
    database.execute(&fs::read_to_string(folder.join("schema.sql")).unwrap());
    let server = Serve::new(folder).dsn("TASKS_DB_DSN", &database.dsn()).standalone();
    let Some(kubectl) = server.kubectl() else { return };
    let task = "{apiVersion: todo.example.com/v1, kind: Task, metadata: {name: milk}, spec: {title: Milk}}";
    quietly(&kubectl.stdin(&format!("---\n{task}")), "create -f -");
    assert_eq!(columns(&quietly(&kubectl, "get tasks"), 1), ["NAME", "milk"]);
    refused(&kubectl, r#"patch task milk --type=merge -p {"spec":{"owner":"x"}}"#, "is invalid");

    let watch = kubectl.spawn(["get", "tasks", "--watch", "--output-watch-events"]);
    watch.wait_for_line(&["ADDED", "milk"]);
    database.execute("delete from tasks");
    watch.wait_for_line(&["DELETED", "milk"]);
    assert!(!watch.stdout().contains("payroll"));
}

fn standalone(database: &Database) {
    let server = load(database).standalone();
    let Some(kubectl) = server.kubectl() else { return };
    Shop { kubectl, database }.try_everything();
}

fn load(database: &Database) -> Serve {
    let folder = examples().join("orders").join(database.driver());
    database.execute(&fs::read_to_string(folder.join("schema.sql")).unwrap());
    Serve::new(folder).dsn("ORDERS_DB_DSN", &database.dsn()).arg("--watch-projections=false")
}

pub(crate) fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

/// Runs a command line, split at spaces, that must succeed without a warning.
#[track_caller]
pub(crate) fn quietly(kubectl: &Kubectl, line: &str) -> String {
    let output = kubectl.try_run(line.split(' '));
    assert!(output.success() && output.stderr.is_empty(), "kubectl {line}: {output:?}");
    output.stdout
}

/// Runs a command line that must fail, and say `cause`.
#[track_caller]
pub(crate) fn refused(kubectl: &Kubectl, line: &str, cause: &str) {
    let output = kubectl.try_run(line.split(' '));
    assert!(!output.success() && output.stderr.contains(cause), "kubectl {line}: {output:?}");
}

/// The first `count` words of each line.
pub(crate) fn columns(table: &str, count: usize) -> Vec<String> {
    table
        .lines()
        .map(|line| line.split_whitespace().take(count).collect::<Vec<_>>().join(" "))
        .collect()
}

struct Shop<'a> {
    kubectl: Kubectl,
    database: &'a Database,
}

impl Shop<'_> {
    fn try_everything(&self) {
        self.discover();
        self.get();
        self.apply();
        self.edit_and_patch();
        self.watch_and_delete();
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        quietly(&self.kubectl, line)
    }

    /// A column of the order that the test writes.
    fn stored(&self, column: &str) -> String {
        self.database
            .query(&format!("select {column} from orders where name = 'order-2001'"))
            .concat()
            .concat()
    }

    fn discover(&self) {
        let resources =
            self.run("api-resources --api-group=store.example.com --no-headers -o wide");
        let verbs = "delete,deletecollection,get,list,patch,create,update,watch";
        assert_eq!(
            columns(&resources, 5),
            [format!("orders store.example.com/v1alpha1 true Order {verbs}")]
        );
        assert_eq!(self.run("auth can-i list orders"), "yes\n");
        let spec = self.run("explain order.spec");
        assert!(
            spec.contains("quantity\t<integer> -required-") && spec.contains("How many units."),
            "{spec}"
        );
        assert!(self.run("explain orders.metadata.ownerReferences").contains("blockOwnerDeletion"));
    }

    fn get(&self) {
        let all = [
            "NAMESPACE NAME CUSTOMER ITEM QUANTITY",
            "default order-1001 acme anvil 2",
            "default order-1002 globex lamp 12",
            "default order-1003 acme rope 5",
            "outlet order-1001 initech stapler 1",
        ];
        for size in [0, 1, 3, 500] {
            assert_eq!(columns(&self.run(&format!("get orders -A --chunk-size={size}")), 5), all);
        }
        let wide = self.run("get order order-1001 -n outlet -o wide");
        assert_eq!(
            columns(&wide, 5),
            ["NAME CUSTOMER ITEM QUANTITY CENTS", "order-1001 initech stapler 1 1575"]
        );
        for (selectors, items) in [
            ("--field-selector=spec.customer=acme", "anvil rope"),
            ("--field-selector=spec.customer!=acme", "lamp stapler"),
            ("--field-selector=metadata.name=order-1001", "anvil stapler"),
            ("-l store.example.com/region=eu", "anvil stapler"),
            ("-l !store.example.com/region", "rope"),
            ("-l store.example.com/region=eu --field-selector=spec.customer=acme", "anvil"),
        ] {
            assert_eq!(
                self.run(&format!(
                    "get orders -A --chunk-size=1 {selectors} -o jsonpath={{..spec.item}}"
                )),
                items
            );
        }
        let description = columns(&self.run("describe order order-1001"), 9);
        for line in ["Notes: Leave at the gate", "Events: <none>"] {
            assert!(description.iter().any(|found| found == line), "{description:?}");
        }
        refused(
            &self.kubectl,
            "get order order-9",
            r#"orders.store.example.com "order-9" not found"#,
        );
    }

    fn apply(&self) {
        let apply = |manifest: &str| quietly(&self.kubectl.stdin(manifest), "apply -f -");
        assert_eq!(apply(ORDER), format!("{NAME} created\n"));
        assert_eq!(apply(ORDER), format!("{NAME} unchanged\n"));
        assert_eq!([self.stored("region"), self.stored("notes")], ["eu", "Call before delivery"]);
        assert_eq!(
            apply(&ORDER.replace("  notes: Call before delivery\n", "")),
            format!("{NAME} configured\n")
        );
        assert_eq!(self.stored("coalesce(notes, 'none')"), "none");
        refused(&self.kubectl.stdin(ORDER), "create -f -", "AlreadyExists");
    }

    fn edit_and_patch(&self) {
        let folder = tempfile::tempdir().unwrap();
        let editor = folder.path().join("editor");
        fs::write(
            &editor,
            r#"sed 's/item: ladder/item: stool/' "$1" >"$1.new" && mv "$1.new" "$1""#,
        )
        .unwrap();
        let editing = self.kubectl.env("KUBE_EDITOR", format!("sh {}", editor.display()));
        assert_eq!(quietly(&editing, "edit order order-2001"), format!("{NAME} edited\n"));
        self.run(r#"patch order order-2001 --type=merge -p {"spec":{"quantity":4}}"#);
        self.run(r#"patch order order-2001 --type=json -p [{"op":"replace","path":"/spec/priceCents","value":7}]"#);
        self.run("label order order-2001 store.example.com/region=us --overwrite");
        let stored = ["item", "quantity", "price_cents", "region", "generation"]
            .map(|column| self.stored(column));
        assert_eq!(stored, ["stool", "4", "7", "us", "5"]);
        refused(
            &self.kubectl,
            r#"patch order order-2001 -p {"spec":{"quantity":5}}"#,
            "strategic-merge-patch",
        );
    }

    fn watch_and_delete(&self) {
        let watch = self.kubectl.spawn(["get", "orders", "-w", "--output-watch-events"]);
        watch.wait_for_line(&["ADDED", "order-2001", "stool"]);
        self.run(r#"patch order order-2001 --type=merge -p {"spec":{"item":"bench"}}"#);
        watch.wait_for_line(&["MODIFIED", "order-2001", "bench"]);
        self.database.execute("update orders set item = 'lantern' where name = 'order-1002'");
        watch.wait_for_line(&["MODIFIED", "order-1002", "lantern"]);
        self.run("delete order order-2001");
        watch.wait_for_line(&["DELETED", "order-2001"]);
        assert_eq!(self.stored("count(*)"), "0");
        assert_eq!(watch.stderr(), "");
    }
}
