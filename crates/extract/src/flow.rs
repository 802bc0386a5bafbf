//! The direction, period and curvature of the ridges at every point.

use std::f32::consts::PI;

use ridgetree_simd::{math, vectorized};

use crate::{
    contrast::Normalised,
    plane::{Plane, combine, combine_into, flag, quantile},
    smooth::{Edge, gaussian},
    spectrum::{self, Spectra},
};

pub struct Flow {
    /// The angle across the ridges, in [0, pi].
    pub normal: Plane,
    /// Cycles a pixel.
    pub frequency: Plane,
    /// 1 for straight ridges, falling towards 0 at a core or delta.
    pub straightness: Plane,
    /// At half size: what `normal` was read from.
    axes: Axes,
}

impl Flow {
    /// Reads the flow from the peaks of local spectra, which creases and pores hardly move.
    pub fn estimate(print: &Normalised) -> Self {
        /// Waves count for less the further the logarithm of their frequency is from the print's typical one.
        const FREQUENCY_SPREAD: f32 = 0.35;
        /// In windows.
        const FREQUENCY_SIGMA: f32 = 2.0;
        /// In half-size pixels: about the length of the ridge filter.
        const STRAIGHTNESS_SIGMA: f32 = 1.5;

        let windows = print.contrast.sampled(spectrum::STEP / 2).map(|contrast| flag(contrast > 1.0));
        let spectra = Spectra::measure(&print.ink, windows);
        let typical = typical_frequency(&spectra);
        let priors: Vec<f32> =
            spectra.waves.iter().map(|wave| gaussian(math::ln(wave.frequency / typical), FREQUENCY_SPREAD)).collect();
        let peaks = Axes(spectra.mean([], |wave, power, []| (power * priors[wave]).powi(2), |wave| wave.axis));
        let coarse = blend_scales(&peaks);

        let along = |wave: usize, power: f32, [cos, sin]: [f32; 2]| {
            let [wave_cos, wave_sin] = spectra.waves[wave].axis;
            (power * math::max(wave_cos * cos + wave_sin * sin, 0.0).powi(2)).powi(2)
        };
        let [measured] = spectra.mean(coarse.0.each_ref(), along, |wave| [wave.frequency]);
        let trust = combine([&peaks.0[0], &peaks.0[1], &coarse.0[0], &coarse.0[1]], |[a, b, c, d]| {
            math::max(a * c + b * d, 0.0).powi(3)
        });
        let weighted = combine([&measured, &trust], |[frequency, trust]| frequency * trust);
        let [weighted, trust] = [weighted, trust].map(|plane| plane.blur(FREQUENCY_SIGMA, Edge::Zero));
        let frequency = combine([&weighted, &trust], |[sum, trust]| (sum + 0.01 * typical) / (trust + 0.01));

        let (half, fine) = (&print.contrast, &print.ink);
        let axes = coarse.each(|plane| plane.doubled(half));
        let straightness =
            axes.scaled(|length| 1.0 / (length + 1e-9)).each(|plane| plane.blur(STRAIGHTNESS_SIGMA, Edge::Repeat));
        Self {
            normal: axes.normals(fine),
            frequency: frequency.doubled(half).doubled(fine),
            straightness: straightness.lengths().doubled(fine),
            axes,
        }
    }

    /// Sharpens the flow with gradients, since a window is too coarse near cores and deltas. `filtered` is the ink
    /// after filtering by the flow so far.
    pub fn refine(&mut self, print: &Normalised, filtered: &Plane) {
        /// The weights of the windows' axes, the filtered ink's, and the raw ink's where ridges curve; straight, it has 1.
        const WINDOWS: f32 = 0.3;
        const FILTERED: f32 = 0.35;
        const CURVED: f32 = 4.0;
        /// In half-size pixels.
        const RAW_SIGMA: f32 = 1.05;
        const BLEND_SIGMA: f32 = 0.6;

        let raw = gradient_axes(&combine([&print.ink, &print.textured], |[ink, textured]| ink * textured), RAW_SIGMA);
        let (raw, filtered) = (raw.scaled(|length| length * length), gradient_axes(filtered, 1.2));
        let straightness = self.straightness.sampled(2);
        self.axes = Axes([0, 1].map(|part| {
            let parts = [&self.axes.0[part], &filtered.0[part], &raw.0[part], &straightness];
            let blend = combine(parts, |[windows, filtered, raw, straightness]| {
                WINDOWS * windows + FILTERED * filtered + raw * if straightness < 0.9 { CURVED } else { 1.0 }
            });
            blend.blur(BLEND_SIGMA, Edge::Zero)
        }));
        self.normal = self.axes.normals(&print.ink);
    }
}

/// The median frequency of the windows with the clearest direction.
fn typical_frequency(spectra: &Spectra) -> f32 {
    let [cos, sin, frequency] =
        spectra.mean([], |_, power, []| power * power, |wave| [wave.axis[0], wave.axis[1], wave.frequency]);
    let clarity = Axes([cos, sin]).lengths().values;
    let bar = quantile(clarity.iter().copied().filter(|&clarity| clarity > 0.0).collect(), 0.6);
    let clear = frequency.values.iter().zip(&clarity).filter(|&(_, &clarity)| clarity >= bar);
    quantile(clear.map(|(&frequency, _)| frequency).collect(), 0.5).max(0.1)
}

/// Unit axes from the narrowest neighbourhood whose windows agree.
fn blend_scales(peaks: &Axes) -> Axes {
    let weighted = peaks.scaled(|length| length);
    let within = |sigma| weighted.each(|plane| plane.blur(sigma, Edge::Zero));
    let (near, middle, far) =
        (within(0.8).scaled(|length| length * length), within(2.0).scaled(|length| length), within(4.0));
    let blend =
        |part: usize| combine([&near.0[part], &middle.0[part], &far.0[part]], |[a, b, c]| a + 0.25 * b + 0.03 * c);
    Axes([blend(0), blend(1)]).scaled(|length| 1.0 / (length + 1e-9))
}

/// At half size: the gradients' mean axis within `sigma`, whose length says how well they agree.
fn gradient_axes(picture: &Plane, sigma: f32) -> Axes {
    let source = picture.extended(1);
    let [mut dx, mut dy] = [(); 2].map(|()| Plane::filled(picture.width, picture.height, 0.0));
    // Scharr's weights, whose error in angle stays small for ridges this fine.
    let slope = |[a, b, c, d, e, f]: [f32; 6]| 3.0 * ((a - b) + (e - f)) + 10.0 * (c - d);
    vectorized! {
        for y in 0..picture.height {
            let (up, on, down) = (source.row(y), source.row(y + 1), source.row(y + 2));
            combine_into(dx.row_mut(y), [&up[2..], up, &on[2..], on, &down[2..], down], slope);
            combine_into(dy.row_mut(y), [down, up, &down[1..], &up[1..], &down[2..], &up[2..]], slope);
        }
    };
    let mean = |plane: Plane| plane.halved().blur(sigma, Edge::Zero);
    let energy = mean(combine([&dx, &dy], |[x, y]| x * x + y * y));
    let parts = [combine([&dx, &dy], |[x, y]| x * x - y * y), combine([&dx, &dy], |[x, y]| 2.0 * x * y)];
    Axes(parts.map(|part| combine([&mean(part), &energy], |[part, energy]| part / (energy + 1e-6))))
}

/// Directions as the cosine and sine of twice their angle, so that opposite ones add up.
struct Axes([Plane; 2]);

impl Axes {
    fn each(&self, change: impl Fn(&Plane) -> Plane) -> Self {
        Self(self.0.each_ref().map(change))
    }

    fn lengths(&self) -> Plane {
        combine(self.0.each_ref(), |[cos, sin]| (cos * cos + sin * sin).sqrt())
    }

    fn scaled(&self, factor_for_length: impl Fn(f32) -> f32) -> Self {
        let lengths = self.lengths();
        self.each(|plane| combine([plane, &lengths], |[value, length]| value * factor_for_length(length)))
    }

    /// The angles, at twice the size.
    fn normals(&self, like: &Plane) -> Plane {
        let angle = |[cos, sin]: [f32; 2]| 0.5 * (math::atan2(-sin, -cos) + PI);
        combine(self.each(|plane| plane.doubled(like)).0.each_ref(), angle)
    }
}
