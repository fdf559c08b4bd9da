//! Reads a page of objects.

mod pager;
mod showing;

use std::sync::Arc;

use crisp_api::{LabelTest, UserInfo};
use crisp_sql::ErrorKind;

pub use self::pager::Pager;
use self::pager::Step;
use self::showing::Showing;
pub(crate) use self::showing::TrackRecord;
use crate::bindings::Bindings;
use crate::feed::Shown;
use crate::get::{is_about, quotes};
use crate::paging::{Cut, PageKey, Paging, Token};
use crate::reads::{Count, Fetched, Freshness, Read};
use crate::record::ResultSet;
use crate::{Error, Resource, Selection, Shape, Stored};

#[derive(Clone, Debug, Default)]
pub struct ListRequest {
    pub selection: Selection,
    /// The most rows to read. A list whose statement cannot page ignores it.
    pub limit: Option<usize>,
    pub continue_token: Option<String>,
    pub freshness: Freshness,
}

/// What a list says beside its objects.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListMeta {
    pub resource_version: String,
    pub continue_token: Option<String>,
    pub remaining_item_count: Option<u64>,
    /// About rows that were left out.
    pub warnings: Vec<String>,
}

pub(crate) struct Page {
    pub rows: Arc<ResultSet>,
    pub cut: Cut,
    /// Of the whole list.
    pub count: Option<Count>,
}

/// Which page to read, and how.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub size: Option<usize>,
    pub token: Option<&'a Token>,
    pub freshness: Freshness,
}

impl Resource {
    /// Appends the selected objects to `out` as JSON, each followed by a comma.
    pub async fn list(
        &self,
        request: ListRequest,
        caller: &Arc<UserInfo>,
        shape: Shape,
        out: &mut Vec<u8>,
    ) -> Result<ListMeta, Error> {
        let mut pager = self.pager(request, caller, shape)?;
        loop {
            if let Some(meta) = pager.next(out).await? {
                return Ok(meta);
            }
        }
    }

    /// The selected objects with their rows, to be written to one by one.
    pub async fn list_stored(
        &self,
        request: ListRequest,
        caller: &Arc<UserInfo>,
    ) -> Result<(ListMeta, Vec<Stored>), Error> {
        let request = ListRequest { freshness: Freshness::Fresh, ..request };
        let (mut pager, mut objects) = (self.pager(request, caller, Shape::Object)?, Vec::new());
        let most = self.plan.spec.watch.max_objects();
        loop {
            let Step { shown, meta } = pager.step(&mut Vec::new()).await?;
            if let Some(Shown { rows, indexes, .. }) = &shown {
                objects.extend(indexes.iter().filter_map(|index| self.stored(rows, *index).ok()));
            }
            if self.plan.table.is_some() && objects.len() > most {
                return Err(Error::TooMany(most));
            }
            if let Some(meta) = meta {
                return Ok((meta, objects));
            }
        }
    }

    pub(crate) fn list_bindings<'a>(
        &'a self,
        selection: &'a Selection,
        caller: &'a UserInfo,
    ) -> Bindings<'a> {
        Bindings {
            namespace: selection.only_namespace().filter(|_| self.definition().is_namespaced()),
            name: selection.only_name(),
            selectors: Some(selection),
            ..Bindings::new(self.mapper(), Some(caller))
        }
    }

    /// Reads a page. A selector's value that its column's type cannot hold is no error: no row has it.
    async fn read_page(
        &self,
        selection: &Selection,
        wanted: Wanted<'_>,
        caller: &UserInfo,
    ) -> Result<Page, Error> {
        let empty = || Page {
            rows: ResultSet::empty().into(),
            cut: Cut { rows: 0, next: None, is_short: false },
            count: None,
        };
        let mapper = self.mapper();
        if selection.only_name().is_some_and(|name| mapper.split_name(name).is_none())
            || selection.only_namespace().is_some_and(|name| mapper.namespace_value(name).is_none())
        {
            return Ok(empty());
        }
        let bindings = self.list_bindings(selection, caller);
        let cause = match self.run_list(bindings, wanted).await {
            Err(Error::Database(cause)) if matches!(cause.kind(), ErrorKind::InvalidValue(_)) => {
                cause
            }
            page => return page,
        };
        let key =
            selection.only_name().and_then(|name| mapper.split_name(name)).unwrap_or_default();
        if required_values(selection).any(|value| is_about(&cause, value))
            || key.iter().any(|(_, part)| quotes(&cause, part))
        {
            return Ok(empty());
        }
        let has_bad_key = |token: &Token| {
            token.after.iter().chain(&token.keys).any(|key| quotes(&cause, &key.to_value()))
        };
        if wanted.token.is_some_and(has_bad_key) {
            Err(Error::BadToken("its key has the wrong type"))
        } else if selection.labels.is_empty() && selection.fields.is_empty() {
            Err(Error::Database(cause))
        } else {
            self.run_list(Bindings { selectors: None, ..bindings }, wanted).await
        }
    }

    async fn run_list(&self, bindings: Bindings<'_>, wanted: Wanted<'_>) -> Result<Page, Error> {
        if let Some(table) = &self.plan.table {
            return table.read_page(&self.plan, bindings, wanted).await;
        }
        let Wanted { size, token, freshness } = wanted;
        let (plan, list) = (&self.plan, &self.plan.list);
        let (first_page, is_paged) = (Token::default(), size.is_some() || token.is_some());
        let token = token.unwrap_or(&first_page);
        let after = token.after.as_ref().map(PageKey::to_value);
        let bindings = Bindings {
            limit: Some(size.map_or(list.unpaged_limit(), |size| {
                size.try_into().unwrap_or(i64::MAX).saturating_add(1)
            })),
            offset: (is_paged && matches!(plan.paging, Paging::ByOffset))
                .then_some(token.offset.into()),
            after: after.as_ref(),
            ..bindings
        };
        let mut read = Read::new(plan, list, &bindings)?;
        if let Some(size) = size {
            read = read.paged(plan, size, &bindings)?;
        }
        let Fetched { rows, count, .. } = plan.read(read, freshness).await?;
        Ok(Page { cut: plan.paging.cut(&rows, size, token)?, rows, count })
    }

    /// Whether a list of just this object shows it.
    pub(crate) async fn is_listed(
        &self,
        key: &crate::Key,
        caller: &UserInfo,
    ) -> Result<bool, Error> {
        let filter = self.filter(Selection::of(key))?;
        let page = self
            .read_page(
                &filter.selection,
                Wanted { size: None, token: None, freshness: Freshness::Fresh },
                caller,
            )
            .await?;
        let mut showing = Showing::of(&page);
        showing.advance(self, &filter, Shape::Object, usize::MAX, &mut Vec::new())?;
        Ok(!showing.into_shown().indexes.is_empty())
    }
}

/// The values that every selected row must hold in some column.
fn required_values(selection: &Selection) -> impl Iterator<Item = &str> {
    let fields = selection
        .fields
        .terms()
        .iter()
        .filter(|term| !term.negated)
        .map(|term| term.value.as_str());
    let labels =
        selection.labels.requirements().iter().filter_map(|requirement| match &requirement.test {
            LabelTest::Equals(value) => Some(value.as_str()),
            _ => None,
        });
    selection.namespace.as_deref().into_iter().chain(fields).chain(labels)
}
