//! The projections being served, from whatever source declares them.

mod check;
mod contest;
mod loader;
mod outages;
mod served;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwap;
use crisp_projection::{
    Capabilities, FieldPath, GroupVersion, Projection, Refusal, RequiredSchema, group_refusal,
};
use crisp_sql::{Dsn, OpenError, PoolOptions, Pools};
use tokio::sync::{Mutex, Notify};

pub use self::loader::{Loader, Seniority};
pub use self::served::Served;

use self::check::{Finding, Known, check};
use self::loader::Books;
use crate::journal::Heads;
use crate::notices::notices;
use crate::observation::Observer;
use crate::plan::Plan;
use crate::table::{Alarm, Facts, TablePlan, stand_in};
use crate::verify::Verdict;

#[derive(Clone, Debug)]
pub struct CatalogueOptions {
    /// The cap on each pool.
    pub max_open_connections: usize,
    /// The domains that a group must be at or under. With none, any group will do.
    pub group_suffixes: Vec<String>,
    /// No cluster's controllers watch what is served.
    pub is_standalone: bool,
}

/// A projection that some source wants served.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    /// An error if the source could not read the projection or find its DSN.
    pub definition: Result<Definition, Vec<Refusal>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub projection: Projection,
    pub dsn: Dsn,
    /// The read replica's, if the projection names one.
    pub read_dsn: Option<Dsn>,
}

/// What became of a [`Declaration`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub name: String,
    pub state: State,
    pub refusals: Vec<Refusal>,
    /// Fields that have no effect, and other warnings.
    pub notices: Vec<Refusal>,
    pub served_paths: Vec<String>,
    /// Whether the primary has been asked, and answered when it last was.
    pub connected: bool,
    /// Why the primary, or else the read replica, cannot be reached.
    pub unreachable: Option<String>,
    /// If it serves a table.
    pub table: Option<Arc<TableOutcome>>,
}

/// What was derived from a table.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableOutcome {
    pub required_schema: RequiredSchema,
    /// Why it offers no watch, if that is for its size.
    pub too_large_to_watch: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Serving,
    /// The declaration is refused, and its last good configuration is served.
    ServingPrevious,
    Failed,
}

/// A compiled definition that nothing has refused.
#[derive(Clone)]
struct Loaded {
    definition: Arc<Definition>,
    plan: Arc<Plan>,
    notices: Arc<[Refusal]>,
    table: Option<Arc<TableOutcome>>,
    /// Of all that discovery and OpenAPI say of it.
    digest: u64,
    trust: Trust,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    /// The database has accepted its statements.
    Confirmed,
    Unchecked,
    /// Its projection is gone, and another may have taken the name.
    Withdrawn,
}

impl Loaded {
    fn new(definition: Arc<Definition>, plan: Plan) -> Self {
        let mut hasher = DefaultHasher::new();
        format!("{:?}{:?}", plan.spec.resource, plan.verbs).hash(&mut hasher);
        let (notices, digest) = (notices(&plan).into(), hasher.finish());
        let table = plan.table.as_ref().map(|table| {
            Arc::new(TableOutcome {
                required_schema: table.derived.required_schema(&plan.database.pool.dialect()),
                too_large_to_watch: table.too_large_to_watch(),
            })
        });
        Self { definition, plan: Arc::new(plan), table, notices, digest, trust: Trust::Unchecked }
    }

    fn facts(&self) -> Option<Arc<Facts>> {
        self.plan.table.as_ref().map(|table| Arc::clone(&table.facts))
    }

    fn has_plan(&self, plan: &Arc<Plan>) -> bool {
        Arc::ptr_eq(&self.plan, plan)
    }
}

pub struct Catalogue {
    pools: Pools,
    capabilities: Capabilities,
    options: CatalogueOptions,
    served: ArcSwap<Served>,
    incomplete: ArcSwap<BTreeSet<GroupVersion>>,
    books: Arc<Mutex<Books>>,
    watches_closed: tokio::sync::watch::Sender<bool>,
    is_leader: parking_lot::Mutex<bool>,
    observer: OnceLock<Arc<dyn Observer>>,
    /// Rung by each table's [`Alarm`].
    bell: Arc<Notify>,
    heads: Arc<Heads>,
}

impl Catalogue {
    pub fn new(pools: Pools, options: CatalogueOptions) -> Arc<Self> {
        let capabilities = pools.capabilities();
        let (served, incomplete, books, watches_closed) = Default::default();
        Arc::new(Self {
            pools,
            capabilities,
            options,
            served,
            incomplete,
            books,
            watches_closed,
            is_leader: true.into(),
            observer: OnceLock::new(),
            bell: Arc::default(),
            heads: Arc::default(),
        })
    }

    /// The same `Arc` until something is loaded or dropped.
    pub fn served(&self) -> Arc<Served> {
        self.served.load_full()
    }

    /// Names the group versions of the projections that are declared and not served.
    pub fn set_incomplete(&self, group_versions: BTreeSet<GroupVersion>) {
        self.incomplete.store(Arc::new(group_versions));
    }

    /// Whether a resource that is not served here may exist all the same. A refused edit may have moved it from a
    /// group version that this replica has never heard of.
    pub fn is_incomplete(&self, group: &str, version: &str) -> bool {
        let is_asked = |it: &GroupVersion| it.group == group && it.version == version;
        let incomplete = self.incomplete.load();
        incomplete.iter().any(is_asked)
            || (!incomplete.is_empty() && !self.served.load().digests().keys().any(is_asked))
    }

    pub fn pools(&self) -> &Pools {
        &self.pools
    }

    /// Subscribes `observer` to the projections that are compiled from now on. Only the first call counts.
    pub fn observe(&self, observer: Arc<dyn Observer>) {
        self.observer.get_or_init(|| observer);
    }

    /// Ends every watch and refuses new ones, for a shutdown.
    pub fn close_watches(&self) {
        self.watches_closed.send_replace(true);
        self.served.load().resources().iter().for_each(|resource| resource.plan.close_watches());
    }

    /// Ends with [`Catalogue::close_watches`], for a watch of something else.
    pub fn watches_closed(&self) -> impl Future<Output = ()> + use<> {
        let mut is_closed = self.watches_closed.subscribe();
        async move { drop(is_closed.wait_for(|is_closed| *is_closed).await) }
    }

    /// A replica that is not the leader polls at `followerPollInterval`. Until told otherwise, it is the leader.
    pub fn set_leader(&self, is_leader: bool) {
        *self.is_leader.lock() = is_leader;
        self.tell_feeds_the_role();
    }

    fn tell_feeds_the_role(&self) {
        let is_leader = self.is_leader.lock();
        let served = self.served.load();
        served.resources().iter().for_each(|resource| resource.plan.feeds.set_leader(*is_leader));
    }

    /// Waits until no other [`Loader`] lives.
    pub async fn loader(self: &Arc<Self>) -> Loader {
        Loader { catalogue: Arc::clone(self), books: Arc::clone(&self.books).lock_owned().await }
    }

    /// Serves these projections and no others, and says in the same order what became of each.
    /// Unlike a [`Loader`], it waits for every database.
    pub async fn sync(self: &Arc<Self>, declarations: Vec<Declaration>) -> Vec<Outcome> {
        let names: Vec<_> = declarations.iter().map(|it| it.name.clone()).collect();
        let place = |name: &str| names.iter().position(|declared| declared == name);
        let mut loader = self.loader().await;
        loader.retain(|name| place(name).is_some());
        for declaration in declarations {
            loader.declare(declaration, Seniority::default());
        }
        loader.retry();
        loader.finish_checks().await;
        let mut outcomes = loader.publish();
        outcomes.sort_by_cached_key(|outcome| place(&outcome.name));
        outcomes
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    pub fn allows_group(&self, group: &str) -> bool {
        group_refusal(group, &self.options.group_suffixes).is_none()
    }

    /// All that can be said against a projection without its database.
    pub fn refusals(&self, projection: &Projection) -> Vec<Refusal> {
        let mut refusals = projection.refusals(&self.capabilities);
        let group = &projection.spec.resource.group;
        refusals.extend(group_refusal(group, &self.options.group_suffixes));
        refusals
    }

    /// What loading it would refuse, name conflicts aside. Nothing is served, and no pool stays open for it.
    pub async fn try_out(&self, definition: &Definition) -> Vec<Refusal> {
        let (mut facts, mut known) = (None, Known::Nothing);
        loop {
            let finding = match self.compile(definition, facts) {
                Ok(plan) => match plan.database.refusal_to_create() {
                    Some(refusal) => return vec![refusal],
                    None => check(&plan, definition, known).await,
                },
                Err(refusals) => return refusals,
            };
            match finding {
                Finding::Changed(found) => (facts, known) = (Some(found), Known::Table),
                Finding::Verdict(Verdict::Refused(refusals)) => return refusals,
                Finding::Verdict(Verdict::Fits | Verdict::Unreachable(_)) => return Vec::new(),
            }
        }
    }

    /// Without `facts`, a table gets a plan that answers 503.
    fn compile(
        &self,
        Definition { projection, dsn, read_dsn }: &Definition,
        facts: Option<Arc<Facts>>,
    ) -> Result<Plan, Vec<Refusal>> {
        let (spec, cap) = (&projection.spec, self.options.max_open_connections);
        let refusals = self.refusals(projection);
        if !refusals.is_empty() {
            return Err(refusals);
        }
        let source = &spec.data_source;
        let options = PoolOptions {
            max_open: source.max_open_conns(cap),
            max_idle: source.max_idle_conns(cap),
            max_lifetime: Some(source.conn_max_lifetime()),
            max_idle_time: source.conn_max_idle_time(),
            keep_alive: source.keep_alive_interval(),
        };
        let open = |dsn, field| {
            let pool =
                self.pools.open_with_auth(&source.driver, dsn, source.auth.as_ref(), options);
            pool.map_err(|cause| vec![pool_refusal(&cause, field)])
        };
        let pool = open(dsn, "spec.dataSource.secretRef")?;
        let replica =
            read_dsn.as_ref().map(|dsn| open(dsn, "spec.dataSource.readSecretRef")).transpose()?;
        let derive = |facts| {
            TablePlan::derive(projection, facts, &pool.dialect(), self.options.is_standalone)
        };
        let table = facts.map(derive).transpose()?;
        let derived = spec
            .table
            .as_ref()
            .map(|_| table.as_ref().map_or_else(|| stand_in(projection), TablePlan::projection));
        let mut plan =
            Plan::compile(derived.as_ref().unwrap_or(projection), table, pool, replica, cap)
                .map_err(|refusal| vec![refusal])?;
        plan.database.journal = plan.table.as_ref().and_then(|table| table.journal(&self.heads));
        plan.database.alarm = spec.table.as_ref().map(|_| Alarm::new(Arc::clone(&self.bell)));
        Ok(plan.observed_by(self.observer.get()))
    }

    fn publish(&self, before: &BTreeMap<String, Loaded>, after: &BTreeMap<String, Loaded>) {
        let is_kept =
            |name: &str, old: &Loaded| after.get(name).is_some_and(|new| new.has_plan(&old.plan));
        let dropped: Vec<_> = before.iter().filter(|(name, old)| !is_kept(name, old)).collect();
        if dropped.is_empty() && before.len() == after.len() {
            return;
        }
        self.served.store(Arc::new(Served::of(after.values())));
        self.tell_feeds_the_role();
        after.values().for_each(|loaded| loaded.plan.keep_up_journal());
        dropped.into_iter().for_each(|(_, old)| old.plan.close_watches());
        if *self.watches_closed.borrow() {
            self.close_watches();
        }
    }
}

impl Drop for Catalogue {
    fn drop(&mut self) {
        self.close_watches();
    }
}

/// `secret_field` is the one that names the DSN's Secret.
fn pool_refusal(cause: &OpenError, secret_field: &str) -> Refusal {
    let auth = FieldPath::from("spec.dataSource.auth");
    let field = match cause {
        OpenError::UnknownDriver { .. } => "spec.dataSource.driver".into(),
        OpenError::Dsn(_) | OpenError::Unverified => secret_field.into(),
        OpenError::UnknownProvider { .. } => auth.key("provider"),
        OpenError::Option(fault) => auth.key("options").key(fault.option()),
    };
    Refusal::new(field, cause.to_string())
}
