//! Values at the nodes of a square lattice, filled by vector code.

use ridgetree_simd::{math, vectorized};

use crate::geometry::{Xy, xy};

/// A square lattice whose first node is at the origin. Nodes are numbered row by row.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub columns: usize,
    pub rows: usize,
    /// Pixels from one node to the next.
    pub spacing: f32,
}

/// The four nodes round a point (upper left, upper right, lower left, lower right), and their bilinear weights.
pub struct Square {
    pub nodes: [usize; 4],
    pub weights: [f32; 4],
    /// From the upper left node to the point.
    pub offset: Xy,
}

impl Lattice {
    #[inline(always)]
    pub fn nodes(self) -> usize {
        self.columns * self.rows
    }

    #[inline(always)]
    pub fn point(self, node: usize) -> Xy {
        xy((node % self.columns) as f32, (node / self.columns) as f32) * self.spacing
    }

    /// The square that holds a point, or the nearest one.
    #[inline(always)]
    pub fn square(self, point: Xy) -> Square {
        let place = |pixel: f32, nodes: usize| {
            let at = math::clamp(pixel * (1.0 / self.spacing), 0.0, nodes as f32 - 1.01);
            (at as usize, at - (at as i32) as f32)
        };
        let ((column, right), (row, down)) = (place(point.x, self.columns), place(point.y, self.rows));
        let (first, left, up) = (row * self.columns + column, 1.0 - right, 1.0 - down);
        Square {
            nodes: [first, first + 1, first + self.columns, first + self.columns + 1],
            weights: [left * up, right * up, left * down, right * down],
            offset: xy(right, down) * self.spacing,
        }
    }

    /// Bilinear interpolation between nodes' values.
    #[inline(always)]
    pub fn interpolate(self, values: &[f32], point: Xy) -> f32 {
        let Square { nodes, weights, .. } = self.square(point);
        (0..4).map(|corner| values[nodes[corner]] * weights[corner]).sum()
    }

    /// Evaluates `N` values at every node's point. The function must be `#[inline(always)]` to be vectorised.
    #[inline(always)]
    pub fn map<const N: usize>(self, values: impl Fn(Xy) -> [f32; N]) -> [Vec<f32>; N] {
        // Results go to the stack first, where the compiler knows that they overlap nothing the function reads.
        const BLOCK: usize = 64;
        let mut planes = [(); N].map(|()| Vec::with_capacity(self.nodes()));
        vectorized! {
            let (columns, mut block) = (self.columns as f32, [[0.0; BLOCK]; N]);
            for first in (0..self.nodes()).step_by(BLOCK) {
                #[allow(clippy::needless_range_loop, reason = "it indexes N arrays at once")]
                for place in 0..BLOCK {
                    let node = (first as i32 + place as i32) as f32;
                    let row = math::round((node + 0.5) * (1.0 / columns) - 0.5);
                    let found = values(xy(node - row * columns, row) * self.spacing);
                    for plane in 0..N {
                        block[plane][place] = found[plane];
                    }
                }
                for (plane, block) in planes.iter_mut().zip(&block) {
                    plane.extend_from_slice(&block[..BLOCK.min(self.nodes() - first)]);
                }
            }
        }
        planes
    }
}

/// A vector at each node, held as two planes so that loops over it vectorise.
#[derive(Clone)]
pub struct Vectors(pub [Vec<f32>; 2]);

/// A run of [`Vectors`].
#[derive(Clone, Copy)]
pub struct Run<'a>(&'a [f32], &'a [f32]);

impl Vectors {
    pub fn zeros(nodes: usize) -> Self {
        Self([vec![0.0; nodes], vec![0.0; nodes]])
    }

    #[inline(always)]
    pub fn at(&self, node: usize) -> Xy {
        xy(self.0[0][node], self.0[1][node])
    }

    #[inline(always)]
    pub fn set(&mut self, node: usize, value: Xy) {
        (self.0[0][node], self.0[1][node]) = (value.x, value.y);
    }

    /// `count` nodes from `first`. Runs of one length share their bounds checks.
    #[inline(always)]
    pub fn run(&self, first: usize, count: usize) -> Run<'_> {
        Run(&self.0[0][first..][..count], &self.0[1][first..][..count])
    }

    /// Sets `count` nodes from `first`, each from its place in that run.
    #[inline(always)]
    pub fn fill(&mut self, first: usize, count: usize, value: impl Fn(usize) -> Xy) {
        let [xs, ys] = &mut self.0;
        fill_both(&mut xs[first..][..count], &mut ys[first..][..count], value);
    }
}

/// As arguments, the two are known to overlap nothing else.
#[inline(always)]
fn fill_both(xs: &mut [f32], ys: &mut [f32], value: impl Fn(usize) -> Xy) {
    for (index, (x, y)) in xs.iter_mut().zip(ys).enumerate() {
        Xy { x: *x, y: *y } = value(index);
    }
}

impl Run<'_> {
    #[inline(always)]
    pub fn at(self, index: usize) -> Xy {
        xy(self.0[index], self.1[index])
    }
}
