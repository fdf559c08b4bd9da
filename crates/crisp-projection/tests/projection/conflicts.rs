use crisp_projection::{Claim, Resource, group_refusal, name_conflicts};
use serde_json::json;

use crate::tickets;

fn resource(patch: &str) -> Resource {
    tickets(&format!("resource: {patch}")).spec.resource
}

fn claim<'a>(projection: &'a str, resource: &'a Resource, year: u16) -> Claim<'a> {
    let created = serde_json::from_value(json!(format!("{year}-01-01T00:00:00Z"))).unwrap();
    Claim { projection, resource, serving: None, created }
}

fn winners<'a>(claims: &[Claim<'a>]) -> Vec<&'a str> {
    let verdicts = claims.iter().zip(name_conflicts(claims));
    verdicts.filter(|(_, lost)| lost.is_empty()).map(|(claim, _)| claim.projection).collect()
}

#[test]
fn the_one_serving_wins_then_the_older_then_the_lower_name() {
    let same = resource("{}");
    let (a, b, older) = (claim("a", &same, 2025), claim("b", &same, 2025), claim("c", &same, 2024));
    assert_eq!(winners(&[b, a]), ["a"]);
    assert_eq!(winners(&[b, a, older]), ["c"]);
    assert_eq!(winners(&[Claim { serving: Some(&same), ..b }, a, older]), ["b"]);
}

#[test]
fn an_edit_cannot_take_a_name_that_another_serves() {
    let (tickets, notes) = (resource("{}"), resource("{kind: Note, plural: notes}"));
    let grabbing = resource("{kind: Note, plural: notes, shortNames: [ticket]}");
    let claims = [
        Claim { serving: Some(&notes), ..claim("notes", &grabbing, 2020) },
        Claim { serving: Some(&tickets), ..claim("tickets", &tickets, 2025) },
    ];
    assert_eq!(winners(&claims), ["tickets"]);
    assert_eq!(
        name_conflicts(&claims)[0][0].to_string(),
        r#"spec.resource.shortNames[0]: projection "tickets" already uses "ticket" in the group desk.example.com"#
    );
}

#[test]
fn nobody_loses_to_a_loser_or_to_another_group() {
    let resources = [
        resource("{}"),
        resource("{version: v2, kind: TicketList, plural: notes}"),
        resource("{kind: Note, plural: notes}"),
        resource("{group: other.example.com}"),
    ];
    let claims: Vec<_> =
        ["a", "b", "c", "d"].iter().zip(&resources).map(|(n, r)| claim(n, r, 2025)).collect();
    assert_eq!(winners(&claims), ["a", "c", "d"]);
}

#[test]
fn a_group_suffix_matches_whole_labels() {
    let allowed = |group| group_refusal(group, &["example.com".into()]).is_none();
    assert!(allowed("example.com") && allowed("desk.example.com"));
    assert!(!allowed("badexample.com") && !allowed("example.com.au"));
    assert_eq!(group_refusal("any.thing", &[]), None);
}
