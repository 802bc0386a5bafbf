//! Templates made to be like every finger. The extractor refuses such pictures, but anyone can write a template.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use ridgetree_template::{Cell, Minutia, MinutiaKind, RidgeGrid, Template};

/// Of each kind there is one for each of these sides in pixels and each of these numbers of minutiae.
const SIDES: [f32; 3] = [110.0, 240.0, 440.0];
const COUNTS: [usize; 4] = [4, 24, 96, Template::MAX_MINUTIAE];

/// A usual ridge period, in pixels.
const PERIOD: f32 = 9.2;

/// The normal and the distance across the ridges, at a place measured from the middle.
type Ridges = fn([f32; 2], &mut Pcg64) -> [f32; 2];

const KINDS: [(&str, Ridges); 4] = [
    ("Gratings", |[x, _], _| [0.0, x]),
    ("Rings", |[x, y], _| [y.atan2(x), x.hypot(y)]),
    ("Loops", |[x, y], _| [y.min(0.0).atan2(x), x.hypot(y.min(0.0))]),
    ("Noise", |_, random| [random.random_range(0.0..PI), random.random_range(0.0..PERIOD)]),
];

/// Each kind's name and templates. Their minutiae lie at random, and follow the ridges.
pub fn all(seed: u64) -> Vec<(&'static str, Vec<Template>)> {
    let mut random = Pcg64::seed_from_u64(seed);
    let shapes = || SIDES.into_iter().flat_map(|side| COUNTS.map(|count| (side, count)));
    let kind = |(name, ridges)| (name, shapes().map(|(side, count)| wolf(ridges, side, count, &mut random)).collect());
    KINDS.into_iter().map(kind).collect()
}

fn wolf(ridges: Ridges, side: f32, count: usize, random: &mut Pcg64) -> Template {
    let (spacing, middle) = (f32::from(RidgeGrid::SPACING), side / 2.0);
    let columns = (side / spacing) as usize + 1;
    let cell = |at: usize| {
        let [normal, across] = ridges([at % columns, at / columns].map(|cell| cell as f32 * spacing - middle), random);
        Cell::new(normal, PERIOD, TAU * across / PERIOD, Cell::MAX_QUALITY)
    };
    let cells: Vec<_> = (0..columns * columns).map(cell).collect();
    let minutia = |_| {
        let [x, y] = [(); 2].map(|()| random.random_range(0.0..side));
        let direction =
            ridges([x - middle, y - middle], random)[0] + if random.random() { FRAC_PI_2 } else { -FRAC_PI_2 };
        Minutia::new(x, y, direction, random.random_range(0.1..1.0), MinutiaKind::Other)
    };
    let grid = RidgeGrid::new([0; 2], RidgeGrid::SPACING, columns, &cells);
    Template::new([side as u16 + 1; 2], Template::FOREIGN, (0..count).map(minutia).collect(), grid)
}
