//! Grows ridges along a flow.
//!
//! Each node of a lattice holds the ridges' phase as a complex number. The flow says how far the phase should advance
//! from a node to its neighbour, and a round of growth moves every node towards what its neighbours expect of it.
//! Patches of ridges form and merge. Where they cannot, because the flow spreads or two patches are out of step, the
//! phase is left winding round a point: a minutia.

use std::f32::consts::PI;

use ridgetree_simd::vectorized;

use crate::{
    geometry::{Xy, xy},
    plane::{Lattice, Vectors},
};

/// The weight of a node's own phase, beside 1 for each neighbour's. Without any, a chequerboard would never fade.
const INERTIA: f32 = 0.7;

/// What the flow expects between each node and the next one along an axis.
struct Links {
    /// How many nodes on the next one is.
    stride: usize,
    /// The phase advance, as a unit complex number.
    advance: Vectors,
    /// -1 where the two nodes' wave vectors are opposed, so that their phases run opposite ways.
    sign: Vec<f32>,
}

impl Links {
    fn new(waves: &Vectors, nodes: usize, stride: usize, step: Xy) -> Self {
        let (count, mut advance, mut sign) = (nodes - stride, Vectors::zeros(nodes), vec![1.0; nodes]);
        vectorized! {
            let (here, next, sign) = (waves.run(0, count), waves.run(stride, count), &mut sign[..count]);
            for (node, sign) in sign.iter_mut().enumerate() {
                *sign = here.at(node).agreement(next.at(node));
            }
            advance.fill(0, count, #[inline(always)] |node| {
                Xy::towards(0.5 * (here.at(node) + next.at(node) * sign[node]).dot(step))
            });
        }
        Self { stride, advance, sign }
    }

    /// For a run of nodes, the sum of what the neighbours before and after expect of each.
    #[inline(always)]
    fn expectation<'a>(&'a self, phases: &'a Vectors, first: usize, count: usize) -> impl Fn(usize) -> Xy + 'a {
        let back = first - self.stride;
        let (before, after) = (phases.run(back, count), phases.run(first + self.stride, count));
        let (arriving, leaving) = (self.advance.run(back, count), self.advance.run(first, count));
        let (sign_before, sign_after) = (&self.sign[back..][..count], &self.sign[first..][..count]);
        #[inline(always)]
        move |node| {
            (before.at(node) * arriving.at(node)).mirrored(sign_before[node])
                + after.at(node).mirrored(sign_after[node]) * leaving.at(node).conjugate()
        }
    }

    /// By how many radians the phase outruns the flow along each link.
    fn excess(&self, phases: &Vectors) -> Vec<f32> {
        let (count, mut excess) = (self.sign.len() - self.stride, vec![0.0; self.sign.len()]);
        vectorized! {
            let (here, next) = (phases.run(0, count), phases.run(self.stride, count));
            let (advance, sign) = (self.advance.run(0, count), &self.sign[..count]);
            for (node, excess) in excess[..count].iter_mut().enumerate() {
                *excess = (next.at(node).mirrored(sign[node]) * (here.at(node) * advance.at(node)).conjugate()).angle();
            }
        }
        excess
    }
}

/// Ridges as they grow. Rows run on into each other, which only disturbs the edges, where no finger touches.
pub struct Growth {
    lattice: Lattice,
    links: [Links; 2],
    pub phases: Vectors,
    spare: Vectors,
}

/// How the grown ridges depart from their flow.
pub struct Strain {
    /// What to add to each node's wave vector to get the ridges' own.
    pub waves: Vectors,
    /// The upper left node of each square that the phase winds round, and which way (1 or -1).
    pub windings: Vec<(usize, f32)>,
}

impl Growth {
    pub fn new(lattice: Lattice, waves: &Vectors, phases: Vectors) -> Self {
        let axes = [(1, xy(lattice.spacing, 0.0)), (lattice.columns, xy(0.0, lattice.spacing))];
        let links = axes.map(|(stride, step)| Links::new(waves, lattice.nodes(), stride, step));
        Self { lattice, links, spare: phases.clone(), phases }
    }

    /// The first node and the number of nodes that have a row above and below.
    #[inline(always)]
    fn inner(&self) -> (usize, usize) {
        (self.lattice.columns, self.lattice.nodes() - 2 * self.lattice.columns)
    }

    /// One round in which each node keeps its own length, so that a firm one pulls harder on its neighbours.
    pub fn grow(&mut self, firmness: &[f32]) {
        self.round(
            firmness,
            #[inline(always)]
            |sum, firmness| sum.roughly(firmness),
        );
    }

    /// One round that lets lengths dip where neighbours disagree, as they do round a minutia.
    pub fn blend(&mut self) {
        self.round(
            &vec![1.0 / (4.0 + INERTIA); self.lattice.nodes()],
            #[inline(always)]
            |sum, share| sum * share,
        );
    }

    /// `settle` gives a node's new value from its scale, and the sum of its own value and what its neighbours expect.
    #[inline(always)]
    fn round(&mut self, scales: &[f32], settle: impl Fn(Xy, f32) -> Xy) {
        let (first, count) = self.inner();
        vectorized! {
            let across = self.links[0].expectation(&self.phases, first, count);
            let down = self.links[1].expectation(&self.phases, first, count);
            let (own, scales) = (self.phases.run(first, count), &scales[first..][..count]);
            self.spare.fill(first, count, #[inline(always)] |node| {
                settle(own.at(node) * INERTIA + across(node) + down(node), scales[node])
            });
        }
        std::mem::swap(&mut self.phases, &mut self.spare);
    }

    pub fn strain(&self) -> Strain {
        let ((first, count), [across, down]) = (self.inner(), &self.links);
        let (east, south) = (across.excess(&self.phases), down.excess(&self.phases));
        let (mut waves, mut turns) = (Vectors::zeros(self.lattice.nodes()), vec![0.0; count]);
        vectorized! {
            // A node's own links, those that arrive at it, and those that close its square.
            let [east_before, east, east_below] = [first - 1, first, first + down.stride].map(|at| &east[at..][..count]);
            let [south_before, south, south_beside] = [0, first, first + 1].map(|at| &south[at..][..count]);
            let [to_before, to_beside] = [first - 1, first].map(|at| &across.sign[at..][..count]);
            let [to_above, to_below] = [0, first].map(|at| &down.sign[at..][..count]);
            let scale = 0.5 / self.lattice.spacing;
            waves.fill(first, count, #[inline(always)] |node| {
                xy(east[node] + east_before[node] * to_before[node], south[node] + south_before[node] * to_above[node]) * scale
            });
            for (node, turn) in turns[..count].iter_mut().enumerate() {
                *turn = east[node] + south_beside[node] * to_beside[node] - east_below[node] * to_below[node] - south[node];
            }
        }
        // Round a core or delta the sum has no exact meaning. It may find a minutia there, as an extractor does.
        let wound = (first..).zip(turns).filter(|&(_, turn)| turn.abs() > PI);
        Strain { waves, windings: wound.map(|(node, turn)| (node, turn.signum())).collect() }
    }
}
