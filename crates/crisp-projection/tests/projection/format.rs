use std::time::Duration;

use crisp_projection::Verb;

use crate::tickets;

#[test]
fn what_is_left_out_has_its_default() {
    let spec = tickets("{}").spec;
    let (list, source, watch) = (&spec.queries.list, &spec.data_source, &spec.watch);
    assert_eq!((list.timeout().as_secs(), list.max_rows(), list.max_bytes()), (10, 5000, 64 << 20));
    assert_eq!(list.keyset_column(&spec.mapping), Some("ref"));
    assert_eq!([spec.resource.singular(), spec.resource.list_kind()], ["ticket", "TicketList"]);
    assert_eq!((source.read_dsn_key(), source.max_idle_conns(7)), ("dsn", 7));
    assert_eq!(source.max_concurrent_queries(7), Some(7));
    assert_eq!((watch.poll_interval().as_secs(), watch.history_size()), (5, 1000));
    assert_eq!(watch.bookmark_interval(), Some(Duration::from_mins(1)));
    assert_eq!(spec.cache_ttl(), None);
}

#[test]
fn zero_is_the_default_for_a_limit_and_off_for_a_timer() {
    let spec = tickets(
        "{queries: {list: {timeout: -1s, maxRows: 0, maxBytes: 0}},
          dataSource: {maxOpenConns: 50, keepAliveInterval: 0s, maxConcurrentQueries: 0},
          watch: {pollInterval: 2m, bookmarkInterval: 0s, historySize: 0}}",
    )
    .spec;
    let (list, source, watch) = (&spec.queries.list, &spec.data_source, &spec.watch);
    assert_eq!((list.timeout().as_secs(), list.max_rows(), list.max_bytes()), (10, 5000, 64 << 20));
    assert_eq!((source.keep_alive_interval(), watch.bookmark_interval()), (None, None));
    assert_eq!((source.max_open_conns(10), source.max_concurrent_queries(10)), (10, None));
    assert_eq!((watch.follower_poll_interval().as_secs(), watch.history_size()), (120, 0));
}

#[test]
fn a_version_inherits_the_mapping_and_columns_that_it_lacks() {
    let spec = tickets(
        "resource:
          additionalPrinterColumns: [{name: Topic, type: string, jsonPath: .spec.topic}]
          versions: [{name: v2}, {name: v3, served: false}, {name: v4, mapping: {name: id}}]",
    )
    .spec;
    let described = spec.served_versions().into_iter().map(|version| {
        let (column, field) = (&version.mapping.name_columns()[0], spec.mapping_field(&version));
        format!("{} {} {column} {field}", version.name, version.printer_columns[0].name)
    });
    let expected = [
        "v1 Topic ref spec.mapping",
        "v2 Topic ref spec.mapping",
        "v4 Topic id spec.resource.versions[2].mapping",
    ];
    assert_eq!(described.collect::<Vec<_>>(), expected);
}

#[test]
fn verbs_follow_the_queries() {
    let spell =
        |verbs: &[Verb]| verbs.iter().map(|verb| verb.as_str()).collect::<Vec<_>>().join(" ");
    for (queries, expected) in [
        ("{}", ["get list watch", "", ""]),
        ("{updateStatus: {}}", ["get list watch", "", ""]),
        ("{update: {}}", ["get list patch update watch", "get patch update", "get patch update"]),
        ("{create: {}, updateStatus: {}}", ["get list create watch", "get patch update", "get"]),
        ("{delete: {}}", ["delete deletecollection get list watch", "get", "get"]),
        ("{deleteCollection: {}}", ["deletecollection get list watch", "get", "get"]),
    ] {
        let subresources = "{status: {}, scale: {specReplicasPath: .a, statusReplicasPath: .b}}";
        let verbs =
            tickets(&format!("{{queries: {queries}, resource: {{subresources: {subresources}}}}}"))
                .spec
                .verbs();
        assert_eq!(
            [spell(&verbs.resource), spell(&verbs.status), spell(&verbs.scale)],
            expected,
            "{queries}"
        );
    }
    let verbs = tickets("{queries: {update: {}}, watch: {disabled: true}}").spec.verbs();
    assert_eq!([spell(&verbs.resource), spell(&verbs.status)], ["get list patch update", ""]);
}
