//! The order in which objects go to a cluster, and the form in which they do.

mod graph;
mod inferred;
mod nodes;
mod render;
mod requirements;

use std::collections::{HashMap, HashSet};

use self::graph::Graph;
use self::nodes::Nodes;
use self::requirements::Requirements;
use crate::exit::Fatal;
use crate::expansion::{Became, CrdRef, SecretRef};
use crate::finding::Finding;
use crate::identity::ObjectId;
use crate::manifest::Manifest;
use crate::set::Set;

pub(crate) struct Plan<'a> {
    /// Each comes after all that it follows, and otherwise as in the input.
    pub(crate) steps: Vec<Step<'a>>,
    set: &'a Set,
    nodes: Nodes<'a>,
    requirements: Requirements<'a>,
    /// By node, the refs that it depends on directly.
    refs: HashMap<usize, Vec<usize>>,
}

pub(crate) struct Step<'a> {
    pub(crate) item: Item<'a>,
    /// The places in [`Plan::steps`] of those that must be ready first. All are before this one.
    pub(crate) after: Vec<usize>,
    node: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Item<'a> {
    /// [`Plan::render`] gives what to print or send.
    Object(&'a Manifest),
    /// The Secret to look for, which is in another namespace than its ref's if it is reflected.
    SecretRef(ObjectId, &'a SecretRef),
    CrdRef(&'a CrdRef),
    /// It stands for all that it follows, and is ready as soon as they are.
    Barrier,
}

/// The check `order`. Only what users require can be wrong, since an inferred edge gives way.
pub(crate) fn check(set: &Set, is_closed: bool) -> Vec<Finding> {
    Requirements::of(set).check(set, is_closed)
}

impl<'a> Plan<'a> {
    /// Fails if a finding that was switched off leaves something out.
    pub(crate) fn of(set: &'a Set) -> Result<Self, Fatal> {
        if let Some(lost) =
            set.declared.authored.iter().find(|it| matches!(it.became, Became::Nothing))
        {
            let (place, id) = (lost.declaration.origin().start(), lost.declaration.id());
            let remedy = "mend its authoring finding instead of switching that off";
            return Err(Fatal::new(format!("{place}: {id} cannot be expanded; {remedy}")));
        }
        let requirements = Requirements::of(set);
        let mut nodes = Nodes::of(set);
        let mut tiers = vec![requirements.edges()];
        tiers.extend(inferred::edges(set, &mut nodes, &requirements));

        let mut graph = Graph::new(nodes.len());
        let mut refs = HashMap::<usize, Vec<usize>>::new();
        for edges in &tiers {
            graph.add_unless_cyclic(edges);
            for &(node, before) in edges {
                if let Some(declared) = nodes.declared_ref(before) {
                    refs.entry(node).or_default().push(declared);
                }
            }
        }
        let steps = steps(&graph, &nodes);
        Ok(Self { steps, set, nodes, requirements, refs })
    }
}

fn steps<'a>(graph: &Graph, nodes: &Nodes<'a>) -> Vec<Step<'a>> {
    let followed: HashSet<usize> =
        (0..nodes.len()).flat_map(|node| graph.before(node)).copied().collect();
    let mut places = vec![0; nodes.len()];
    let mut steps = Vec::with_capacity(nodes.len());
    // What prints nothing goes as early as it can, so that it moves no object.
    for node in graph.order(|node| matches!(nodes.item(node), Item::Object(_))) {
        // A reflected Secret is verified where it is used.
        if nodes.is_mirrored(node) && !followed.contains(&node) {
            continue;
        }
        let mut after: Vec<usize> =
            graph.before(node).iter().map(|before| places[*before]).collect();
        after.sort_unstable();
        after.dedup();
        places[node] = steps.len();
        steps.push(Step { item: nodes.item(node).clone(), after, node });
    }
    steps
}
