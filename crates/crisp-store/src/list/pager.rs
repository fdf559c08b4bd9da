//! A list, statement by statement. Hand-written SQL takes one. A table takes as many as its rows need, and holds no
//! connection between two steps.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use crisp_api::UserInfo;
use futures_util::future::{OptionFuture, join};

use super::showing::{Omissions, Showing};
use super::{ListMeta, ListRequest, Page, Wanted};
use crate::feed::{Listing, Place, Shown};
use crate::observation::{Observation, Waiting};
use crate::paging::{Paging, Token};
use crate::selection::Filter;
use crate::{Error, Freshness, Resource, Shape};

/// How much of a result one step writes, if it need not write all.
const SLICE_BYTES: usize = 256 << 10;
const BYTES_BETWEEN_PAUSES: usize = 64 << 10;

/// A list that is being read.
pub struct Pager {
    resource: Resource,
    caller: Arc<UserInfo>,
    shape: Shape,
    filter: Filter,
    freshness: Freshness,
    /// What is left of the client's limit.
    wanted: Option<usize>,
    /// Where the next batch to be shown begins.
    token: Option<Token>,
    /// The first page's.
    version: Option<u64>,
    /// The rows of the whole list, if they were counted.
    total: Option<i64>,
    /// Read and not yet shown, or not all of it.
    in_hand: Option<Result<Batch, Error>>,
    bytes_a_step: usize,
    omissions: Omissions,
}

/// One statement's rows.
struct Batch {
    listing: Listing,
    page: Page,
    showing: Showing,
}

/// What one step gave.
#[derive(Default)]
pub(super) struct Step {
    /// The batch that it finished.
    pub shown: Option<Shown>,
    /// If it was the last.
    pub meta: Option<ListMeta>,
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
        let token = request.continue_token.map(|token| paging.decode(&token)).transpose()?;
        Ok(Pager {
            resource: self.clone(),
            caller: Arc::clone(caller),
            shape,
            filter: self.filter(request.selection)?,
            freshness: request.freshness,
            wanted: request.limit.filter(|limit| *limit > 0 && !matches!(paging, Paging::None)),
            version: token.as_ref().and_then(|token| token.version),
            total: token.as_ref().and_then(|token| token.total),
            token,
            in_hand: None,
            bytes_a_step: usize::MAX,
            omissions: Omissions::default(),
        })
    }
}

impl Pager {
    /// For a caller that sends what it has between steps, after which it can give no warning. So the one result of
    /// hand-written SQL is cut into slices only if the projection's long lists have never needed one.
    pub fn for_streaming(mut self) -> Self {
        let plan = &self.resource.plan;
        if plan.table.is_none() && plan.track_record.is_clean() {
            self.bytes_a_step = SLICE_BYTES;
        }
        self
    }

    /// Appends the next objects to `out` as JSON, each followed by a comma. After the last, it gives the list's metadata.
    pub async fn next(&mut self, out: &mut Vec<u8>) -> Result<Option<ListMeta>, Error> {
        self.step(out).await.map(|step| step.meta)
    }

    /// About the rows that were left out so far.
    pub fn warnings(&self) -> Vec<String> {
        self.omissions.warnings()
    }

    pub(super) async fn step(&mut self, out: &mut Vec<u8>) -> Result<Step, Error> {
        let mut batch = match self.in_hand.take() {
            Some(batch) => batch?,
            None => self.read_first().await?,
        };
        let Batch { page, showing, .. } = &mut batch;
        let wanted = self.wanted.map(|wanted| wanted.saturating_sub(page.cut.rows));
        let is_full = wanted.is_some_and(|wanted| wanted == 0 || page.cut.is_short);
        let goes_on = self.resource.plan.table.is_some() && !is_full;
        let next = page.cut.next.as_ref().filter(|_| goes_on);
        let counting = OptionFuture::from(page.count.take());
        // The database reads the next rows, and counts, while these are written.
        let reading = OptionFuture::from(next.map(|next| self.read(Some(next), wanted)));
        let reads = join(reading, counting);
        let ((ahead, total), omissions) = Waiting::beside(reads, self.write(showing, out)).await;
        self.note(omissions?);
        self.total = total.transpose()?.flatten().or(self.total);
        if !batch.showing.is_finished() {
            self.in_hand = Some(Ok(batch));
            return Ok(Step::default());
        }
        let (version, shown) = self.finish(batch);
        let meta = ahead.is_none().then(|| self.meta(version));
        (self.wanted, self.in_hand) = (wanted, ahead);
        Ok(Step { shown: Some(shown), meta })
    }

    /// A table's batch is written whole, with pauses in which a read takes its next step.
    async fn write(&self, showing: &mut Showing, out: &mut Vec<u8>) -> Result<Omissions, Error> {
        let Self { resource, filter, shape, .. } = self;
        if resource.plan.table.is_none() {
            return showing.advance(resource, filter, *shape, self.bytes_a_step, out);
        }
        let mut omissions = Omissions::default();
        loop {
            omissions.add(showing.advance(resource, filter, *shape, BYTES_BETWEEN_PAUSES, out)?);
            if showing.is_finished() {
                return Ok(omissions);
            }
            tokio::task::yield_now().await;
        }
    }

    async fn read_first(&mut self) -> Result<Batch, Error> {
        let plan = &self.resource.plan;
        if self.version.is_none() && plan.exact_journal().is_some() {
            self.version = Some(plan.list_version().await?.unsigned_abs());
        }
        self.read(self.token.as_ref(), self.wanted).await
    }

    async fn read(&self, token: Option<&Token>, size: Option<usize>) -> Result<Batch, Error> {
        let Self { resource, caller, filter, .. } = self;
        let (plan, selection) = (&resource.plan, &filter.selection);
        // A journal's version must be read before the rows are, so no earlier read of them may be shared.
        let (listing, freshness) = match plan.exact_journal() {
            None => {
                let bindings = resource.list_bindings(selection, caller);
                (plan.feeds.begin_list(plan, caller, &bindings), self.freshness)
            }
            Some(_) => (Listing::default(), Freshness::Fresh),
        };
        let page = resource.read_page(selection, Wanted { size, token, freshness }, caller).await?;
        Ok(Batch { listing, showing: Showing::of(&page), page })
    }

    fn note(&mut self, omissions: Omissions) {
        let Omissions { unmappable, out_of_namespace, .. } = omissions;
        if unmappable + out_of_namespace > 0 {
            self.resource.plan.report(Observation::RowsOmitted { unmappable, out_of_namespace });
        }
        self.omissions.add(omissions);
    }

    /// Tells the feed what the batch showed, and moves past it. Gives the list's version too.
    fn finish(&mut self, Batch { listing, page, showing }: Batch) -> (u64, Shown) {
        let shown = showing.into_shown();
        let place = Place {
            list: BuildHasherDefault::<DefaultHasher>::default()
                .hash_one((&self.caller.name, &self.filter.selection)),
            rows_before: self.token.as_ref().map_or(0, |token| token.consumed),
            rows_after: page.cut.next.as_ref().map(|next| next.consumed),
        };
        let version = listing.finish(self.version, place, &shown);
        self.version = Some(version);
        let total = self.total.filter(|_| self.resource.plan.table.is_some());
        self.token = page.cut.next.map(|next| Token { version: Some(version), total, ..next });
        (version, shown)
    }

    fn meta(&self, version: u64) -> ListMeta {
        let remaining = |(total, next): (i64, &Token)| {
            u64::try_from(total).unwrap_or(0).saturating_sub(next.consumed)
        };
        ListMeta {
            resource_version: version.to_string(),
            remaining_item_count: self.total.zip(self.token.as_ref()).map(remaining),
            continue_token: self.token.as_ref().map(Token::encode),
            warnings: self.warnings(),
        }
    }
}
