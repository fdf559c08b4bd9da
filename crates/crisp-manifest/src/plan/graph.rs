//! What comes after what. Nothing here recurses, since a chain may be as long as the input.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

/// How many edges the searches for cycles may follow, for each node and edge of the graph.
const SEARCH_STEPS: usize = 200;

/// A node, and one that must come before it.
pub(super) type Edge = (usize, usize);

/// For each node, those that must come before it.
#[derive(Clone)]
pub(super) struct Graph(Vec<Vec<usize>>);

impl Graph {
    pub(super) fn new(nodes: usize) -> Self {
        Self(vec![Vec::new(); nodes])
    }

    pub(super) fn before(&self, node: usize) -> &[usize] {
        &self.0[node]
    }

    #[must_use]
    pub(super) fn with(mut self, edges: &[Edge]) -> Self {
        edges.iter().for_each(|&(node, before)| self.0[node].push(before));
        self
    }

    /// Adds the edges in turn, less each that would close a cycle.
    ///
    /// Only an edge that lies on a cycle once all are added needs a search.
    /// The searches share a budget that keeps the time linear; when a huge tangle has spent it, the
    /// rest of those edges are dropped.
    pub(super) fn add_unless_cyclic(&mut self, edges: &[Edge]) {
        if edges.is_empty() {
            return;
        }
        let all = self.clone().with(edges);
        let component = all.components();
        let mut budget = SEARCH_STEPS * all.0.iter().map(|before| 1 + before.len()).sum::<usize>();
        for &(node, before) in edges {
            if component[node] != component[before]
                || node != before
                    && self.way(before, node, &component, &mut budget).is_none()
                    && budget > 0
            {
                self.0[node].push(before);
            }
        }
    }

    /// A shortest cycle through the first node of each tangle, starting and ending with that node.
    pub(super) fn cycles(&self) -> Vec<Vec<usize>> {
        let component = self.components();
        let mut is_seen = vec![false; self.0.len()];
        let firsts = (0..self.0.len())
            .filter(|node| !std::mem::replace(&mut is_seen[component[*node]], true));
        let mut budget = usize::MAX;
        firsts.filter_map(|node| self.way(node, node, &component, &mut budget)).collect()
    }

    /// Each node after those that it follows; of those that may come next, the least by `rank`.
    pub(super) fn order<R: Ord>(&self, rank: impl Fn(usize) -> R) -> Vec<usize> {
        let followers = self.reversed();
        let mut awaited: Vec<usize> = self.0.iter().map(Vec::len).collect();
        let free = (0..awaited.len()).filter(|node| awaited[*node] == 0);
        let mut free: BinaryHeap<_> = free.map(|node| Reverse((rank(node), node))).collect();
        let mut order = Vec::with_capacity(awaited.len());
        while let Some(Reverse((_, node))) = free.pop() {
            order.push(node);
            for &follower in &followers.0[node] {
                awaited[follower] -= 1;
                if awaited[follower] == 0 {
                    free.push(Reverse((rank(follower), follower)));
                }
            }
        }
        order
    }

    /// A shortest way of one edge or more, within one component.
    /// `None` also when the budget runs out.
    fn way(
        &self,
        from: usize,
        to: usize,
        component: &[usize],
        budget: &mut usize,
    ) -> Option<Vec<usize>> {
        let (mut came_from, mut queue) = (HashMap::new(), VecDeque::from([from]));
        while let Some(node) = queue.pop_front() {
            for &next in &self.0[node] {
                *budget = budget.checked_sub(1)?;
                if next == to {
                    let back = std::iter::successors(Some(node), |at| came_from.get(at).copied());
                    let mut way: Vec<usize> = [to].into_iter().chain(back).collect();
                    way.reverse();
                    return Some(way);
                }
                if component[next] == component[from]
                    && next != from
                    && !came_from.contains_key(&next)
                {
                    came_from.insert(next, node);
                    queue.push_back(next);
                }
            }
        }
        None
    }

    /// For each node, one node that stands for its strongly connected component (Kosaraju's
    /// method).
    fn components(&self) -> Vec<usize> {
        let reversed = self.reversed();
        let mut component = vec![None; self.0.len()];
        for root in self.finishing_order().into_iter().rev() {
            let mut stack = vec![root];
            while let Some(node) = stack.pop() {
                if component[node].is_none() {
                    component[node] = Some(root);
                    stack.extend(&reversed.0[node]);
                }
            }
        }
        component.into_iter().flatten().collect()
    }

    /// The nodes as a depth-first search is done with them.
    fn finishing_order(&self) -> Vec<usize> {
        let (mut finished, mut is_seen) = (Vec::new(), vec![false; self.0.len()]);
        let mut stack = Vec::new();
        for root in 0..self.0.len() {
            if !std::mem::replace(&mut is_seen[root], true) {
                stack.push((root, self.0[root].iter()));
            }
            while let Some((node, rest)) = stack.last_mut() {
                if let Some(&next) = rest.find(|next| !is_seen[**next]) {
                    is_seen[next] = true;
                    stack.push((next, self.0[next].iter()));
                } else {
                    finished.push(*node);
                    stack.pop();
                }
            }
        }
        finished
    }

    fn reversed(&self) -> Self {
        let mut reversed = Self::new(self.0.len());
        for (node, before) in self.0.iter().enumerate() {
            before.iter().for_each(|&before| reversed.0[before].push(node));
        }
        reversed
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn has_order(graph: &Graph) -> bool {
        graph.order(|node| node).len() == graph.0.len()
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn exactly_the_edges_that_close_a_cycle_are_dropped(
            edges in prop::collection::vec((0..9_usize, 0..9_usize), 0..20),
        ) {
            let one_by_one = edges.iter().fold(Graph::new(9), |graph, edge| {
                Some(graph.clone().with(&[*edge])).filter(has_order).unwrap_or(graph)
            });
            let mut graph = Graph::new(9);
            graph.add_unless_cyclic(&edges);
            prop_assert_eq!(graph.0, one_by_one.0);

            let whole = Graph::new(9).with(&edges);
            prop_assert_eq!(whole.cycles().is_empty(), has_order(&whole));
            for cycle in whole.cycles() {
                prop_assert_eq!(cycle.first(), cycle.last());
                prop_assert!(cycle.windows(2).all(|pair| edges.contains(&(pair[0], pair[1]))));
            }
        }
    }

    #[test]
    fn a_ring_as_long_as_a_large_input_needs_no_deep_stack() {
        let size = 100_000;
        let ring: Vec<Edge> = (0..size).map(|node| (node, (node + 1) % size)).collect();
        assert_eq!(Graph::new(size).with(&ring).cycles()[0].len(), size + 1);
        let mut graph = Graph::new(size);
        graph.add_unless_cyclic(&ring);
        assert!(graph.order(|node| node).into_iter().eq((0..size).rev()));
    }
}
