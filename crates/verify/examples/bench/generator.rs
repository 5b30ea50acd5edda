//! Builds a tree in which each child is cut from its parent, then damages it in one way. It never
//! compares two grants: what it expects follows from what it did.

use fastrand::Rng;

use crate::Found;
use crate::grant::{Grant, document};

const PROTECTED: &str = "funds.transfer";
const POLICY_DEPTH: usize = 6;

/// Points of the rules that a checker easily gets wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Trap {
    PrefixContainment,
    OutputOrder,
    OverspendingSwitchedOff,
    SumEqualToCap,
    IssuedByTheRoot,
    UnboundRoot,
}

pub(crate) struct Case {
    pub(crate) grants: Vec<Grant>,
    pub(crate) document: String,
    /// The number of the class.
    pub(crate) planted: Option<usize>,
    pub(crate) expected: Vec<Found>,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests count them"))]
    pub(crate) traps: Vec<Trap>,
}

pub(crate) fn cases(seed: u64, count: usize) -> Vec<Case> {
    let mut rng = Rng::with_seed(seed);
    let planted = |index: usize| Some(index % 12).filter(|class| (1..=8).contains(class));
    (0..count).map(|index| Builder::case(rng.fork(), planted(index))).collect()
}

struct Builder {
    rng: Rng,
    grants: Vec<Grant>,
    traps: Vec<Trap>,
    /// Every grant keeps the protected action, so that a deputy can be given it.
    keeps_protected: bool,
}

impl Builder {
    fn case(mut rng: Rng, planted: Option<usize>) -> Case {
        let budget = rng.bool().then(|| rng.usize(2..=8));
        let deepest = budget.unwrap_or(POLICY_DEPTH).min(POLICY_DEPTH);
        let host_depth = match planted {
            None => rng.usize(1..=deepest),
            Some(2) => deepest,
            Some(_) => rng.usize(1..deepest),
        };
        let keeps_protected = planted == Some(7);
        let mut tree = Self { rng, grants: Vec::new(), traps: Vec::new(), keeps_protected };
        tree.add_root(budget);
        let host = tree.grow(host_depth, deepest);
        let faulty = planted.map(|class| tree.plant(class, host)).unwrap_or_default();

        let Self { mut rng, grants, mut traps, .. } = tree;
        let mut order: Vec<_> = (0..grants.len()).collect();
        rng.shuffle(&mut order);
        let faulty: Vec<_> = order.iter().filter(|index| faulty.contains(index)).collect();
        traps.extend((!faulty.is_sorted()).then_some(Trap::OutputOrder));
        let class = format!("D{}", planted.unwrap_or(0));
        let expected = faulty.iter().map(|index| (class.clone(), format!("e{index}"))).collect();
        Case { document: document(&grants, &order, &mut rng), grants, planted, expected, traps }
    }

    fn add_root(&mut self, depth_budget: Option<usize>) {
        let self_issued = !self.keeps_protected && self.rng.bool();
        let holder_tier = if self_issued { 0 } else { self.rng.u8(0..4) };
        self.traps.extend((holder_tier >= 2).then_some(Trap::IssuedByTheRoot));
        self.grants.push(Grant {
            parent: None,
            depth: 1,
            issuer: 0,
            holder: usize::from(!self_issued),
            holder_tier,
            tools: vec!["search", "summarize", "browse"],
            actions: vec!["data.read", "index.update", PROTECTED],
            resources: ["mail/*", "files/reports/*", "db/main"].map(String::from).into(),
            data_classes: vec!["public", "internal", "confidential"],
            purposes: vec!["read", "write", "delegate"],
            start: Some(self.rng.u32(1..9000)),
            end: Some(self.rng.u32(70_000..80_000)),
            redelegation: true,
            depth_budget,
            // The second is past 2^53, where a binary64 cannot tell one more from the same.
            caps: vec![("calls".into(), self.rng.u64(1 << 32..1 << 33)), ("cents".into(), 1 << 62)],
            evidence: "signature",
        });
    }

    /// Grows a spine with side branches, and returns its childless tip.
    fn grow(&mut self, tip_depth: usize, deepest: usize) -> usize {
        let mut tip = 0;
        while self.grants[tip].depth < tip_depth {
            let width = if self.rng.u8(0..8) == 0 { 10 } else { self.rng.usize(1..4) };
            let children = self.add_children(tip, width);
            for &side in &children[1..] {
                if self.grants[side].depth < deepest && self.rng.u8(0..3) == 0 {
                    self.add_children(side, 2);
                } else {
                    self.grants[side].redelegation = self.rng.bool();
                }
            }
            tip = children[0];
        }
        tip
    }

    /// The children share each of the parent's caps, to the last unit or with some left over.
    fn add_children(&mut self, parent: usize, count: usize) -> Vec<usize> {
        let leave_some = self.rng.bool();
        self.traps.extend((count > 1 && !leave_some).then_some(Trap::SumEqualToCap));
        let children: Vec<_> = (0..count).map(|_| self.add_child(parent)).collect();
        for (cap, (_, limit)) in self.grants[parent].caps.clone().into_iter().enumerate() {
            self.share(&children, cap, if leave_some { limit - limit / 5 } else { limit });
        }
        children
    }

    fn share(&mut self, children: &[usize], cap: usize, total: u64) {
        let count = children.len() as u64;
        for (place, &child) in (0..).zip(children) {
            self.grants[child].caps[cap].1 = total / count + u64::from(place < total % count);
        }
    }

    fn add_child(&mut self, parent: usize) -> usize {
        let index = self.grants.len();
        let mut child = self.grants[parent].clone();
        (child.parent, child.depth, child.depth_budget) = (Some(parent), child.depth + 1, None);
        (child.issuer, child.holder) = (child.holder, index + 1);
        child.evidence = self.pick(["signature", "attestation"]);
        if self.rng.u8(0..4) > 0 {
            self.tighten(&mut child);
        }
        let is_protected = child.actions.contains(&PROTECTED);
        child.holder_tier = self.rng.u8(0..if is_protected && child.issuer != 0 { 2 } else { 4 });
        self.traps
            .extend((is_protected && child.holder_tier >= 2).then_some(Trap::IssuedByTheRoot));
        self.grants.push(child);
        index
    }

    fn tighten(&mut self, child: &mut Grant) {
        for set in
            [&mut child.tools, &mut child.actions, &mut child.data_classes, &mut child.purposes]
        {
            set.retain(|name| {
                self.rng.u8(0..4) > 0 || (self.keeps_protected && *name == PROTECTED)
            });
        }
        for resource in &mut child.resources {
            if let Some(folder) = resource.strip_suffix("/*") {
                let inside = self.pick(["", "/a", "/a/*", "/b/c/*", "/*"]);
                self.traps.extend((inside != "/*").then_some(Trap::PrefixContainment));
                *resource = format!("{folder}{inside}");
            }
        }
        child.start = child.start.map(|start| start + self.rng.u32(0..3000));
        child.end = child.end.map(|end| end - self.rng.u32(0..3000));
        if self.rng.u8(0..4) == 0 {
            child.caps.push((format!("own{}", child.holder), 1 << 20));
        }
    }

    /// Puts one fault below `host`, and returns the grants that it must be reported on.
    fn plant(&mut self, class: usize, host: usize) -> Vec<usize> {
        let count = self.rng.usize(if class == 5 { 2 } else { 1 }..6);
        let children = self.add_children(host, count);
        let (victim, given) = (children[0], self.grants[host].clone());
        let beside_overspending = matches!(class, 1 | 6) && count > 1 && self.rng.bool();
        if class == 5 || beside_overspending {
            let cap = self.rng.usize(0..2);
            let excess = self.pick([1, given.caps[cap].1 / 2]);
            self.share(&children, cap, given.caps[cap].1 + excess);
            self.traps.extend(beside_overspending.then_some(Trap::OverspendingSwitchedOff));
        }
        let variant = self.rng.usize(0..12);
        let stray = self.pick(["mailbox", "mail-old/*", "files/*", "db/main/x", "db/main/*", "*"]);
        let grant = &mut self.grants[victim];
        match (class, variant % 4) {
            (1, 0) => grant.tools.push("shell"),
            (1, 1) if variant < 6 => grant.actions.push("data.write"),
            (1, 1) => grant.data_classes.push("restricted"),
            (1, _) => grant.resources.push(stray.into()),
            (2, _) => return children,
            (3, _) => {
                self.grants[host].redelegation = false;
                return children;
            }
            (4, 0) => grant.start = given.start.map(|start| start - 1),
            (4, 1) => grant.start = None,
            (4, 2) => grant.end = given.end.map(|end| end + 1),
            (4, _) => grant.end = None,
            (5, _) => return vec![host],
            (6, 0) => drop(grant.caps.remove(0)),
            (6, 1) => grant.purposes.push("administer"),
            (6, _) => grant.caps[variant % 2].1 = given.caps[variant % 2].1 + 1,
            (7, _) => grant.holder_tier = if variant < 6 { 2 } else { 3 },
            (_, choice) => {
                let unbound = if choice == 0 { 0 } else { self.rng.usize(..self.grants.len()) };
                self.traps.extend((unbound == 0).then_some(Trap::UnboundRoot));
                self.grants[unbound].evidence = "none";
                return vec![unbound];
            }
        }
        vec![victim]
    }

    fn pick<T: Copy, const N: usize>(&mut self, options: [T; N]) -> T {
        options[self.rng.usize(..N)]
    }
}
