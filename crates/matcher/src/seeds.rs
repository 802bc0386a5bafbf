//! How alike the surroundings of every two minutiae are, and which pairs to grow alignments from.

use ridgetree_simd::{
    LANES,
    fearless_simd::{i8x32, prelude::*, u8x32, u16x16},
    with_simd,
};

use crate::{
    growth::{Alignment, Pair},
    surroundings::{NEIGHBOURS, SAMPLES, Surroundings},
};

/// The difference of normals, in 256ths of a half turn, at which a flow sample stops counting: 40 degrees.
const FLOW_TOLERANCE: u8 = 56;

/// The summed difference in place and direction at which a neighbour stops counting.
const NEIGHBOUR_TOLERANCE: u8 = 32;

/// What a seed's flow is worth without any neighbour, and how much more where it swirls.
const FLOW_WORTH: f32 = 0.1;
const SWIRL_WORTH: f32 = 0.4;

/// So many of a minutia's neighbours are looked for among all of the other's, whose order stretch may have changed.
const SOUGHT: usize = 6;

/// For each minutia of the first print, a row over the second's.
pub struct Likeness {
    stride: usize,
    /// From 0 to 1.
    flow: Vec<f32>,
    /// Near 1 for a true pair.
    neighbours: Vec<f32>,
    /// The best two pairs for each minutia of the second print: the merit's bits, with the pair in the lowest 16.
    best: Vec<u32>,
}

impl Likeness {
    pub fn new(a: &Surroundings, b: &Surroundings) -> Self {
        let stride = b.count.next_multiple_of(2 * LANES);
        let (mut flow, mut neighbours) = (vec![0.0; a.count * stride], vec![0.0; a.count * stride]);
        let mut best = vec![[[0; LANES]; 2]; b.balance.len()];
        with_simd!(simd => {
            for first in (0..b.count).step_by(2 * LANES) {
                let block = Block::new(simd, b, first);
                for i in 0..a.count {
                    let (agreement, known) = block.compare_flow(simd, a, i);
                    let shared = block.compare_neighbours(simd, a, i);
                    let own_balance = a.balance.as_flattened()[i] / (2.5 * 255.0 * f32::from(NEIGHBOUR_TOLERANCE).powi(2) / 64.0);
                    let (swirl, own_appeal) = (SWIRL_WORTH * a.swirl.as_flattened()[i], a.appeal.as_flattened()[i]);
                    for (half, (balance, [top, second])) in b.balance.iter().zip(&mut best).skip(first / LANES).take(2).enumerate() {
                        let (start, appeal) = (first + half * LANES, &b.appeal[first / LANES + half]);
                        let (flow, neighbours) = (&mut flow[i * stride + start..][..LANES], &mut neighbours[i * stride + start..][..LANES]);
                        for lane in 0..LANES {
                            // Few known samples pull the agreement towards a half.
                            let agreement = f32::from(agreement[half][lane]) * (1.0 / f32::from(FLOW_TOLERANCE));
                            flow[lane] = (agreement + 1.5) / (f32::from(known[half][lane]) + 3.0);
                            neighbours[lane] = f32::from(shared[half][lane]) * own_balance * balance[lane];
                            let squared = flow[lane] * flow[lane];
                            let worth = neighbours[lane] + FLOW_WORTH + swirl * squared;
                            let merit = worth * squared * squared * own_appeal * appeal[lane];
                            let key = merit.to_bits() & !0xffff | (i << 8 | (start + lane)) as u32;
                            (top[lane], second[lane]) = (top[lane].max(key), second[lane].max(top[lane].min(key)));
                        }
                    }
                }
            }
        });
        let mut best: Vec<u32> = best.into_flattened().into_flattened();
        best.retain(|&key| key != 0 && usize::from(key as u8) < b.count);
        best.sort_unstable();
        Self { stride, flow, neighbours, best }
    }

    /// The likeliest pairs first.
    pub fn seeds(&self) -> impl Iterator<Item = Pair> {
        self.best.iter().rev().map(|&key| [(key >> 8) as u8, key as u8])
    }

    /// A quick ranking of alignments, before their ridges are compared.
    pub fn promise(&self, alignment: &Alignment) -> f32 {
        let cells = alignment.pairs().map(|[i, j]| usize::from(i) * self.stride + usize::from(j));
        let (flow, neighbours) =
            cells.fold((0.0, 0.0), |(flow, neighbours), at| (flow + self.flow[at], neighbours + self.neighbours[at]));
        (alignment.support + 8.0 * neighbours + 8.0) * (flow / alignment.len() as f32).powi(3)
    }
}

/// The surroundings of 32 minutiae, one in each lane.
struct Block<S: Simd> {
    flow: [[u8x32<S>; 2]; SAMPLES],
    neighbours: [[u8x32<S>; 3]; NEIGHBOURS],
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    fn new(simd: S, b: &Surroundings, first: usize) -> Self {
        let zero = u8x32::splat(simd, 0);
        let mut block = Self { flow: [[zero; 2]; SAMPLES], neighbours: [[zero; 3]; NEIGHBOURS] };
        for (vectors, planes) in
            [(block.flow.as_flattened_mut(), &b.flow), (block.neighbours.as_flattened_mut(), &b.neighbours)]
        {
            for (vector, plane) in vectors.iter_mut().zip(planes.chunks_exact(b.stride)) {
                *vector = u8x32::from_slice(simd, &plane[first..first + 32]);
            }
        }
        block
    }

    /// The summed agreement with minutia `i` of `a`, and the number of samples known on both sides.
    #[inline(always)]
    fn compare_flow(&self, simd: S, a: &Surroundings, i: usize) -> ([[u16; LANES]; 2], [[u16; LANES]; 2]) {
        let (mut total, mut count) = (Sums::new(simd), u8x32::splat(simd, 0));
        // Four samples fit a byte.
        for (samples, planes) in self.flow.as_chunks::<4>().0.iter().zip(a.flow.chunks_exact(8 * a.stride)) {
            let mut four = u8x32::splat(simd, 0);
            for (sample, [normals, known]) in samples.iter().enumerate() {
                let known = *known & planes[(2 * sample + 1) * a.stride + i];
                let apart = distance(*normals, u8x32::splat(simd, planes[2 * sample * a.stride + i]));
                four += u8x32::splat(simd, FLOW_TOLERANCE).saturating_sub(apart) & known;
                count -= known;
            }
            total.add(four.widen());
        }
        (total.into_arrays(), Sums(count.widen().into()).into_arrays())
    }

    /// For the neighbours of minutia `i` of `a`, the weighted squares of how well each finds its like, over 64.
    #[inline(always)]
    fn compare_neighbours(&self, simd: S, a: &Surroundings, i: usize) -> [[u16; LANES]; 2] {
        let mut total = Sums::new(simd);
        let ranks = a.neighbours.chunks_exact(3 * a.stride).zip(a.weights.chunks_exact(a.stride));
        for (planes, weights) in ranks.take(SOUGHT) {
            if weights[i] == 0 {
                break;
            }
            let own = |plane: usize| u8x32::splat(simd, planes[plane * a.stride + i]);
            let (own_ahead, own_aside, own_turn) = (own(0), own(1), own(2));
            let mut least = u8x32::splat(simd, NEIGHBOUR_TOLERANCE);
            for [ahead, aside, turn] in &self.neighbours {
                let apart = distance(*ahead, own_ahead).saturating_add(distance(*aside, own_aside));
                least = least.min(apart.saturating_add(distance(*turn, own_turn)));
            }
            let (low, high) = (u8x32::splat(simd, NEIGHBOUR_TOLERANCE) - least).widen();
            let weight = u16::from(weights[i] >> 2);
            total.add(((low * low * weight) >> 4, (high * high * weight) >> 4));
        }
        total.into_arrays()
    }
}

/// The difference of two bytes, the short way round.
#[inline(always)]
fn distance<S: Simd>(a: u8x32<S>, b: u8x32<S>) -> u8x32<S> {
    (a - b).bitcast::<i8x32<S>>().unsigned_abs()
}

/// A 16-bit sum for each lane of a block.
struct Sums<S: Simd>([u16x16<S>; 2]);

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self([u16x16::splat(simd, 0); 2])
    }

    #[inline(always)]
    fn add(&mut self, (low, high): (u16x16<S>, u16x16<S>)) {
        self.0 = [self.0[0] + low, self.0[1] + high];
    }

    #[inline(always)]
    fn into_arrays(self) -> [[u16; LANES]; 2] {
        [self.0[0].to_array(), self.0[1].to_array()]
    }
}
