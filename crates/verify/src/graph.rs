//! A tree of grants, and the checks that make it one.

use std::collections::HashMap;

use crate::json::Json;
use crate::number::Number;
use crate::refusal::Result;
use crate::sets::{Names, Resources};
use crate::text::quoted;
use crate::time::Time;

/// Grants that form one tree, in which each is issued by the holder of its parent.
#[derive(Clone, Debug)]
pub struct Graph {
    /// In the order of the input.
    pub(crate) edges: Vec<Edge>,
    pub(crate) root: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub(crate) grant: Grant,
    pub(crate) line: usize,
    pub(crate) parent: Option<usize>,
    pub(crate) children: Vec<usize>,
    /// The root has depth 1.
    pub(crate) depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Grant {
    pub(crate) id: String,
    pub(crate) issuer: String,
    pub(crate) holder: String,
    pub(crate) holder_tier: &'static str,
    pub(crate) terms: Terms,
    pub(crate) has_evidence: bool,
}

/// What a grant allows, and on which conditions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms {
    pub(crate) tools: Names,
    pub(crate) actions: Names,
    pub(crate) resources: Resources,
    pub(crate) data_classes: Names,
    pub(crate) purposes: Names,
    pub(crate) start: Option<Time>,
    pub(crate) end: Option<Time>,
    pub(crate) forbids_redelegation: bool,
    pub(crate) depth_budget: Option<usize>,
    pub(crate) caps: Caps,
}

/// Limits, sorted by their unique names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Caps(pub(crate) Box<[(String, Number)]>);

impl Caps {
    pub(crate) fn get(&self, name: &str) -> Option<&Number> {
        let index = self.0.binary_search_by(|(own, _)| own.as_str().cmp(name)).ok()?;
        Some(&self.0[index].1)
    }
}

/// A grant as it was read, before its parent has been found.
pub(crate) struct Unlinked<'a> {
    pub(crate) grant: Grant,
    pub(crate) parent: Option<String>,
    pub(crate) place: Json<'a>,
}

impl Graph {
    /// `list` is the place of all the grants together.
    pub(crate) fn link(grants: Vec<Unlinked<'_>>, list: Json<'_>) -> Result<Self> {
        let parents = find_parents(&grants)?;
        let mut roots = (0..grants.len()).filter(|&index| parents[index].is_none());
        let root = roots.next().ok_or_else(|| {
            list.refuse("there is no root: the parents form a cycle, and one grant must have none")
        })?;
        if let Some(second) = roots.next() {
            let first = quoted(&grants[root].grant.id);
            let cause = format!("this is a second root beside {first}; give it a parent");
            return Err(grants[second].place.refuse(cause));
        }

        let places: Vec<_> = grants.iter().map(|unlinked| unlinked.place).collect();
        let edge = |(Unlinked { grant, place, .. }, parent)| Edge {
            grant,
            line: place.line(),
            parent,
            children: Vec::new(),
            depth: 0,
        };
        let mut graph = Self { edges: grants.into_iter().zip(parents).map(edge).collect(), root };
        graph.descend();
        if let Some(stray) = graph.edges.iter().position(|edge| edge.depth == 0) {
            return Err(places[stray].refuse("its parents form a cycle and never reach the root"));
        }
        for (edge, place) in graph.edges.iter().zip(places) {
            graph.check_issuer(edge, place)?;
        }
        Ok(graph)
    }

    pub(crate) fn parent(&self, edge: &Edge) -> Option<&Grant> {
        edge.parent.map(|parent| &self.edges[parent].grant)
    }

    /// Fills in children and depths, without recursion: a chain may be as deep as the file is long.
    fn descend(&mut self) {
        for index in 0..self.edges.len() {
            if let Some(parent) = self.edges[index].parent {
                self.edges[parent].children.push(index);
            }
        }
        let mut pending = vec![(self.root, 1)];
        while let Some((index, depth)) = pending.pop() {
            self.edges[index].depth = depth;
            pending.extend(self.edges[index].children.iter().map(|&child| (child, depth + 1)));
        }
    }

    fn check_issuer(&self, edge: &Edge, place: Json<'_>) -> Result<()> {
        match self.parent(edge) {
            Some(parent) if parent.holder != edge.grant.issuer => Err(place.refuse(format!(
                "its issuer is {}, but its parent {} is held by {}; only the holder can pass it on",
                quoted(&edge.grant.issuer),
                quoted(&parent.id),
                quoted(&parent.holder),
            ))),
            _ => Ok(()),
        }
    }
}

fn find_parents(grants: &[Unlinked<'_>]) -> Result<Vec<Option<usize>>> {
    let mut by_id = HashMap::with_capacity(grants.len());
    for (index, Unlinked { grant, place, .. }) in grants.iter().enumerate() {
        if by_id.insert(grant.id.as_str(), index).is_some() {
            return Err(place.refuse(format!("the edge id {} is repeated", quoted(&grant.id))));
        }
    }
    let find = |child: &Unlinked<'_>| {
        let Some(id) = &child.parent else { return Ok(None) };
        let unknown = || child.place.refuse(format!("its parent {} is not an edge", quoted(id)));
        by_id.get(id.as_str()).copied().map(Some).ok_or_else(unknown)
    };
    grants.iter().map(find).collect()
}
