//! Immediate dominators by Semi-NCA (Georgiadis, Tarjan and Werneck, 2006), over flat arrays.
//!
//! It takes 13 bytes a node and 8 for each edge outside the depth-first tree. An edge back to the parent,
//! as each node of a doubly linked list has, takes one bit. Nothing recurses, and skip
//! pointers keep the last step logarithmic, since a heap's chains are millions of nodes long.

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use crate::progress::Pass;

/// Nodes are known by their number in depth-first order. The root is 0.
pub struct Dominators {
    /// By a node's index. 0 if the root does not reach it.
    pub numbers: Vec<u32>,
    /// By number. A node's comes before it.
    pub immediate: Vec<u32>,
}

/// An edge outside the depth-first tree.
#[derive(Clone, Copy)]
struct Edge {
    from: u32,
    to: u32,
}

/// `index` numbers the nodes but the root below `count`, and leaves out those that do not matter.
pub fn dominators<'g, N: Copy + PartialEq + 'g>(
    (root, count, edge_bound): (N, usize, usize),
    index: impl Fn(N) -> Option<usize>,
    successors: impl Fn(N) -> &'g [N],
    progress: &Pass,
) -> Dominators {
    // Pages that stay unused cost nothing, whereas growing would copy.
    let (mut numbers, mut edges) = (vec![0; count], Vec::with_capacity(edge_bound));
    let mut path: Vec<(N, u32)> = Vec::with_capacity(count + 1);
    let mut tree = Tree::with_capacity(count + 1);
    let (mut from, mut node, mut cursor) = (0, root, 0u32);
    loop {
        let parent = path.last().map(|it| it.0);
        let mut rest = successors(node)[cursor as usize..].iter().zip(cursor + 1..);
        let unmet = rest.find_map(|(&next, cursor)| match numbers[index(next)?] {
            0 => Some((next, index(next)?, cursor)),
            _ if Some(next) == parent => {
                tree.points_back.insert(from as usize);
                None
            }
            to => {
                edges.push(Edge { from, to });
                None
            }
        });
        if let Some((next, index, after)) = unmet {
            path.push((node, after));
            (from, node, cursor) = (tree.descend(), next, 0);
            numbers[index] = from;
            progress.reach(from as usize);
        } else if let Some(above) = path.pop() {
            tree.climb();
            (node, cursor) = above;
            from = index(node).map_or(0, |it| numbers[it]);
        } else {
            break;
        }
    }
    drop(path);
    let (parents, semidominators) = semidominators(&tree, edges);
    Dominators {
        numbers,
        immediate: common_ancestors(parents, semidominators),
    }
}

/// The depth-first tree, in three bits a node.
struct Tree {
    /// For each step of the search, whether it went down to a new node or back up.
    descents: FixedBitSet,
    steps: usize,
    last_node: u32,
    /// The nodes that have an edge to their parent.
    points_back: FixedBitSet,
}

impl Tree {
    fn with_capacity(nodes: usize) -> Self {
        Self {
            descents: FixedBitSet::with_capacity(2 * nodes),
            steps: 0,
            last_node: 0,
            points_back: FixedBitSet::with_capacity(nodes),
        }
    }

    /// Gives the new node's number.
    fn descend(&mut self) -> u32 {
        self.descents.insert(self.steps);
        self.steps += 1;
        self.last_node += 1;
        self.last_node
    }

    fn climb(&mut self) {
        self.steps += 1;
    }

    /// Replays the search.
    fn write_parents(&self, parents: &mut [u32]) {
        let mut next_step = 0;
        for (step, node) in self.descents.ones().zip(1..) {
            parents[node as usize] =
                (next_step..step).fold(node - 1, |it: u32, _| parents[it as usize]);
            next_step = step + 1;
        }
    }
}

/// Gives the parents too.
fn semidominators(tree: &Tree, mut edges: Vec<Edge>) -> (Vec<u32>, Vec<u32>) {
    let pass_up = |least: &mut [u32], node: usize, parent: u32| {
        if tree.points_back.contains(node) {
            least[parent as usize] = least[parent as usize].min(least[node]);
        }
    };
    edges.par_sort_unstable_by_key(|edge| std::cmp::Reverse(edge.to));
    // Until its own turn is over, a node's ancestor is its parent.
    let mut ancestors = vec![0; tree.last_node as usize + 1];
    tree.write_parents(&mut ancestors);
    // Up to its ancestor, the least semidominator above a node is its label.
    let mut labels = ancestors.clone();
    let mut by_node = edges.chunk_by_mut(|a, b| a.to == b.to).peekable();
    for node in (1..=tree.last_node).rev() {
        if let Some(incoming) = by_node.next_if(|it| it[0].to == node) {
            let mut least = labels[node as usize];
            for &Edge { mut from, .. } in &*incoming {
                least = least.min(from);
                while from > node {
                    let (at, above) = (from as usize, ancestors[from as usize]);
                    if above > node {
                        labels[at] = labels[at].min(labels[above as usize]);
                        ancestors[at] = ancestors[above as usize];
                    }
                    least = least.min(labels[at]);
                    from = ancestors[at];
                }
            }
            // Labels change again, so the first edge keeps the result.
            (labels[node as usize], incoming[0].from) = (least, least);
        }
        pass_up(&mut labels, node as usize, ancestors[node as usize]);
    }
    let mut parents = ancestors;
    tree.write_parents(&mut parents);
    labels.copy_from_slice(&parents);
    for incoming in edges.chunk_by(|a, b| a.to == b.to) {
        labels[incoming[0].to as usize] = incoming[0].from;
    }
    (1..parents.len())
        .rev()
        .for_each(|node| pass_up(&mut labels, node, parents[node]));
    (parents, labels)
}

/// A node's dominator is its parent's nearest one that is not below the node's semidominator.
fn common_ancestors(mut dominators: Vec<u32>, semidominators: Vec<u32>) -> Vec<u32> {
    // A node's skip pointer takes the place of its semidominator. One of rank r spans 2^r - 1 levels.
    let (mut skips, mut ranks) = (semidominators, vec![0u8; dominators.len()]);
    for node in 1..dominators.len() {
        let (mut above, semidominator) = (dominators[node] as usize, skips[node]);
        while above > semidominator as usize {
            let far = skips[above];
            above = if far > semidominator {
                far
            } else {
                dominators[above]
            } as usize;
        }
        let near = skips[above] as usize;
        (skips[node], ranks[node]) = match ranks[above] == ranks[near] {
            true => (skips[near], ranks[above] + 1),
            false => (above as u32, 1),
        };
        dominators[node] = above as u32;
    }
    dominators
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dominators::simple_fast;
    use petgraph::graph::{DiGraph, NodeIndex};

    use super::*;

    #[test]
    fn they_agree_with_petgraph() {
        let mut random = fastrand::Rng::with_seed(14);
        for round in 0..2000 {
            let (count, mut graph) = (random.usize(2..60), DiGraph::<(), ()>::new());
            let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
            let mut successors = vec![Vec::new(); count];
            for from in 0..count {
                // Every other graph has a long chain, as heaps do.
                let next = (round % 2 == 0 && from + 1 < count).then_some(from + 1);
                let back = (round % 4 == 0 && from > 1).then(|| from - 1);
                let others = (0..random.usize(..3)).map(|_| random.usize(1..count));
                for to in next.into_iter().chain(back).chain(others) {
                    successors[from].push(to);
                    graph.add_edge(nodes[from], nodes[to], ());
                }
            }
            let ours = dominators((0, count, 0), Some, |it| &successors[it], &Pass::default());
            let theirs = simple_fast(&graph, NodeIndex::new(0));
            for (node, &number) in ours.numbers.iter().enumerate().skip(1) {
                let expected = theirs.immediate_dominator(nodes[node]);
                assert_eq!(
                    (number > 0).then(|| ours.immediate[number as usize]),
                    expected.map(|it| ours.numbers[it.index()])
                );
            }
        }
    }
}
