//! Filters each pixel with the complex wave that the flow expects there.

use std::{
    f32::consts::{PI, TAU},
    sync::OnceLock,
};

use ridgetree_simd::{
    LANES, Lanes,
    fearless_simd::{i16x16, i32x8, prelude::*},
    lanes, math, sum, vectorized, with_simd,
};

use crate::{
    flow::Flow,
    plane::{Plane, combine},
};

const RADIUS: usize = 7;
const ROWS: usize = 2 * RADIUS + 1;

const NORMALS: usize = 48;
const PERIODS: usize = 14;
const MIN_PERIOD: f32 = 2.9;
/// The step in the period's logarithm, which ends the bank at 7.5 pixels.
const PERIOD_STEP: f32 = 0.0731;

/// The window's deviation along the ridge: short where ridges curve, long where they run straight.
const LENGTHS: [f32; 3] = [1.8, 2.4, 3.2];
/// The straightness at which the second and third length take over.
const STRAIGHTNESS_STEPS: [f32; 2] = [0.8, 0.95];
/// The window's deviation across the ridge, in periods.
const WIDTH: f32 = 0.42;

/// Fixed-point scales. Taps sum to about 1 and pixels lie within 2, so a sum fits 32 bits.
const PIXEL_ONE: f32 = 2048.0;
const TAP_ONE: f32 = 32768.0;

/// The ridges as a wave: the angle of `re + i im` is their phase along the flow's normal.
pub struct Response {
    pub re: Plane,
    pub im: Plane,
}

impl Response {
    /// The filtered ridges with faint ones lifted, to be filtered again.
    pub fn levelled(&self) -> Plane {
        combine([&self.re, &self.im], |[re, im]| re / ((re * re + im * im).sqrt() + 0.02).sqrt())
    }

    pub fn amplitude(&self, x: usize, y: usize) -> f32 {
        (self.re.at(x, y).powi(2) + self.im.at(x, y).powi(2)).sqrt()
    }

    pub fn phase(&self, x: usize, y: usize) -> f32 {
        math::atan2(self.im.at(x, y), self.re.at(x, y))
    }
}

/// How far along straight ridges the filter looks.
#[derive(Clone, Copy)]
pub enum Reach {
    /// Bridges creases and dry gaps.
    Long,
    /// Keeps close minutiae apart.
    Short,
}

/// The response is zero where `wanted` is.
pub fn filter(ink: &Plane, flow: &Flow, wanted: &Plane, reach: Reach) -> Response {
    static BANK: [OnceLock<Box<Kernel>>; LENGTHS.len() * PERIODS * NORMALS] =
        [const { OnceLock::new() }; LENGTHS.len() * PERIODS * NORMALS];

    let choices = choose_kernels(flow, wanted, reach);
    let stride = ink.width + LANES;
    let mut pixels = vec![0i16; (ink.height + ROWS) * stride];
    let [mut re, mut im] = [(); 2].map(|()| Plane::filled(ink.width, ink.height, 0.0));
    with_simd!(simd => {
        for (y, row) in pixels.chunks_exact_mut(stride).skip(RADIUS).take(ink.height).enumerate() {
            for (pixel, &ink) in row[RADIUS..].iter_mut().zip(ink.row(y)) {
                *pixel = math::round_to_int(ink * PIXEL_ONE) as i16;
            }
        }
        for y in 0..ink.height {
            let rows: [&[i16]; ROWS] = std::array::from_fn(|row| &pixels[(y + row) * stride..][..stride]);
            let outputs = re.row_mut(y).iter_mut().zip(im.row_mut(y));
            for (x, (&choice, (re, im))) in choices.row(y).iter().zip(outputs).enumerate() {
                let choice = math::round_to_int(choice) as usize;
                let Some(kernel) = BANK.get(choice) else { continue };
                let kernel = kernel.get_or_init(|| Kernel::new(choice));
                let (mut real, mut imaginary) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
                for (row, [cos, sin]) in rows.iter().zip(&kernel.0) {
                    let row = i16x16::from_slice(simd, &row[x..x + LANES]);
                    real += row.pairwise_dot_product(i16x16::from_slice(simd, cos));
                    imaginary += row.pairwise_dot_product(i16x16::from_slice(simd, sin));
                }
                *re = real.reduce_sum() as f32 * (1.0 / (PIXEL_ONE * TAP_ONE));
                *im = imaginary.reduce_sum() as f32 * (1.0 / (PIXEL_ONE * TAP_ONE));
            }
        }
    });
    Response { re, im }
}

/// Each pixel's place in the bank, or -1.
fn choose_kernels(flow: &Flow, wanted: &Plane, reach: Reach) -> Plane {
    let longest = match reach {
        Reach::Long => 2.0,
        Reach::Short => 1.0,
    };
    combine(
        [&flow.normal, &flow.frequency, &flow.straightness, wanted],
        #[inline(always)]
        |[normal, frequency, straightness, wanted]| {
            let normal = math::clamp(math::round(normal * (NORMALS as f32 / PI) - 0.5), 0.0, (NORMALS - 1) as f32);
            let period = math::round(-math::ln(frequency * MIN_PERIOD) * (1.0 / PERIOD_STEP));
            let period = math::clamp(period, 0.0, (PERIODS - 1) as f32);
            let length = if straightness > STRAIGHTNESS_STEPS[0] { 1.0 } else { 0.0 };
            let length = if straightness > STRAIGHTNESS_STEPS[1] { longest } else { length };
            if wanted > 0.0 { (length * PERIODS as f32 + period) * NORMALS as f32 + normal } else { -1.0 }
        },
    )
}

/// Rows of real and imaginary taps. The sixteenth column is zero.
#[repr(align(64))]
struct Kernel([[[i16; LANES]; 2]; ROWS]);

impl Kernel {
    #[cold]
    fn new(choice: usize) -> Box<Self> {
        let (sin, cos) = math::sin_cos(((choice % NORMALS) as f32 + 0.5) * (PI / NORMALS as f32));
        let period = MIN_PERIOD * math::exp((choice / NORMALS % PERIODS) as f32 * PERIOD_STEP);
        let (width, length) = (WIDTH * period, LENGTHS[choice / NORMALS / PERIODS]);
        let mut kernel = Box::new(Self([[[0; LANES]; 2]; ROWS]));
        vectorized! {
            let mut rows: [[Lanes; 3]; ROWS] = [[[0.0; LANES]; 3]; ROWS];
            let (mut weight, mut bias) = (0.0, 0.0);
            for (row, [window, real, imaginary]) in rows.iter_mut().enumerate() {
                for column in 0..LANES {
                    let (x, y) = (column as i32 as f32 - RADIUS as f32, row as f32 - RADIUS as f32);
                    let (across, along) = (x * cos + y * sin, y * cos - x * sin);
                    window[column] = math::exp(-0.5 * ((across / width).powi(2) + (along / length).powi(2)));
                    (imaginary[column], real[column]) = math::sin_cos(-TAU * across / period);
                }
                window[ROWS] = 0.0;
                weight += sum(*window);
                bias += sum(lanes(|column| window[column] * real[column]));
            }
            // Without its mean the wave gives nothing for even grey.
            for ([window, real, imaginary], [cos, sin]) in rows.iter().zip(&mut kernel.0) {
                for column in 0..LANES {
                    let scale = window[column] * (TAP_ONE / weight);
                    cos[column] = math::round_to_int(scale * (real[column] - bias / weight)) as i16;
                    sin[column] = math::round_to_int(scale * imaginary[column]) as i16;
                }
            }
        };
        kernel
    }
}
