//! Lists in pages.

use crisp_store::*;
use crisp_testbed::Database;
use serde_json::json;

use crate::support::*;

on_every_database!(
    pages_show_each_row_once_under_one_version,
    rows_that_share_a_key_are_not_lost_between_pages,
    a_page_that_a_selector_empties_still_leads_on,
    a_statement_that_cannot_page_returns_everything,
    paging_that_would_lose_rows_is_reported,
);

const ALL: [&str; 5] = ["acme/t-1", "acme/t-2", "acme/t-3", "globex/t-1", "globex/t-4"];

async fn pages(
    desk: &Desk,
    selection: Selection,
    limit: usize,
) -> Result<Vec<(Vec<String>, ListMeta)>, Error> {
    let (mut pages, mut continue_token) = (Vec::new(), None);
    loop {
        let request = ListRequest {
            selection: selection.clone(),
            limit: Some(limit),
            continue_token,
            ..ListRequest::default()
        };
        let (objects, meta) = desk.page(request, Shape::Object).await?;
        continue_token = meta.continue_token.clone();
        pages.push((names(&objects), meta));
        if continue_token.is_none() {
            return Ok(pages);
        }
    }
}

fn listed(pages: &[(Vec<String>, ListMeta)]) -> Vec<String> {
    pages.iter().flat_map(|(names, _)| names.clone()).collect()
}

async fn pages_show_each_row_once_under_one_version(database: Database) {
    let desk = Desk::unserved(database);
    // Neighbours that a 64-bit float cannot tell apart.
    desk.database.execute("update tickets set seq = seq + 9007199254740992");
    let by_offset = json!({"sql": "select * from tickets order by seq limit :limit offset :offset", "maxRows": 2});
    for list in [json!({"maxRows": 2}), by_offset] {
        desk.serve(json!({"queries": {"list": list}})).await;
        let pages = pages(&desk, Selection::default(), 2).await.unwrap();
        assert_eq!(listed(&pages), ALL);
        let remaining: Vec<_> = pages.iter().map(|(_, meta)| meta.remaining_item_count).collect();
        assert_eq!(remaining, [Some(3), Some(1), None]);
        assert!(pages.iter().all(|(_, meta)| meta.resource_version == pages[0].1.resource_version));

        let rest = ListRequest {
            continue_token: pages[1].1.continue_token.clone(),
            ..ListRequest::default()
        };
        assert_eq!(names(&desk.page(rest, Shape::Object).await.unwrap().0), ALL[4..]);
        let forged = ListRequest {
            continue_token: Some("not a token".to_owned()),
            ..ListRequest::default()
        };
        assert!(matches!(desk.page(forged, Shape::Object).await, Err(Error::BadToken(_))));
    }
}

async fn rows_that_share_a_key_are_not_lost_between_pages(database: Database) {
    let sql =
        "select * from tickets where topic > coalesce(:after, '') order by topic, seq limit :limit";
    let desk =
        Desk::open(database, json!({"queries": {"list": {"sql": sql, "keysetColumn": "topic"}}}))
            .await;
    let expected = ["acme/t-1", "acme/t-3", "acme/t-2", "globex/t-1", "globex/t-4"];
    assert_eq!(listed(&pages(&desk, Selection::default(), 3).await.unwrap()), expected);
    assert!(matches!(pages(&desk, Selection::default(), 1).await, Err(Error::Projection(_))));
}

async fn a_page_that_a_selector_empties_still_leads_on(database: Database) {
    let desk = Desk::open(database, json!({})).await;
    let pages = pages(&desk, select(None, "tier=gold", ""), 1).await.unwrap();
    assert_eq!(
        (pages.len(), listed(&pages)),
        (5, vec!["acme/t-1".to_owned(), "globex/t-1".to_owned()])
    );
}

async fn a_statement_that_cannot_page_returns_everything(database: Database) {
    let desk = Desk::open(
        database,
        json!({"queries": {"list": {"sql": "select * from tickets order by seq limit :limit"}}}),
    )
    .await;
    let pages = pages(&desk, Selection::default(), 2).await.unwrap();
    assert_eq!((pages.len(), listed(&pages)), (1, ALL.map(str::to_owned).to_vec()));
}

async fn paging_that_would_lose_rows_is_reported(database: Database) {
    let desk = Desk::unserved(database);
    let list = |rest: &str| json!({"queries": {"list": {"sql": format!("select * from tickets where seq > coalesce(:after, 0) {rest}")}}});
    for (rest, remedy) in [("limit :limit", "ORDER BY"), ("order by seq limit 4", "limit :limit")] {
        assert!(desk.load(list(rest)).await.notices[0].message.contains(remedy), "{rest}");
    }
    desk.serve(list("order by topic, seq limit :limit")).await;
    assert!(
        matches!(pages(&desk, Selection::default(), 3).await, Err(Error::Projection(message)) if message.contains("not in order"))
    );
}
