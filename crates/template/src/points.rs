use ridgetree_simd::{LANES, Lanes, lanes, vectorized};

use crate::Minutia;

/// Minutiae laid out for vector code, [`LANES`] to a group.
#[derive(Clone)]
pub struct Points {
    /// How many there are. The last group is filled up with points at [`Points::NOWHERE`].
    pub count: usize,
    /// Pixels from the left.
    pub x: Vec<Lanes>,
    /// Pixels from the top.
    pub y: Vec<Lanes>,
    /// Radians.
    pub direction: Vec<Lanes>,
}

impl Points {
    /// A coordinate far from any print.
    pub const NOWHERE: f32 = -1e5;

    /// Takes at most 255 minutiae, as a template has.
    pub fn new(minutiae: &[Minutia]) -> Self {
        Self {
            count: minutiae.len(),
            x: Self::column(minutiae, Self::NOWHERE, |m| f32::from(m.x)),
            y: Self::column(minutiae, Self::NOWHERE, |m| f32::from(m.y)),
            direction: Self::column(minutiae, 0.0, Minutia::radians),
        }
    }

    /// One value of each minutia, in groups.
    pub fn column(minutiae: &[Minutia], filler: f32, value: impl Fn(&Minutia) -> f32) -> Vec<Lanes> {
        minutiae.chunks(LANES).map(|group| lanes(|lane| group.get(lane).map_or(filler, &value))).collect()
    }

    /// The x, y and direction of one point.
    #[inline(always)]
    pub fn get(&self, index: usize) -> [f32; 3] {
        [self.x.as_flattened()[index], self.y.as_flattened()[index], self.direction.as_flattened()[index]]
    }

    /// For each point, the indices of the `K` nearest others, nearest first. Only the first `count - 1` mean anything.
    pub fn nearest<const K: usize>(&self) -> Vec<[u8; K]> {
        let mut lists = Vec::with_capacity(self.x.len() * LANES);
        vectorized! {
            for (group, (xs, ys)) in self.x.iter().zip(&self.y).enumerate() {
                // Positive floats order as their bits do, so an index can ride in the lowest byte.
                let mut best = [[i32::MAX; LANES]; K];
                for other in 0..self.count {
                    let [x, y, _] = self.get(other);
                    let mut keys = [0; LANES];
                    for lane in 0..LANES {
                        let squared = (xs[lane] - x).powi(2) + (ys[lane] - y).powi(2);
                        let is_self = (group * LANES + lane) as i32 == other as i32;
                        keys[lane] = if is_self { i32::MAX } else { squared.to_bits() as i32 & !0xff | other as i32 };
                    }
                    for slot in &mut best {
                        for lane in 0..LANES {
                            (slot[lane], keys[lane]) = (slot[lane].min(keys[lane]), slot[lane].max(keys[lane]));
                        }
                    }
                }
                lists.extend((0..LANES).map(|lane| std::array::from_fn(|rank| best[rank][lane] as u8)));
            }
        };
        lists.truncate(self.count);
        lists
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MinutiaKind;

    #[test]
    fn neighbours_come_nearest_first() {
        let line: Vec<_> =
            (0..20).map(|at| Minutia::new((at * at) as f32, 5.0, 0.0, 1.0, MinutiaKind::Other)).collect();
        let nearest = Points::new(&line).nearest::<3>();
        assert_eq!((nearest[0], nearest[16], nearest[19]), ([1, 2, 3], [15, 17, 14], [18, 17, 16]));
    }
}
