//! Vector code that is written once and dispatched at run time (AVX-512, AVX2, SSE, NEON).
//!
//! A kernel is either a plain loop inside [`vectorized!`], which the compiler vectorises for each instruction set,
//! or explicit `fearless_simd` vectors inside [`with_simd!`]. Whatever a kernel calls must be `#[inline(always)]`,
//! or it is compiled for the baseline alone.
//!
//! Kernels use no fused multiply-add and sum in a fixed order, so every instruction set gives the same bits.

pub mod math;

use std::sync::LazyLock;

pub use fearless_simd;
use fearless_simd::Level;

/// How many floats a kernel handles at a time: one AVX-512 register, two of AVX2, four of NEON.
pub const LANES: usize = 16;

/// One step's worth of floats.
pub type Lanes = [f32; LANES];

/// The best instruction set of this processor, or a lower one that `RIDGETREE_SIMD` (`avx2`, `baseline`) names.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("RIDGETREE_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => Level::new().as_avx2().map_or(Level::baseline(), Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}

/// Runs an expression with the `fearless_simd` token of the processor's instruction set.
#[macro_export]
macro_rules! with_simd {
    ($simd:pat => $body:expr) => {
        $crate::fearless_simd::dispatch!($crate::level(), $simd => $body)
    };
}

/// Runs plain loops compiled for the processor's instruction set.
#[macro_export]
macro_rules! vectorized {
    ($($body:tt)*) => {
        $crate::with_simd!(_ => { $($body)* })
    };
}

/// Builds a vector lane by lane. Unlike `array::from_fn`, it is always inlined into the dispatched kernel.
#[inline(always)]
pub fn lanes(mut lane: impl FnMut(usize) -> f32) -> Lanes {
    let mut out = [0.0; LANES];
    for (index, value) in out.iter_mut().enumerate() {
        *value = lane(index);
    }
    out
}

/// Adds up the lanes, in the same order on every instruction set.
#[inline(always)]
pub fn sum(mut values: Lanes) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            values[lane] += values[lane + half];
        }
    }
    values[0]
}

/// The smallest multiple of [`LANES`] that holds `count` values.
#[inline(always)]
pub const fn padded(count: usize) -> usize {
    count.next_multiple_of(LANES)
}

/// The bytes that memory delivers at a time.
pub const CACHE_LINE: usize = 64;

/// Starts to load the cache line that holds `bytes[at]`, if there is one, without waiting for it.
#[inline(always)]
#[allow(unsafe_code, reason = "the standard library has no safe prefetch")]
pub fn prefetch(bytes: &[u8], at: usize) {
    let address = bytes.as_ptr().wrapping_add(at);
    // SAFETY: a prefetch reads nothing that the program can see, and never faults, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}
