//! The projections being served, from whatever source declares them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::ArcSwap;
use crisp_projection::{
    Capabilities, Claim, FieldPath, Projection, Refusal, group_refusal, name_conflicts,
};
use crisp_sql::{Dsn, OpenError, PoolOptions, Pools};
use futures_util::future::join_all;
use tokio::sync::Mutex;

use crate::plan::Plan;
use crate::verify::{Verdict, verify};
use crate::{Resource, support};

#[derive(Clone, Debug)]
pub struct CatalogueOptions {
    /// The cap on each pool.
    pub max_open_connections: usize,
    /// The domains that a group must be at or under. With none, any group will do.
    pub group_suffixes: Vec<String>,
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
    /// Whether the database has answered since the projection was loaded.
    pub connected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Serving,
    /// The declaration is refused, and its last good configuration is served.
    ServingPrevious,
    Failed,
}

/// The resources of one moment. It never changes, so a request holds no lock.
#[derive(Debug, Default)]
pub struct Served {
    /// Sorted by group, version and plural.
    resources: Vec<Resource>,
}

impl Served {
    pub fn resources(&self) -> &[Resource] {
        &self.resources
    }

    pub fn find(&self, group: &str, version: &str, plural: &str) -> Option<&Resource> {
        let found = self
            .resources
            .binary_search_by(|resource| address(resource).cmp(&(group, version, plural)));
        self.resources.get(found.ok()?)
    }
}

fn address(resource: &Resource) -> (&str, &str, &str) {
    (&resource.definition().group, resource.version(), &resource.definition().plural)
}

/// A compiled definition that nothing has refused.
#[derive(Clone)]
struct Loaded {
    definition: Arc<Definition>,
    plan: Arc<Plan>,
    /// Why the statements have yet to be checked against the database.
    unreachable: Option<String>,
}

type Attempt = Result<Loaded, Vec<Refusal>>;

pub struct Catalogue {
    pools: Pools,
    capabilities: Capabilities,
    options: CatalogueOptions,
    served: ArcSwap<Served>,
    /// By projection name. Held for the whole of a sync.
    loaded: Mutex<BTreeMap<String, Loaded>>,
    watches_closed: AtomicBool,
    is_leader: parking_lot::Mutex<bool>,
}

impl Catalogue {
    pub fn new(pools: Pools, options: CatalogueOptions) -> Arc<Self> {
        let capabilities = pools.capabilities();
        let (served, loaded, watches_closed) = Default::default();
        Arc::new(Self {
            pools,
            capabilities,
            options,
            served,
            loaded,
            watches_closed,
            is_leader: true.into(),
        })
    }

    /// The same `Arc` until something is loaded or dropped.
    pub fn served(&self) -> Arc<Served> {
        self.served.load_full()
    }

    pub fn pools(&self) -> &Pools {
        &self.pools
    }

    /// Ends every watch and refuses new ones, for a shutdown.
    pub fn close_watches(&self) {
        self.watches_closed.store(true, Ordering::SeqCst);
        self.served.load().resources.iter().for_each(|resource| resource.plan.feeds.close());
    }

    /// A replica that is not the leader polls at `followerPollInterval`. Until told otherwise, it is the leader.
    pub fn set_leader(&self, is_leader: bool) {
        *self.is_leader.lock() = is_leader;
        self.tell_feeds_the_role();
    }

    fn tell_feeds_the_role(&self) {
        let is_leader = self.is_leader.lock();
        let served = self.served.load();
        served.resources.iter().for_each(|resource| resource.plan.feeds.set_leader(*is_leader));
    }

    /// Serves these projections and no others, and says in the same order what became of each.
    ///
    /// Only what changed, failed or met no database before is looked at again, so it is cheap to repeat.
    pub async fn sync(&self, declarations: Vec<Declaration>) -> Vec<Outcome> {
        let mut loaded = self.loaded.lock().await;
        let load = async |Declaration { name, definition }| {
            let attempt = match definition {
                Ok(definition) => self.load(definition, loaded.get(&name)).await,
                Err(refusals) => Err(refusals),
            };
            (name, attempt)
        };
        let mut attempts = join_all(declarations.into_iter().map(load)).await;
        let serving = settle(&mut attempts, &loaded);
        let outcomes = attempts
            .into_iter()
            .map(|(name, attempt)| outcome(serving.get(&name), name, attempt))
            .collect();
        self.publish(&loaded, &serving);
        *loaded = serving;
        outcomes
    }

    async fn load(&self, definition: Definition, previous: Option<&Loaded>) -> Attempt {
        let mut loaded = match previous.filter(|previous| *previous.definition == definition) {
            Some(previous) if previous.unreachable.is_none() => return Ok(previous.clone()),
            Some(previous) => previous.clone(),
            None => {
                let plan = Arc::new(self.compile(&definition)?);
                Loaded { definition: Arc::new(definition), plan, unreachable: None }
            }
        };
        // A paused projection's tables may be gone for a restore, and it must take effect all the same.
        let verdict =
            if loaded.plan.spec.paused { Verdict::Fits } else { verify(&loaded.plan).await };
        loaded.unreachable = match verdict {
            Verdict::Fits => None,
            // The database is out of reach for both, and the edit may turn out to be broken.
            Verdict::Unreachable(cause)
                if previous.is_some_and(|old| {
                    old.unreachable.is_none() && old.definition.dsn == loaded.definition.dsn
                }) =>
            {
                let message = format!("the change waits until the database can check it: {cause}");
                return Err(vec![Refusal::new("spec.dataSource", message)]);
            }
            Verdict::Unreachable(cause) => Some(cause.to_string()),
            Verdict::Refused(refusals) => return Err(refusals),
        };
        Ok(loaded)
    }

    fn compile(
        &self,
        Definition { projection, dsn, read_dsn }: &Definition,
    ) -> Result<Plan, Vec<Refusal>> {
        let (spec, cap) = (&projection.spec, self.options.max_open_connections);
        let mut refusals = projection.refusals(&self.capabilities);
        refusals.extend(group_refusal(&spec.resource.group, &self.options.group_suffixes));
        if refusals.is_empty() {
            refusals = support::refusals(spec);
        }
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
        Plan::compile(projection, pool, replica, cap).map_err(|refusal| vec![refusal])
    }

    fn publish(&self, before: &BTreeMap<String, Loaded>, after: &BTreeMap<String, Loaded>) {
        let is_kept = |name: &str, old: &Loaded| {
            after.get(name).is_some_and(|new| Arc::ptr_eq(&new.plan, &old.plan))
        };
        let dropped: Vec<_> = before.iter().filter(|(name, old)| !is_kept(name, old)).collect();
        if dropped.is_empty() && before.len() == after.len() {
            return;
        }
        let versions = |Loaded { plan, .. }: &Loaded| {
            (0..plan.versions.len())
                .map(|index| Resource { plan: plan.clone(), index })
                .collect::<Vec<_>>()
        };
        let mut resources: Vec<_> = after.values().flat_map(versions).collect();
        resources.sort_by(|left, right| address(left).cmp(&address(right)));
        self.served.store(Arc::new(Served { resources }));
        self.tell_feeds_the_role();
        dropped.into_iter().for_each(|(_, old)| old.plan.feeds.close());
        if self.watches_closed.load(Ordering::SeqCst) {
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
        OpenError::Dsn(_) | OpenError::Unverified => secret_field.into(),
        OpenError::UnknownProvider { .. } => auth.key("provider"),
        OpenError::Option(fault) => auth.key("options").key(fault.option()),
    };
    Refusal::new(field, cause.to_string())
}

/// Decides what each name serves. An attempt that loses one of its resource's names becomes a refusal.
fn settle(
    attempts: &mut [(String, Attempt)],
    previous: &BTreeMap<String, Loaded>,
) -> BTreeMap<String, Loaded> {
    // A configuration that the database never confirmed is no good one to fall back on.
    let mut fallbacks: HashMap<&str, &Loaded> = previous
        .iter()
        .filter(|(_, old)| old.unreachable.is_none())
        .map(|(name, old)| (name.as_str(), old))
        .collect();
    loop {
        let candidates: Vec<(usize, &String, &Loaded)> = (attempts.iter().enumerate())
            .filter_map(|(index, (name, attempt))| {
                Some((
                    index,
                    name,
                    attempt.as_ref().ok().or(fallbacks.get(name.as_str()).copied())?,
                ))
            })
            .collect();
        let claims = candidates.iter().map(|(_, name, loaded)| Claim {
            projection: name,
            resource: &loaded.plan.spec.resource,
            serving: previous.get(*name).map(|old| &old.plan.spec.resource),
            created: None,
        });
        let conflicts = name_conflicts(&claims.collect::<Vec<_>>());
        let losers = candidates.iter().zip(conflicts).filter(|(_, refusals)| !refusals.is_empty());
        // One at a time, and those with a fallback first, since it may take back names that another has won.
        let Some((index, refusals)) = losers
            .min_by_key(|((_, name, _), _)| !fallbacks.contains_key(name.as_str()))
            .map(|((index, ..), refusals)| (*index, refusals))
        else {
            return candidates
                .into_iter()
                .map(|(_, name, loaded)| (name.clone(), loaded.clone()))
                .collect();
        };
        match &mut attempts[index] {
            (_, attempt @ Ok(_)) => *attempt = Err(refusals),
            (name, Err(_)) => drop(fallbacks.remove(name.as_str())),
        }
    }
}

fn outcome(serving: Option<&Loaded>, name: String, attempt: Attempt) -> Outcome {
    let Some(Loaded { plan, unreachable, .. }) = serving else {
        let refusals = attempt.err().unwrap_or_default();
        return Outcome {
            name,
            state: State::Failed,
            refusals,
            notices: vec![],
            served_paths: vec![],
            connected: false,
        };
    };
    let resource = &plan.spec.resource;
    let mut notices = support::notices(plan);
    notices.extend(
        unreachable
            .iter()
            .map(|cause| Refusal::new("spec.dataSource", format!("cannot connect: {cause}"))),
    );
    let path = |version: &str| format!("/apis/{}/{version}/{}", resource.group, resource.plural);
    Outcome {
        name,
        state: if attempt.is_ok() { State::Serving } else { State::ServingPrevious },
        refusals: attempt.err().unwrap_or_default(),
        notices,
        served_paths: plan.versions.iter().map(|version| path(&version.name)).collect(),
        connected: unreachable.is_none(),
    }
}
