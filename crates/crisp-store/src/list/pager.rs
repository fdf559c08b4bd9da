//! A list, statement by statement. Hand-written SQL takes one. A table takes as many as its rows need, and holds no
//! connection between two.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use crisp_api::UserInfo;

use super::{ListMeta, ListRequest, Omissions, Wanted};
use crate::feed::{Listing, Place, Shown};
use crate::observation::Observation;
use crate::paging::{Paging, Token};
use crate::selection::Filter;
use crate::{Error, Freshness, Resource, Shape};

/// A list that is being read.
pub struct Pager {
    resource: Resource,
    caller: Arc<UserInfo>,
    shape: Shape,
    filter: Filter,
    freshness: Freshness,
    /// What is left of the client's limit.
    wanted: Option<usize>,
    token: Option<Token>,
    omissions: Omissions,
}

impl Resource {
    pub fn pager(
        &self,
        request: ListRequest,
        caller: &Arc<UserInfo>,
        shape: Shape,
    ) -> Result<Pager, Error> {
        let paging = &self.plan.paging;
        self.plan.refuse_if_paused()?;
        Ok(Pager {
            resource: self.clone(),
            caller: Arc::clone(caller),
            shape,
            filter: self.filter(request.selection)?,
            freshness: request.freshness,
            wanted: request.limit.filter(|limit| *limit > 0 && !matches!(paging, Paging::None)),
            token: request.continue_token.map(|token| paging.decode(&token)).transpose()?,
            omissions: Omissions::default(),
        })
    }
}

impl Pager {
    /// Appends the next objects to `out` as JSON, each followed by a comma. After the last, it gives the list's metadata.
    pub async fn next(&mut self, out: &mut Vec<u8>) -> Result<Option<ListMeta>, Error> {
        self.next_rows(out).await.map(|(meta, _)| meta)
    }

    /// About the rows that were left out so far.
    pub fn warnings(&self) -> Vec<String> {
        self.omissions.warnings()
    }

    pub(super) async fn next_rows(
        &mut self,
        out: &mut Vec<u8>,
    ) -> Result<(Option<ListMeta>, Arc<Shown>), Error> {
        let Self { resource, caller, filter, token, .. } = &*self;
        let (plan, selection) = (&resource.plan, &filter.selection);
        let first_version = token.as_ref().and_then(|token| token.version);
        // A journal's version must be read before the rows are, so no earlier read of them may be shared.
        let (listing, freshness) = match plan.exact_journal() {
            None => {
                let bindings = resource.list_bindings(selection, caller);
                (plan.feeds.begin_list(plan, caller, &bindings), self.freshness)
            }
            Some(_) => (Listing::default(), Freshness::Fresh),
        };
        let first_version = match (first_version, plan.exact_journal()) {
            (None, Some(_)) => Some(plan.list_version().await?.unsigned_abs()),
            _ => first_version,
        };
        let wanted = Wanted { size: self.wanted, token: token.as_ref(), freshness };
        let page = resource.read_page(selection, wanted, caller).await?;
        let (shown, omissions) =
            resource.show(page.rows, page.cut.rows, filter, self.shape, out)?;
        let Omissions { unmappable, out_of_namespace, .. } = omissions;
        if unmappable + out_of_namespace > 0 {
            plan.report(Observation::RowsOmitted { unmappable, out_of_namespace });
        }
        let shown = Arc::new(shown);
        let place = Place {
            list: BuildHasherDefault::<DefaultHasher>::default()
                .hash_one((&caller.name, selection)),
            rows_before: token.as_ref().map_or(0, |token| token.consumed),
            rows_after: page.cut.next.as_ref().map(|next| next.consumed),
        };
        let version = listing.finish(first_version, place, &shown);

        let is_table = plan.table.is_some();
        let total = page.total.filter(|_| is_table);
        self.token = page.cut.next.map(|next| Token { version: Some(version), total, ..next });
        self.wanted = self.wanted.map(|wanted| wanted.saturating_sub(page.cut.rows));
        self.omissions.add(omissions);
        let goes_on = is_table && self.token.is_some() && self.wanted != Some(0);
        Ok(((!goes_on).then(|| self.meta(version, page.total)), shown))
    }

    fn meta(&self, version: u64, total: Option<i64>) -> ListMeta {
        let remaining = |(total, next): (i64, &Token)| {
            u64::try_from(total).unwrap_or(0).saturating_sub(next.consumed)
        };
        ListMeta {
            resource_version: version.to_string(),
            remaining_item_count: total.zip(self.token.as_ref()).map(remaining),
            continue_token: self.token.as_ref().map(Token::encode),
            warnings: self.warnings(),
        }
    }
}
