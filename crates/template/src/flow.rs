use std::borrow::Cow;

use ridgetree_simd::{LANES, math, padded, vectorized};

use crate::{Cell, Minutia, RidgeGrid, Template};

/// A guess is too smooth to need finer cells.
const SPACING: u8 = 20;

/// Pixels from the nearest minutia within which a guessed cell has quality 1, 2 and 3.
const REACH: [f32; 3] = [44.0, 30.0, 18.0];

/// Keeps a minutia's weight finite at its own position. In square pixels.
const SOFTENING: f32 = 100.0;

impl Template {
    /// The ridge cells or, without them, cells whose normal is interpolated between the minutiae and whose period
    /// and phase mean nothing.
    #[doc(hidden)]
    pub fn flow(&self) -> Option<Cow<'_, RidgeGrid>> {
        self.ridges().map(Cow::Borrowed).or_else(|| guess(self.minutiae()).map(Cow::Owned))
    }
}

fn guess(minutiae: &[Minutia]) -> Option<RidgeGrid> {
    let extent = |coordinate: fn(&Minutia) -> u16| {
        let first = minutiae.iter().map(coordinate).min()?.saturating_sub(SPACING.into());
        let last = minutiae.iter().map(coordinate).max()?;
        Some((first, (usize::from(last - first) / usize::from(SPACING) + 3).min(RidgeGrid::MAX_SIDE)))
    };
    let ((left, columns), (top, rows)) = (extent(|m| m.x)?, extent(|m| m.y)?);
    let sources: Vec<_> = (minutiae.iter())
        .map(|m| (f32::from(m.x - left), f32::from(m.y - top), math::sin_cos(2.0 * m.radians())))
        .collect();
    let mut cells = vec![Cell::EMPTY; padded(columns * rows)];
    vectorized! {
        for (group, cells) in cells.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let [mut xs, mut ys, mut sin, mut cos] = [[0.0; LANES]; 4];
            for lane in 0..LANES {
                let index = (group * LANES + lane) as i32 as f32;
                let row = math::round((index + 0.5) / columns as f32 - 0.5);
                (xs[lane], ys[lane]) = ((index - row * columns as f32) * f32::from(SPACING), row * f32::from(SPACING));
            }
            let mut nearest = [f32::MAX; LANES];
            for &(x, y, axis) in &sources {
                for lane in 0..LANES {
                    let squared = (xs[lane] - x).powi(2) + (ys[lane] - y).powi(2);
                    let weight = 1.0 / (squared + SOFTENING).powi(2);
                    nearest[lane] = math::min(nearest[lane], squared);
                    sin[lane] += weight * axis.0;
                    cos[lane] += weight * axis.1;
                }
            }
            for lane in 0..LANES {
                // Doubled angles: the normal's is opposite to the ridge's.
                let normal = math::round_to_int(math::atan2(-sin[lane], -cos[lane]) * (64.0 / std::f32::consts::TAU));
                let within = |quality: usize| i32::from(nearest[lane] < REACH[quality].powi(2));
                cells[lane] = Cell((normal & 63 | (within(0) + within(1) + within(2)) << 14) as u16);
            }
        }
    };
    RidgeGrid::new([left, top], SPACING, columns, &cells[..columns * rows])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MinutiaKind;

    #[test]
    fn the_guessed_flow_follows_the_minutiae() {
        let minutiae = [(100.0, 0.3), (140.0, 0.3 + std::f32::consts::PI), (400.0, 1.0)];
        let minutiae = minutiae.map(|(x, direction)| Minutia::new(x, 100.0, direction, 1.0, MinutiaKind::Other));
        let template = Template::new([500, 200], Template::FOREIGN, minutiae.to_vec(), None);
        let flow = template.flow().unwrap();
        assert!((flow.at(120.0, 100.0).normal() - 1.87).abs() < 0.05);
        assert!((flow.at(400.0, 110.0).normal() - 2.57).abs() < 0.05);
        assert_eq!(flow.at(270.0, 100.0), Cell::EMPTY);
    }
}
