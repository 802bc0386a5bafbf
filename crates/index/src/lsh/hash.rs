//! The hash of Gionis, Indyk and Motwani (1999).
//!
//! Written in unary, a descriptor is 128 x 255 bits whose Hamming distances are its L1 distances. A hash is some of
//! those bits, drawn at random. The bit at place `p` of a value says whether the value is over `p`, so the bits drawn
//! from one value are as good as the count of those that are set, and 128 counts can be made side by side.

use rand::RngCore;
use rand_pcg::Pcg64Mcg;
use ridgetree_simd::vectorized;
use ridgetree_template::{Descriptor, Keypoint};

use super::LshParameters;

const VALUES: usize = size_of::<Descriptor>();

/// The bits in one value's unary form. As a place, it is one that no value is over.
const PLACES: u8 = u8::MAX;

/// Any odd number with well-mixed bits.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug, Clone)]
pub struct UnaryHash {
    /// For each table, layers that hold at most one drawn place for each value.
    tables: Vec<Vec<[u8; VALUES]>>,
}

impl UnaryHash {
    pub fn new(parameters: &LshParameters) -> Self {
        // The generator's own output is stable between releases, and the ranges that are drawn from it are not.
        let mut random = Pcg64Mcg::new(u128::from(parameters.seed) << 64 | u128::from(MULTIPLIER));
        let table = |_| {
            let (mut layers, mut drawn) = (Vec::new(), [0; VALUES]);
            for _ in 0..parameters.bits {
                let bit = random.next_u64() % (VALUES as u64 * u64::from(PLACES));
                let value = bit as usize % VALUES;
                layers.resize(layers.len().max(drawn[value] + 1), [PLACES; VALUES]);
                layers[drawn[value]][value] = (bit as usize / VALUES) as u8;
                drawn[value] += 1;
            }
            layers
        };
        Self { tables: (0..parameters.tables).map(table).collect() }
    }

    /// Each keypoint's key in each table, with the keypoint's index.
    pub fn keys(&self, keypoints: &[Keypoint]) -> Vec<(u64, u16)> {
        let mut keys = Vec::with_capacity(keypoints.len() * self.tables.len());
        vectorized! {
            for (table, layers) in self.tables.iter().enumerate() {
                for (index, keypoint) in keypoints.iter().enumerate() {
                    let mut counts = [0u8; VALUES];
                    for places in layers {
                        for value in 0..VALUES {
                            counts[value] = counts[value].wrapping_add(u8::from(keypoint.descriptor[value] > places[value]));
                        }
                    }
                    let mut key = (table as u64 + 1).wrapping_mul(MULTIPLIER);
                    for word in counts.as_chunks().0 {
                        let product = u128::from(key ^ u64::from_le_bytes(*word)) * u128::from(MULTIPLIER);
                        key = product as u64 ^ (product >> 64) as u64;
                    }
                    keys.push((key, index as u16));
                }
            }
        }
        keys
    }
}
