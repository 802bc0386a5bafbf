//! Reads the chosen leaves, 32 postings to an instruction: each half byte of a code looks up its weight in a table.

use ridgetree_simd::{
    CACHE_LINE, Lanes,
    fearless_simd::{i8x16, i8x32, prelude::*, u8x32},
    lanes, math, prefetch, with_simd,
};

use super::{
    branches::{Leaf, Leaves, Path},
    noise,
    shape::{CODE_LEN, LEVELS, SAMPLES},
};
use crate::{Bucket, Damaged, GROUP_LEN, Reference, Segment};

/// A weight is a signed byte with this many units in a nat.
pub const UNITS: f32 = 4.0;

/// No posting under this many nats is a hit, however much room there is.
const LEAST_WEIGHT: f32 = 2.0;

/// Bytes by which the loads run ahead of the arithmetic.
const LOOKAHEAD: usize = 2048;

const GROUP_BYTES: usize = GROUP_LEN * (CODE_LEN + size_of::<Reference>());

/// A posting that resembles a triangle of the probe.
#[derive(Clone, Copy)]
pub struct Hit {
    pub reference: Reference,
    /// The probe's minutia that the tag stands for.
    pub anchor: u8,
    pub weight: i8,
    /// Room for the sum over all the hits on its print.
    pub total: u8,
}

pub struct Hits {
    pub by_segment: Vec<Vec<Hit>>,
    /// The weight that they all exceed.
    pub bar: i8,
}

type Table = [i8; 16];

/// Finds about `wanted` of the heaviest postings.
pub fn scan(segments: &[&Segment], paths: &[Path], leaves: &Leaves, wanted: usize) -> Result<Hits, Damaged> {
    let mut buckets = Vec::with_capacity(leaves.leaves.len() * segments.len());
    for leaf in &leaves.leaves {
        for (segment, &span) in segments.iter().zip(&leaves.spans[leaf.first_span..]) {
            buckets.push(segment.bucket_at(span)?);
        }
    }
    let sample_tables: [[Table; 16]; SAMPLES] =
        std::array::from_fn(|sample| std::array::from_fn(|own| table(noise::sample_weights(sample, own as i32))));
    let postings = segments.iter().map(|segment| segment.posting_count()).sum::<usize>().max(1) as f32;
    let room = |segment: &&Segment| {
        Vec::with_capacity(
            (1.2 * wanted.min(leaves.postings) as f32 * segment.posting_count() as f32 / postings) as usize,
        )
    };
    let mut hits = Hits { by_segment: segments.iter().map(room).collect(), bar: (LEAST_WEIGHT * UNITS) as i8 };
    let mut ahead = Lookahead { buckets: buckets.iter(), bytes: &[], at: 0 };
    let mut read = 0;
    with_simd!(simd => {
        for _ in 0..LOOKAHEAD / GROUP_BYTES {
            ahead.advance();
        }
        for (leaf, buckets) in leaves.leaves.iter().zip(buckets.chunks(segments.len().max(1))) {
            let path = &paths[usize::from(leaf.path)];
            let mut tables = [i8x32::splat(simd, 0); 2 * CODE_LEN];
            for (index, vector) in tables.iter_mut().enumerate() {
                let table = match index.checked_sub(LEVELS / 2) {
                    None => step_table(path, leaf, 2 * index),
                    Some(sample) => sample_tables[sample][usize::from(path.samples[sample])],
                };
                *vector = i8x32::block_splat(i8x16::from_slice(simd, &table));
            }
            let base = math::round_to_int(leaf.weight * UNITS) as i8;
            for (bucket, found) in buckets.iter().zip(&mut hits.by_segment) {
                for group in bucket.groups() {
                    ahead.advance();
                    let mut weights = i8x32::splat(simd, base);
                    for (byte, [low, high]) in tables.as_chunks().0.iter().enumerate() {
                        let codes = u8x32::from_slice(simd, group.plane(byte));
                        let both = low.swizzle_dyn_within_blocks(codes & 15) + high.swizzle_dyn_within_blocks(codes >> 4);
                        weights = weights.saturating_add(both);
                    }
                    let mut heavy = weights.simd_gt(i8x32::splat(simd, hits.bar)).to_bitmask() & ((1 << group.len()) - 1);
                    while heavy != 0 {
                        let lane = heavy.trailing_zeros() as usize % GROUP_LEN;
                        heavy &= heavy - 1;
                        found.push(Hit { reference: group.reference(lane), anchor: path.anchor, weight: weights[lane], total: 0 });
                    }
                }
            }
            read += leaf.postings;
            hits.keep_pace(read as f32 / leaves.postings as f32, wanted);
        }
    });
    Ok(hits)
}

impl Hits {
    /// Raises the bar while the share of the postings read so far has given more than its share of hits.
    #[inline(always)]
    fn keep_pace(&mut self, share_read: f32, wanted: usize) {
        // The first leaves are too few to judge by, and a bar cannot come down again.
        const HEAD_START: f32 = 0.08;
        let allowed = (wanted as f32 * (share_read + HEAD_START)) as usize;
        while self.by_segment.iter().map(Vec::len).sum::<usize>() > allowed && self.bar < i8::MAX {
            self.bar += 1;
            self.by_segment.iter_mut().for_each(|hits| retain(hits, |hit| hit.weight > self.bar));
        }
    }
}

/// As `Vec::retain`, without a branch to mispredict.
pub fn retain(hits: &mut Vec<Hit>, keep: impl Fn(&Hit) -> bool) {
    let mut kept = 0;
    for index in 0..hits.len() {
        let hit = hits[index];
        hits[kept] = hit;
        kept += usize::from(keep(&hit));
    }
    hits.truncate(kept);
}

/// The weights of the half byte that holds the steps of `level` and the next.
#[inline(always)]
fn step_table(path: &Path, leaf: &Leaf, level: usize) -> Table {
    let [low, high] = [level, level + 1].map(|level| &path.forks[level][usize::from(leaf.turns >> level & 1)].steps);
    table(lanes(|code| low[code & 3] + high[code >> 2]))
}

#[inline(always)]
fn table(nats: Lanes) -> Table {
    let mut table = [0; 16];
    for (entry, nats) in table.iter_mut().zip(nats) {
        // Two entries must add up within a byte.
        *entry = math::round_to_int(math::max(nats * UNITS, -60.0)) as i8;
    }
    table
}

/// Walks the same groups as the scan, some way before it.
struct Lookahead<'a> {
    buckets: std::slice::Iter<'a, Bucket<'a>>,
    bytes: &'a [u8],
    at: usize,
}

impl Lookahead<'_> {
    #[inline(always)]
    fn advance(&mut self) {
        if self.at >= self.bytes.len() {
            let Some(bucket) = self.buckets.find(|bucket| !bucket.is_empty()) else { return };
            (self.bytes, self.at) = (&bucket.padded_bytes()[..bucket.len() * (GROUP_BYTES / GROUP_LEN)], 0);
        }
        for line in 0..GROUP_BYTES / CACHE_LINE {
            prefetch(self.bytes, self.at + line * CACHE_LINE);
        }
        self.at += GROUP_BYTES;
    }
}
