//! The nearest neighbours of a probe's keypoints, among the keypoints that share a bucket with them.
//!
//! The probe's buckets are read side by side, a few prints at a time. So each bucket is read once, each pair of
//! descriptors is compared once however many tables it meets in, and the memory does not grow with the gallery.

use ridgetree_simd::vectorized;
use ridgetree_template::{Descriptor, Keypoint};

use super::point;
use crate::{Damaged, Segment, Votes, agreement::Point};

/// Prints whose postings are gathered at a time.
const WINDOW: usize = 64;

/// The probe's keypoints are sets of bits in words of this length.
const WORD: usize = u64::BITS as usize;

/// A descriptor widened for the instructions that multiply pairs and add them.
type Wide = [i16; size_of::<Descriptor>()];

/// An enrolled keypoint that is near one of the probe's.
#[derive(Clone, Copy)]
pub struct Neighbour {
    squared_distance: u32,
    pub print_id: u64,
    pub point: Point,
}

pub struct Nearest {
    descriptors: Vec<Wide>,
    /// The probe's distinct keys, and for each, `words` words that say which keypoints have it.
    keys: Vec<u64>,
    holders: Vec<u64>,
    words: usize,
    wanted: usize,
    /// For each of the probe's keypoints, its neighbours so far, and the distance that a new one must not exceed.
    found: Vec<Vec<Neighbour>>,
    limits: Vec<u32>,
}

impl Nearest {
    /// Looks for `wanted` neighbours of each keypoint. `keys` pairs each key with a keypoint's index.
    pub fn new(keypoints: &[Keypoint], mut keys: Vec<(u64, u16)>, wanted: usize) -> Self {
        keys.sort_unstable();
        let (count, words, mut holders) = (keypoints.len(), keypoints.len().div_ceil(WORD), Vec::new());
        for sharing in keys.chunk_by(|a, b| a.0 == b.0) {
            let start = holders.len();
            holders.resize(start + words, 0);
            for index in sharing.iter().map(|&(_, index)| usize::from(index)) {
                holders[start + index / WORD] |= 1 << (index % WORD);
            }
        }
        keys.dedup_by_key(|&mut (key, _)| key);
        Self {
            descriptors: keypoints.iter().map(|keypoint| keypoint.descriptor.map(i16::from)).collect(),
            keys: keys.into_iter().map(|(key, _)| key).collect(),
            holders,
            words,
            wanted,
            found: vec![Vec::new(); count],
            limits: vec![u32::MAX; count],
        }
    }

    /// Takes in a segment's live prints, and adds the work to `votes`.
    pub fn search(&mut self, segment: &Segment, live: &dyn Fn(u64) -> bool, votes: &mut Votes) -> Result<(), Damaged> {
        let mut cursors = Vec::new();
        for (index, &key) in self.keys.iter().enumerate() {
            let bucket = segment.bucket(key)?;
            votes.postings_read += bucket.len() as u64;
            cursors.push((index as u32, bucket.references().peekable()));
        }
        let (mut window, mut askers) = (vec![Vec::new(); WINDOW], Vec::new());
        for first in (0..segment.print_count()).step_by(WINDOW) {
            cursors.retain_mut(|(key, postings)| {
                while let Some(posting) = postings.next_if(|posting| (posting.ordinal() as usize) < first + WINDOW) {
                    window[posting.ordinal() as usize % WINDOW].push((posting.tag(), *key));
                }
                postings.peek().is_some()
            });
            for (ordinal, postings) in (first as u32..).zip(&mut window).filter(|(_, postings)| !postings.is_empty()) {
                let print_id = segment.print_id(ordinal)?;
                if live(print_id) {
                    let (stored, _) = segment.record(ordinal)?.as_chunks();
                    self.gather(postings, stored.len(), &mut askers)?;
                    votes.distances += self.compare(print_id, stored, &askers);
                }
                postings.clear();
            }
        }
        Ok(())
    }

    /// Each neighbour, with the index of the probe's keypoint that it is near.
    pub fn finish(self) -> Vec<(usize, Neighbour)> {
        let lists = self.found.into_iter().enumerate();
        lists.flat_map(|(index, list)| list.into_iter().map(move |neighbour| (index, neighbour))).collect()
    }

    /// Sets, for each of a print's keypoints, the bits of the probe's that share a bucket with it.
    fn gather(&self, postings: &[(u16, u32)], keypoints: usize, askers: &mut Vec<u64>) -> Result<(), Damaged> {
        askers.clear();
        askers.resize(keypoints * self.words, 0);
        for &(tag, key) in postings {
            let start = usize::from(tag) * self.words;
            let own = askers.get_mut(start..start + self.words).ok_or(Damaged)?;
            own.iter_mut().zip(&self.holders[key as usize * self.words..]).for_each(|(word, more)| *word |= more);
        }
        Ok(())
    }

    /// Gives the number of distances worked out.
    fn compare(&mut self, print_id: u64, stored: &[[u8; Keypoint::BYTES]], askers: &[u64]) -> u64 {
        let mut distances = 0;
        vectorized! {
            for (keypoint, askers) in stored.iter().zip(askers.chunks_exact(self.words)) {
                let theirs = Keypoint::descriptor_in(keypoint);
                for (word, mut bits) in askers.iter().copied().enumerate() {
                    distances += u64::from(bits.count_ones());
                    while bits != 0 {
                        let index = word * WORD + bits.trailing_zeros() as usize;
                        bits &= bits - 1;
                        let squared_distance = squared_distance(&self.descriptors[index], theirs);
                        if squared_distance <= self.limits[index] {
                            self.admit(index, squared_distance, print_id, keypoint);
                        }
                    }
                }
            }
        }
        distances
    }

    /// Of two equally near, the earlier print wins, however the prints are spread over segments.
    #[inline(never)]
    fn admit(&mut self, index: usize, squared_distance: u32, print_id: u64, keypoint: &[u8; Keypoint::BYTES]) {
        let list = &mut self.found[index];
        let place = list.partition_point(|kept| (kept.squared_distance, kept.print_id) <= (squared_distance, print_id));
        list.insert(place, Neighbour { squared_distance, print_id, point: point(&Keypoint::from_bytes(keypoint)) });
        list.truncate(self.wanted);
        self.limits[index] = list.get(self.wanted - 1).map_or(u32::MAX, |last| last.squared_distance);
    }
}

#[inline(always)]
fn squared_distance(ours: &Wide, theirs: &Descriptor) -> u32 {
    // Nothing overflows, but a build that checks for it would not use vectors.
    let mut sum = 0i32;
    for (&a, &b) in ours.iter().zip(theirs) {
        let difference = i32::from(a.wrapping_sub(i16::from(b)));
        sum = sum.wrapping_add(difference.wrapping_mul(difference));
    }
    sum as u32
}
