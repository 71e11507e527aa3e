//! Which nodes depend on which, which are recursive, and in what order to evaluate them.
//!
//! Nothing here recurses: a chain of calls may be as long as the program.

use rayon::prelude::*;

use super::call_graph::CallGraph;
use super::members::{Members, NodeId};
use super::outline::Stage;
use crate::buckets::bucket_ends;
use crate::ir::Operation;

const NODES_PER_PART: usize = 2048;

/// A list of nodes for each node.
pub struct Lists {
    starts: Vec<u32>,
    items: Vec<NodeId>,
}

impl Lists {
    pub fn of(&self, index: usize) -> &[NodeId] {
        &self.items[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

/// For each node, the nodes that it calls or reads. Threads make it in parts.
pub struct Dependencies(Vec<Lists>);

impl Dependencies {
    pub fn new(members: &Members, calls: &CallGraph) -> Self {
        let node_of = |symbol| calls.callee(symbol).node;
        let gather = |first: usize| {
            let (mut starts, mut items) = (vec![0], Vec::new());
            for node in (first..calls.node_count().min(first + NODES_PER_PART)).map(NodeId::new) {
                if let Some(stub) = calls.stub(node) {
                    items.extend(calls.choices(stub));
                } else {
                    let named = (members.body(node).operations()).filter_map(Operation::dependency);
                    items.extend(named.map(node_of).filter(|&it| calls.has_code(it)));
                }
                starts.push(items.len() as u32);
            }
            items.shrink_to_fit();
            Lists { starts, items }
        };
        let firsts = ((0..calls.node_count()).into_par_iter()).step_by(NODES_PER_PART);
        Self(firsts.map(gather).collect())
    }

    pub fn of(&self, node: NodeId) -> &[NodeId] {
        self.0[node.index() / NODES_PER_PART].of(node.index() % NODES_PER_PART)
    }

    fn len(&self) -> usize {
        self.0.iter().map(|part| part.starts.len() - 1).sum()
    }

    /// For each node, the nodes that depend on it.
    pub fn users(&self) -> Lists {
        let all = self.0.iter().flat_map(|part| &part.items).copied();
        let mut starts = bucket_ends(self.len(), all.map(|item| item.index()));
        let mut items = vec![NodeId::new(0); starts[self.len()] as usize];
        for user in (0..self.len()).map(NodeId::new) {
            for item in self.of(user) {
                starts[item.index()] -= 1;
                items[starts[item.index()] as usize] = user;
            }
        }
        Lists { starts, items }
    }
}

/// The outcome of one depth-first search, by Tarjan's algorithm.
pub struct Order {
    /// One more than the levels of a node's dependencies, but for those that close a cycle.
    pub levels: Vec<u32>,
    /// The earliest stage of any node that depends on it, or its own.
    pub stages: Vec<Stage>,
    /// For a node on a cycle, the first node met of those that it shares cycles with.
    pub cycles: Vec<Option<NodeId>>,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    /// From one; zero until the node is met, and `u32::MAX` once its component is complete.
    number: u32,
    /// From one; zero until all its dependencies have been met.
    level: u32,
}

struct Descent {
    node: NodeId,
    next: usize,
    lowest: u32,
    level: u32,
    is_on_cycle: bool,
}

impl Order {
    /// `stages` are the nodes' own.
    pub fn new(graph: &Dependencies, mut stages: Vec<Stage>) -> Self {
        let mut marks = vec![Mark::default(); graph.len()];
        let mut cycles = vec![None; graph.len()];
        let (mut path, mut open, mut met) = (Vec::<Descent>::new(), Vec::new(), 0);
        let nodes = |stage| (0..graph.len()).map(move |root| (stage, NodeId::new(root)));
        for (stage, root) in Stage::ALL.into_iter().flat_map(nodes) {
            let is_due = stages[root.index()] == stage && marks[root.index()].number == 0;
            let mut entering = is_due.then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    met += 1;
                    marks[node.index()].number = met;
                    stages[node.index()] = stage;
                    open.push(node);
                    path.push(Descent {
                        node,
                        next: 0,
                        lowest: met,
                        level: 1,
                        is_on_cycle: false,
                    });
                }
                let Some(descent) = path.last_mut() else {
                    break;
                };
                if let Some(&next) = graph.of(descent.node).get(descent.next) {
                    let mark = marks[next.index()];
                    if mark.number == 0 {
                        entering = Some(next);
                    } else {
                        descent.next += 1;
                        descent.lowest = descent.lowest.min(mark.number);
                        descent.level = descent.level.max(mark.level + 1);
                        descent.is_on_cycle |= mark.number != u32::MAX;
                    }
                    continue;
                }
                let (node, lowest, is_on_cycle) =
                    (descent.node, descent.lowest, descent.is_on_cycle);
                marks[node.index()].level = descent.level;
                path.pop();
                if let Some(parent) = path.last_mut() {
                    parent.lowest = parent.lowest.min(lowest);
                }
                if lowest == marks[node.index()].number {
                    while let Some(member) = open.pop() {
                        marks[member.index()].number = u32::MAX;
                        cycles[member.index()] = is_on_cycle.then_some(node);
                        if member == node {
                            break;
                        }
                    }
                }
            }
        }
        Self {
            levels: marks.into_iter().map(|mark| mark.level).collect(),
            stages,
            cycles,
        }
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::kosaraju_scc;
    use petgraph::graph::DiGraph;

    use super::*;

    #[test]
    fn cycles_agree_with_petgraph_and_levels_follow_the_other_edges() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let count = random.u32(1..30);
            let mut lists = Lists {
                starts: vec![0],
                items: Vec::new(),
            };
            let mut graph = DiGraph::<(), ()>::new();
            let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
            for &from in &nodes {
                for _ in 0..random.u32(0..3) {
                    let to = random.u32(0..count);
                    lists.items.push(NodeId::new(to as usize));
                    graph.add_edge(from, nodes[to as usize], ());
                }
                lists.starts.push(lists.items.len() as u32);
            }
            let stages = nodes.iter().map(|_| Stage::ALL[random.usize(..3)]);
            let order = Order::new(&Dependencies(vec![lists]), stages.collect());
            for component in kosaraju_scc(&graph) {
                let cycle = order.cycles[component[0].index()];
                assert_eq!(
                    cycle.is_some(),
                    component.len() > 1 || graph.contains_edge(component[0], component[0])
                );
                for &node in &component {
                    assert_eq!(order.cycles[node.index()], cycle);
                    for next in graph
                        .neighbors(node)
                        .filter(|next| !component.contains(next))
                    {
                        assert!(order.levels[node.index()] > order.levels[next.index()]);
                        assert!(order.stages[node.index()] >= order.stages[next.index()]);
                    }
                }
            }
        }
    }
}
