//! Branch-free approximations that vectorise inside a loop, where the standard library's would be calls.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI, TAU};

/// Adding 1.5 * 2^23 pushes the fraction out of a float and leaves the integer in its low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The nearest integer, for magnitudes under 2^22.
#[inline(always)]
pub fn round(x: f32) -> f32 {
    (x + ROUNDER) - ROUNDER
}

/// The nearest integer as an `i32`, for magnitudes under 2^22.
#[inline(always)]
pub fn round_to_int(x: f32) -> i32 {
    ((x + ROUNDER).to_bits() as i32).wrapping_sub(ROUNDER.to_bits() as i32)
}

/// The larger value, in one instruction: `f32::max` spends more on NaN.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The smaller value, in one instruction.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `x` held between `low` and `high`; NaN gives `low`.
#[inline(always)]
pub fn clamp(x: f32, low: f32, high: f32) -> f32 {
    min(max(x, low), high)
}

/// The same angle within [-pi, pi].
#[inline(always)]
pub fn wrap(radians: f32) -> f32 {
    radians - TAU * round(radians * (1.0 / TAU))
}

/// Sine and cosine, within 1e-4.
#[inline(always)]
pub fn sin_cos(radians: f32) -> (f32, f32) {
    let half = 0.5 * wrap(radians);
    let h2 = half * half;
    let sin = half * (1.0 + h2 * (-0.166_656_8 + h2 * (0.008_312_4 - h2 * 0.000_184_9)));
    let cos = 1.0 + h2 * (-0.499_935_6 + h2 * (0.041_507 - h2 * 0.001_275_7));
    (2.0 * sin * cos, (cos - sin) * (cos + sin))
}

/// The angle of (x, y) in [-pi, pi], within 2e-4.
#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let (ax, ay) = (x.abs(), y.abs());
    let t = min(ax, ay) / max(max(ax, ay), f32::MIN_POSITIVE);
    let t2 = t * t;
    let octant = t * (0.999_213_8 + t2 * (-0.321_175 + t2 * (0.146_264_5 - t2 * 0.038_986_5)));
    let quadrant = if ay > ax { FRAC_PI_2 - octant } else { octant };
    (if x < 0.0 { PI - quadrant } else { quadrant }).copysign(y)
}

/// e^x, within 1e-4 of its value. It levels off below e^-30, so that products of results never turn subnormal and slow.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let twos = clamp(x, -30.0, 80.0) * LOG2_E;
    let f = (twos - round(twos)) * LN_2;
    let power = f32::from_bits((round_to_int(twos).wrapping_add(127) as u32) << 23);
    power * (1.0 + f * (1.0 + f * (0.5 + f * (0.167_5 + f * 0.041_8))))
}

/// The natural logarithm of a positive number, within 1e-4.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // Split off a power of two so that the rest lies between sqrt(1/2) and sqrt(2).
    let twos = (x.to_bits() as i32).wrapping_sub(0x3f35_04f3) >> 23;
    let rest = f32::from_bits((x.to_bits() as i32).wrapping_sub(twos << 23) as u32);
    let s = (rest - 1.0) / (rest + 1.0);
    twos as f32 * LN_2 + s * (2.0 + 0.676_6 * s * s)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_keep_their_stated_error() {
        for step in -2000..2000 {
            let x = step as f32 * 0.01;
            let (sin, cos) = sin_cos(x);
            assert!((sin - x.sin()).abs() < 1e-4 && (cos - x.cos()).abs() < 1e-4, "sin_cos({x})");
            assert!(wrap(atan2(3.0 * x.sin(), 3.0 * x.cos()) - x).abs() < 2e-4, "atan2 at {x}");
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-4, "exp({x})");
            assert!((ln(x.exp()) - x).abs() < 1e-4, "ln at {x}");
            assert_eq!(round_to_int(x), x.round_ties_even() as i32);
        }
        assert_eq!(atan2(0.0, 0.0), 0.0);
    }
}
