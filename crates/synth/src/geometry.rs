//! Points, vectors and complex numbers, which are all one type here.

use std::ops::{Add, Mul, Sub};

use ridgetree_simd::math;

/// A point or vector, or the complex number `x + iy`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Xy {
    pub x: f32,
    pub y: f32,
}

#[inline(always)]
pub const fn xy(x: f32, y: f32) -> Xy {
    Xy { x, y }
}

impl Xy {
    /// The unit vector at this angle.
    #[inline(always)]
    pub fn towards(radians: f32) -> Self {
        let (sin, cos) = math::sin_cos(radians);
        xy(cos, sin)
    }

    #[inline(always)]
    pub fn angle(self) -> f32 {
        math::atan2(self.y, self.x)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn squared(self) -> f32 {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> f32 {
        self.squared().sqrt()
    }

    /// Scaled to length 1; zero stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * (1.0 / (self.squared() + f32::MIN_POSITIVE).sqrt())
    }

    /// Scaled to within 4% of this length, with no division or root: halving a float's bits halves its exponent.
    #[inline(always)]
    pub fn roughly(self, length: f32) -> Self {
        const INVERSE_ROOT: u32 = 0x5f37_59df;
        self * (length * f32::from_bits(INVERSE_ROOT.wrapping_sub(self.squared().to_bits() >> 1)))
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        xy(self.x, -self.y)
    }

    /// The conjugate if `sign` is -1, and unchanged if it is 1.
    #[inline(always)]
    pub fn mirrored(self, sign: f32) -> Self {
        xy(self.x, self.y * sign)
    }

    /// 1 if the two point the same way, else -1.
    #[inline(always)]
    pub fn agreement(self, other: Self) -> f32 {
        1f32.copysign(self.dot(other))
    }
}

impl Add for Xy {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        xy(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Xy {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        xy(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Xy {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        xy(self.x * factor, self.y * factor)
    }
}

/// The complex product: angles add and lengths multiply.
impl Mul for Xy {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        xy(self.x * other.x - self.y * other.y, self.x * other.y + self.y * other.x)
    }
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
#[inline(always)]
pub fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let t = math::clamp((value - from) * (1.0 / (to - from)), 0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// 1 at no offset, falling to a half at `reach`.
#[inline(always)]
pub fn nearness(offset: Xy, reach: f32) -> f32 {
    reach * reach / (reach * reach + offset.squared())
}

#[inline(always)]
pub fn blend(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
