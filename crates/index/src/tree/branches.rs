//! Walks the tree for a probe: down its own bin and the nearest other at each level, as far as the cost allows.

use ridgetree_simd::{LANES, lanes, math, vectorized};
use ridgetree_template::{Points, RidgeGrid, Template};

use super::{
    Budget,
    kplets::Triangle,
    noise,
    shape::{self, LEVELS, SAMPLES, STEPS},
};
use crate::{Damaged, Segment, Span};

/// The deviation in pixels of the difference between two sides, which decides the order of the corners.
const SIDES_SIGMA: f32 = 5.0;

/// An order of the corners that is less likely than this is not tried.
const MIN_ORDER_CHANCE: f32 = 0.04;

/// The reach at which the mate has a triangle half of the time, and the ranks over which that changes.
const HALF_REACH: f32 = 5.0;
const REACH_SIGMA: f32 = 2.5;

/// The power of its corners' confidence that a triangle's chance of being real goes with.
const CONFIDENCE_POWER: f32 = 0.7;

/// Starting on a leaf takes as long as reading this many postings.
const LEAF_COST: f32 = 150.0;

/// A leaf counts as holding this share of the index more than it does, since a small gallery says little of rarity.
const LEAST_SHARE: f32 = 1e-6;

/// Look-ups that are under way at once.
const LOOKAHEAD: usize = 12;

/// Leaves are read in steps of this many, so that the first few are a fair sample of all the paths.
const SHUFFLE: usize = 61;

/// One triangle of the probe, with its corners in one order.
pub struct Path {
    /// The minutia that a posting's tag stands for.
    pub anchor: u8,
    /// For each level, its own bin and then the nearest other.
    pub forks: [[Branch; 2]; LEVELS],
    pub samples: [u8; SAMPLES],
    /// The logarithm of the chance that the mate has filed the triangle.
    prior: f32,
    /// And that it has the corners in this order.
    order: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Branch {
    key_part: u32,
    /// The logarithm of the chance that the mate is in this bin.
    chance: f32,
    /// The logarithm of the chance that it is in each step, over a stranger's given the bin.
    pub steps: [f32; STEPS as usize],
}

#[derive(Clone, Copy)]
pub struct Leaf {
    pub path: u16,
    /// A bit for each level, set where the path takes the other bin.
    pub turns: u8,
    key: u32,
    /// What a posting here weighs before its code is read.
    pub weight: f32,
    /// The logarithm of the chance that the mate is here; once the size is known, for each posting.
    worth: f32,
    pub postings: usize,
    /// Where its spans start in [`Leaves::spans`].
    pub first_span: usize,
}

pub struct Leaves {
    /// In an order that has nothing to do with their content.
    pub leaves: Vec<Leaf>,
    /// For each leaf, one for each segment.
    pub spans: Vec<Span>,
    pub postings: usize,
}

/// Every order in which the mate may have filed each triangle.
pub fn paths(probe: &Template, points: &Points, flow: &RidgeGrid, triangles: &[Triangle]) -> Vec<Path> {
    let (mut ordered, mut chances) = (Vec::new(), Vec::new());
    for &Triangle { corners, reach } in triangles {
        let sides = shape::squared_sides(points, corners).map(f32::sqrt);
        let confidence: f32 =
            corners.iter().map(|&index| probe.confidence(&probe.minutiae()[usize::from(index)])).product();
        let filed = noise::below((HALF_REACH - f32::from(reach)) / REACH_SIGMA);
        let prior = math::ln(filed) + CONFIDENCE_POWER * math::ln(confidence + 1e-3);
        for [first, second, apex] in [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 0, 1], [1, 2, 0], [2, 1, 0]] {
            let exceeds = |long: usize, short: usize| noise::below((sides[long] - sides[short]) / SIDES_SIGMA);
            let order = exceeds(apex, first) * exceeds(first, second);
            if order > MIN_ORDER_CHANCE {
                ordered.push([corners[first], corners[second], corners[apex]]);
                chances.push((prior, math::ln(order)));
            }
        }
    }
    let (mut paths, measured) = (Vec::with_capacity(ordered.len()), probe.ridges().is_some());
    shape::describe(
        points,
        flow,
        measured,
        &ordered,
        #[inline(always)]
        |group, shapes| {
            for (lane, corners) in group.iter().enumerate() {
                let deviations = noise::deviations(shapes.length[lane], measured);
                let mut forks = [[Branch::default(); 2]; LEVELS];
                for (level, fork) in forks.iter_mut().enumerate() {
                    *fork = branches(level, shapes.levels[level][lane], deviations[level]);
                }
                let (samples, (prior, order)) =
                    (shapes.samples.each_ref().map(|codes| codes[lane] as u8), chances[paths.len()]);
                paths.push(Path { anchor: corners[0], forks, samples, prior, order });
            }
        },
    );
    paths
}

#[inline(always)]
fn branches(level: usize, value: f32, deviation: f32) -> [Branch; 2] {
    const HALF: usize = LANES / 2;
    let step = shape::step_of(value);
    let bins = [step >> 2, (step >> 2) + (step & 2) - 1];
    // Each half of the lanes has a bin's four steps, and then the bin as a whole four times.
    let edge = |lane: usize, upper: i32| {
        let (bin, within) = (if lane < HALF { bins[0] } else { bins[1] }, (lane % HALF) as i32);
        (STEPS * bin + if within < STEPS { within + upper } else { STEPS * upper }) as f32
    };
    let below = |lane: usize, upper: i32| noise::below((edge(lane, upper) - value) / deviation);
    let chances = lanes(
        #[inline(always)]
        |lane| math::ln(below(lane, 1) - below(lane, 0) + 1e-4),
    );
    [0, 1].map(|side| Branch {
        key_part: shape::key_part(level, bins[side]),
        chance: chances[side * HALF + STEPS as usize],
        steps: std::array::from_fn(|step| chances[side * HALF + step] + (STEPS as f32).ln()),
    })
}

/// The leaves with the best chance of the mate for each posting.
pub fn choose_leaves(segments: &[&Segment], paths: &[Path], budget: Budget) -> Result<Leaves, Damaged> {
    let mut leaves = likeliest_leaves(paths, budget.leaves);
    let mut spans = vec![Span::default(); leaves.len() * segments.len()];
    for (index, segment) in segments.iter().enumerate() {
        for at in 0..leaves.len() {
            if let Some(later) = leaves.get(at + LOOKAHEAD) {
                segment.expect_key(later.key.into());
            }
            let leaf = &mut leaves[at];
            leaf.first_span = at * segments.len();
            let span = segment.find(leaf.key.into())?;
            leaf.postings += span.len();
            spans[leaf.first_span + index] = span;
        }
    }
    leaves.retain(|leaf| leaf.postings > 0);
    let total = segments.iter().map(|segment| segment.posting_count()).sum::<usize>() as f32;
    for leaf in &mut leaves {
        leaf.weight = paths[usize::from(leaf.path)].prior - math::ln(leaf.postings as f32 / total + LEAST_SHARE);
        leaf.worth -= math::ln(leaf.postings as f32 + LEAF_COST);
    }
    let bar = bar_for(leaves.iter().map(|leaf| (leaf.worth, leaf.postings)), budget.postings);
    let dealt = (0..SHUFFLE).flat_map(|first| leaves.iter().skip(first).step_by(SHUFFLE));
    let leaves: Vec<Leaf> = dealt.filter(|leaf| leaf.worth >= bar).copied().collect();
    let postings = leaves.iter().map(|leaf| leaf.postings).sum();
    Ok(Leaves { leaves, spans, postings })
}

fn likeliest_leaves(paths: &[Path], count: usize) -> Vec<Leaf> {
    let chances: Vec<[f32; 1 << LEVELS]> = vectorized! {
        let mut all = vec![[0.0; 1 << LEVELS]; paths.len()];
        for (path, chances) in paths.iter().zip(&mut all) {
            chances.fill(path.prior + path.order);
            for (level, [own, other]) in path.forks.iter().enumerate() {
                for (turns, chance) in chances.iter_mut().enumerate() {
                    *chance += if turns as i32 & 1 << level == 0 { own.chance } else { other.chance };
                }
            }
        }
        all
    };
    let bar = bar_for(chances.as_flattened().iter().map(|&chance| (chance, 1)), count);
    let mut leaves = Vec::with_capacity(count);
    for (index, (path, chances)) in paths.iter().zip(&chances).enumerate() {
        for (turns, &worth) in chances.iter().enumerate().filter(|&(_, &chance)| chance >= bar) {
            let key =
                path.forks.iter().enumerate().fold(0, |key, (level, fork)| key | fork[turns >> level & 1].key_part);
            leaves.push(Leaf {
                path: index as u16,
                turns: turns as u8,
                key,
                weight: 0.0,
                worth,
                postings: 0,
                first_span: 0,
            });
        }
    }
    leaves
}

/// The lowest of the items' negative merits at which those above it cost no more than `budget`, to a 32nd.
fn bar_for(items: impl Iterator<Item = (f32, usize)>, budget: usize) -> f32 {
    const GRADES: usize = 1024;
    const GRADES_EACH: f32 = 32.0;
    let mut costs = [0; GRADES];
    for (merit, cost) in items {
        costs[math::round_to_int(math::clamp(-merit * GRADES_EACH - 0.5, 0.0, (GRADES - 1) as f32)) as usize
            % GRADES] += cost;
    }
    let mut spent = 0;
    let too_dear = costs.iter().position(|cost| {
        spent += cost;
        spent > budget
    });
    too_dear.map_or(f32::MIN, |grade| -(grade as f32) / GRADES_EACH)
}
