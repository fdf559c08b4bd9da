use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Desk, Serve, TICKETS, names};

const OTHER: &str = "/apis/other.example.com/v1/tickets";

#[test]
fn a_broken_projection_fails_alone_with_its_place_and_the_nearest_spelling() {
    let desk = Desk::new();
    desk.write("other.yaml", &Desk::projection("other").replace("pollInterval", "polInterval"));
    let server = desk.serve().standalone();
    server.process.wait_for_line(&[
        "other.yaml:22: other-tickets: spec.watch.polInterval",
        "\"pollInterval\"",
    ]);
    assert_eq!(
        [TICKETS, OTHER, "/readyz"].map(|path| server.client.get(path).status),
        [200, 404, 200]
    );

    desk.write("third.yaml", &Desk::projection("third"));
    let log = server.process.wait_for_output("projection third-tickets is serving");
    assert_eq!(
        log.matches("spec.watch.polInterval").count(),
        1,
        "an unchanged fault was logged again:\n{log}"
    );
}

#[test]
fn projections_are_added_changed_and_removed_under_a_watch_of_another() {
    let desk = Desk::new();
    let server = desk.serve().standalone();
    let mut watch = server
        .client
        .request("GET", &format!("{TICKETS}?watch=1&fieldSelector=metadata.name=t-3"))
        .lines();

    fs::create_dir(desk.folder().join("below")).unwrap();
    desk.write("below/OTHER.YML", &Desk::projection("other"));
    server.wait_for_status(OTHER, 200);
    desk.write(
        "below/OTHER.YML",
        &Desk::projection("other").replace("order by ref", "where ref = 't-2'"),
    );
    server
        .process
        .wait_for("the new query", || (names(&server.client.get(OTHER)) == ["t-2"]).then_some(()));
    fs::remove_dir_all(desk.folder().join("below")).unwrap();
    server.wait_for_status(OTHER, 404);

    desk.database.execute("insert into tickets values ('t-3', 'badge')");
    assert_eq!(watch.next_json()["object"]["spec"]["topic"], "badge");
}

#[test]
fn a_file_that_does_not_parse_is_fatal_only_at_the_start() {
    let desk = Desk::new();
    let server = desk.serve().standalone();
    desk.write("tickets.yaml", "spec: [\n");
    server.process.wait_for_line(&["tickets.yaml", "keeping the last good set"]);
    assert_eq!(server.client.get(TICKETS).status, 200);
    assert!(desk.serve().refused().contains("tickets.yaml"));

    desk.write("tickets.yaml", &Desk::projection("other"));
    server.wait_for_status(OTHER, 200);
    assert_eq!(server.client.get(TICKETS).status, 404);
}

#[test]
fn an_edit_that_breaks_a_projection_leaves_it_as_it_was() {
    let desk = Desk::new();
    let server = desk.serve().standalone();
    desk.write(
        "tickets.yaml",
        &Desk::projection("desk").replace("scope: Cluster", "scope: Clutser"),
    );
    server.process.wait_for_output("projection desk-tickets keeps its last good configuration");
    assert_eq!(names(&server.client.get(TICKETS)), ["t-1", "t-2"]);
}

#[test]
fn a_pause_holds_in_a_file_with_a_typo() {
    let desk = Desk::new();
    let server = desk.serve().standalone();
    let edit = "\nspec:\n  paused: true\n  cacheTtl: 5s\n";
    desk.write("tickets.yaml", &Desk::projection("desk").replace("\nspec:\n", edit));
    server.process.wait_for_output("keeps its last good configuration");
    let answer = server.client.get(TICKETS);
    assert!(answer.status == 503 && answer.text().contains("paused"), "{answer:?}");
}

#[test]
fn a_second_projection_of_the_same_name_does_not_displace_the_first() {
    let desk = Desk::new();
    desk.write("z.yaml", &Desk::projection("other").replace("other-tickets", "desk-tickets"));
    let server = desk.serve().arg("--require-all-projections").standalone();
    server.process.wait_for_line(&["z.yaml:4", "already used at"]);
    assert_eq!(
        [TICKETS, OTHER, "/readyz"].map(|path| server.client.get(path).status),
        [200, 404, 500]
    );
}

#[test]
fn a_config_map_update_is_taken_up() {
    let (desk, mount) = (Desk::new(), tempfile::tempdir().unwrap());
    let path = |name: &str| mount.path().join(name);
    let publish = |revision: &str, name| {
        fs::create_dir(path(revision)).unwrap();
        fs::write(path(revision).join("tickets.yaml"), Desk::projection(name)).unwrap();
        symlink(revision, path("..data_tmp")).unwrap();
        fs::rename(path("..data_tmp"), path("..data")).unwrap();
    };
    publish("..1", "desk");
    symlink("..data/tickets.yaml", path("tickets.yaml")).unwrap();
    let server = Serve::new(&mount)
        .dsn("DESK_DSN", &desk.database.dsn())
        .arg("--require-all-projections")
        .standalone();
    assert_eq!([TICKETS, "/readyz"].map(|path| server.client.get(path).status), [200, 200]);
    publish("..2", "help");
    server.wait_for_status("/apis/help.example.com/v1/tickets", 200);
    assert_eq!(server.client.get(TICKETS).status, 404);
}

#[test]
fn a_table_that_is_created_later_is_served_and_makes_the_server_ready() {
    let desk = Desk::new();
    desk.write("other.yaml", &Desk::projection("other").replace("from tickets", "from archive"));
    let server = desk.serve().arg("--require-all-projections").standalone();
    server.process.wait_for_line(&["other.yaml:17", "no such table"]);
    assert_eq!(
        [TICKETS, "/livez", "/readyz"].map(|path| server.client.get(path).status),
        [200, 200, 500]
    );
    desk.database.execute("create table archive as select * from tickets");
    server.wait_for_status("/readyz", 200);
    assert_eq!(names(&server.client.get(OTHER)), ["t-1", "t-2"]);
}

#[test]
fn only_groups_under_the_allowed_suffixes_are_served() {
    let desk = Desk::new();
    desk.write("other.yaml", &Desk::projection("other"));
    let server =
        desk.serve().arg("--projection-group-suffixes=example.org,other.example.com").standalone();
    assert_eq!([TICKETS, OTHER].map(|path| server.client.get(path).status), [404, 200]);
}
