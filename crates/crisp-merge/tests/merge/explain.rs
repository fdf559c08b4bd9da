use crate::support::Case;

#[test]
fn each_leaf_names_its_source_and_those_that_lost() {
    let case =
        Case::of(&["{db: 'pool: 5', db-x: {}, m: 0}", "{db: {pool: 9, q: 1}, m: 1}", "m: 2"])
            .with("parseEmbedded: true");
    assert_eq!(
        case.explanation(),
        ["db-x  a", "db.pool  b  (over: a)", "db.q  b", "m  c  (over: a, b)"]
    );
    assert_eq!(
        case.strategy("MergeObjects").explanation(),
        ["db-x  a", "db.pool  a  (ignored: b)", "db.q  b", "m  b  (over: a)  (ignored: c)"]
    );
}

#[test]
fn a_replaced_object_loses_to_each_leaf_of_the_new_one() {
    let case = Case::of(&["db: {p: 1, q: 1}", "db: {p: 2}"]).strategy("Replace");
    assert_eq!(case.explanation(), ["db.p  b  (over: a)"]);
}

#[test]
fn only_an_appended_array_is_explained_by_element() {
    let case = Case::of(&["{hosts: [x], own: [x, z]}", "hosts: [x, z]"]);
    assert_eq!(case.explanation(), ["hosts  b  (over: a)", "own  a"]);
    assert_eq!(
        case.strategy("MergeObjectsAppendArrays").explanation(),
        ["hosts[0]  a", "hosts[1]  b", "hosts[2]  b", "own  a"]
    );
}

#[test]
fn the_targets_own_label_is_named_where_it_wins() {
    let case = Case::of(&["{tier: a, app: a}", "tier: b"])
        .target("{toFieldPath: metadata.labels, metadata: {labels: {tier: own}}}");
    assert_eq!(case.merged().target["metadata"]["labels"]["tier"], "own");
    assert_eq!(case.explanation(), ["app  a", "tier  target.metadata  (over: a, b)"]);
    let elsewhere = case.target("toFieldPath: metadata.annotations");
    assert_eq!(elsewhere.explanation(), ["app  a", "tier  b  (over: a)"]);
}

#[test]
fn the_targets_own_annotation_replaces_a_parsed_value_whole() {
    let case = Case::of(&["{db: 'pool: 1', log: 'level: 1'}"]).with("parseEmbedded: true").target(
        "{toFieldPath: metadata.annotations, metadata: {annotations: {db: own, log.level: own}}}",
    );
    assert_eq!(case.explanation(), ["db  target.metadata  (over: a)", "log.level  a"]);
}
