//! From a key to its bucket, in about one cache miss.
//!
//! The directory is a hash table with linear probing whose rows, a mixed key and its first posting, are in key order.
//! So it is written and merged as a stream, and a bucket ends where the next row's begins. An unused row repeats the
//! key before it, with no postings.

use super::{Damaged, ROW_LEN, Segment};

/// Where a bucket lies in its segment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Span {
    /// How many postings the bucket has.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.end - self.start
    }

    /// Whether nothing was filed under the key.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }
}

/// SplitMix64's finaliser. It is one to one, so the mixed key stands for the key.
#[inline(always)]
pub fn mix(key: u64) -> u64 {
    let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ key >> 31
}

/// The first row that a key may be in. Two rows in three are used, so that a look-up reads two on average.
#[inline(always)]
pub fn home(mixed: u64, buckets: usize) -> usize {
    ((u128::from(mixed) * (buckets + buckets / 2) as u128) >> u64::BITS) as usize
}

impl Segment {
    /// Looks a key up without touching its postings. [`Segment::bucket_at`] then needs no second look-up.
    #[inline(always)]
    pub fn find(&self, key: u64) -> Result<Span, Damaged> {
        let mixed = mix(key);
        for row in home(mixed, self.footer.buckets)..self.footer.rows {
            let (found, span) = self.row(row)?;
            if found >= mixed {
                return Ok(if found == mixed { span } else { Span::default() });
            }
        }
        Ok(Span::default())
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> Result<(u64, Span), Damaged> {
        let [mixed, start, _, end] = self.blocks.numbers(self.layout.directory + row * ROW_LEN)?;
        let is_sound = start <= end && end <= self.footer.postings as u64;
        is_sound.then_some((mixed, Span { start: start as usize, end: end as usize })).ok_or(Damaged)
    }
}
