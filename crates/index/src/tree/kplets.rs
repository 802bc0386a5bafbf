//! Which triangles stand for a print: each minutia with two of its near neighbours.

use ridgetree_template::Points;

/// The furthest neighbour that a triangle may reach to.
const NEIGHBOURS: usize = 12;

pub struct Triangle {
    pub corners: [u8; 3],
    /// The rank of the further neighbour, from 1. The lower it is, the likelier another impression files it too.
    pub reach: u8,
}

/// Up to `count` distinct triangles, by growing reach.
pub fn choose(points: &Points, count: usize) -> Vec<Triangle> {
    let (nearest, total) = (points.nearest::<NEIGHBOURS>(), points.count);
    let neighbours = NEIGHBOURS.min(total.saturating_sub(1));
    // For each minutia, the neighbours that it has made its triangles with.
    let mut joined = vec![false; total * total];
    for (own, near) in nearest.iter().enumerate().filter(|_| neighbours > 0) {
        joined[own * total + usize::from(near[0])] = true;
    }
    let mut triangles = Vec::with_capacity(count + NEIGHBOURS);
    triangles.resize_with(count + NEIGHBOURS, || Triangle { corners: [0; 3], reach: 0 });
    let mut made = 0;
    'full: for reach in 1..neighbours {
        for (own, near) in nearest.iter().enumerate() {
            let far = usize::from(near[reach]);
            for middle in near[..reach].iter().map(|&index| usize::from(index)) {
                let has_made = |from: usize, other: usize| joined[from * total + own] & joined[from * total + other];
                // Written either way, since a branch here would be mispredicted.
                triangles[made] = Triangle { corners: [own, middle, far].map(|index| index as u8), reach: reach as u8 };
                made += usize::from(!(has_made(middle, far) | has_made(far, middle)));
            }
            joined[own * total + far] = true;
            if made >= count {
                break 'full;
            }
        }
    }
    triangles.truncate(made.min(count));
    triangles
}
