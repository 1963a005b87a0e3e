//! One register of numbers, on each kind of processor: the few instructions that the tiled product needs.
#![allow(unsafe_code)]

/// # Safety
/// Every method needs a processor that has the register.
pub(super) trait Vector: Copy {
    /// Numbers in the register.
    const WIDE: usize;
    /// Registers in one column of a tile. Six such columns, and their operands, fill the processor.
    const TALL: usize;

    /// Runs `work` in a function of its own, which is compiled for this register. `work` must be inlined.
    unsafe fn enter(work: impl FnOnce());
    unsafe fn splat(number: f32) -> Self;
    unsafe fn add(self, other: Self) -> Self;
    /// `self × b + c`
    unsafe fn mul_add(self, b: Self, c: Self) -> Self;
    /// The numbers of both in turn, like two halves of a pack of cards after a perfect shuffle.
    unsafe fn interleave(self, other: Self) -> [Self; 2];
    /// This and the next four take each number as its 32 bits.
    unsafe fn and(self, mask: u32) -> Self;
    unsafe fn xor(self, other: Self) -> Self;
    unsafe fn add_bits(self, other: Self) -> Self;
    unsafe fn left(self, places: u32) -> Self;
    unsafe fn right(self, places: u32) -> Self;

    /// The upper and the lower 16 bits of each number, each as the upper bits of a number of its own.
    #[inline(always)]
    unsafe fn halves(self) -> [Self; 2] {
        unsafe { [self.and(0xffff_0000), self.left(16)] }
    }
}

macro_rules! vector {
    (on $bits:ty, $both:path, $a:expr, $b:expr) => {
        std::mem::transmute::<$bits, Self>($both(
            std::mem::transmute::<Self, $bits>($a),
            std::mem::transmute::<Self, $bits>($b),
        ))
    };
    ($(#[$needs:meta])? $register:ty, $tall:literal, |$a:ident, $b:ident, $c:ident|
        $splat:path, $add:path, $mul_add:expr, $interleave:expr,
        $bits:ty: $and:path, $xor:path, $add_bits:path, $left:expr, $right:expr $(,)?) => {
        #[allow(unused_unsafe, unnecessary_transmutes, clippy::useless_transmute)]
        impl Vector for $register {
            const WIDE: usize = size_of::<Self>() / size_of::<f32>();
            const TALL: usize = $tall;

            #[inline(never)]
            $(#[$needs])?
            unsafe fn enter(work: impl FnOnce()) {
                work()
            }
            #[inline(always)]
            unsafe fn splat(number: f32) -> Self {
                unsafe { $splat(number) }
            }
            #[inline(always)]
            unsafe fn add(self, other: Self) -> Self {
                unsafe { $add(self, other) }
            }
            #[inline(always)]
            unsafe fn mul_add(self, $b: Self, $c: Self) -> Self {
                let $a = self;
                unsafe { $mul_add }
            }
            #[inline(always)]
            unsafe fn interleave(self, $b: Self) -> [Self; 2] {
                let $a = self;
                unsafe { $interleave }
            }
            #[inline(always)]
            unsafe fn and(self, mask: u32) -> Self {
                unsafe { vector!(on $bits, $and, self, Self::splat(f32::from_bits(mask))) }
            }
            #[inline(always)]
            unsafe fn xor(self, other: Self) -> Self {
                unsafe { vector!(on $bits, $xor, self, other) }
            }
            #[inline(always)]
            unsafe fn add_bits(self, other: Self) -> Self {
                unsafe { vector!(on $bits, $add_bits, self, other) }
            }
            #[inline(always)]
            unsafe fn left(self, $b: u32) -> Self {
                unsafe {
                    let $a = std::mem::transmute::<Self, $bits>(self);
                    std::mem::transmute::<$bits, Self>($left)
                }
            }
            #[inline(always)]
            unsafe fn right(self, $b: u32) -> Self {
                unsafe {
                    let $a = std::mem::transmute::<Self, $bits>(self);
                    std::mem::transmute::<$bits, Self>($right)
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod of_this_processor {
    use std::arch::x86_64::*;

    use super::Vector;

    /// SSE2, which every x86-64 has.
    pub(in crate::engine) type Usual = __m128;

    vector! { #[target_feature(enable = "avx512f")] __m512, 4, |a, b, c|
        _mm512_set1_ps, _mm512_add_ps, _mm512_fmadd_ps(a, b, c),
        [
            _mm512_permutex2var_ps(a, _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23), b),
            _mm512_permutex2var_ps(a, _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31), b),
        ],
        __m512i: _mm512_and_si512, _mm512_xor_si512, _mm512_add_epi32,
        _mm512_sllv_epi32(a, _mm512_set1_epi32(b as i32)), _mm512_srlv_epi32(a, _mm512_set1_epi32(b as i32)),
    }
    vector! { #[target_feature(enable = "avx2,fma")] __m256, 2, |a, b, c|
        _mm256_set1_ps, _mm256_add_ps, _mm256_fmadd_ps(a, b, c),
        {
            let (low, high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            [_mm256_permute2f128_ps::<0x20>(low, high), _mm256_permute2f128_ps::<0x31>(low, high)]
        },
        __m256i: _mm256_and_si256, _mm256_xor_si256, _mm256_add_epi32,
        _mm256_sllv_epi32(a, _mm256_set1_epi32(b as i32)), _mm256_srlv_epi32(a, _mm256_set1_epi32(b as i32)),
    }
    vector! { __m128, 2, |a, b, c| _mm_set1_ps, _mm_add_ps, _mm_add_ps(_mm_mul_ps(a, b), c),
        [_mm_unpacklo_ps(a, b), _mm_unpackhi_ps(a, b)],
        __m128i: _mm_and_si128, _mm_xor_si128, _mm_add_epi32,
        _mm_sll_epi32(a, _mm_cvtsi32_si128(b as i32)), _mm_srl_epi32(a, _mm_cvtsi32_si128(b as i32)),
    }
}

#[cfg(target_arch = "aarch64")]
mod of_this_processor {
    use std::arch::aarch64::*;

    use super::Vector;

    /// NEON, which every 64-bit Arm has.
    pub(in crate::engine) type Usual = float32x4_t;

    vector! { float32x4_t, 4, |a, b, c| vdupq_n_f32, vaddq_f32, vfmaq_f32(c, a, b),
        [vzip1q_f32(a, b), vzip2q_f32(a, b)],
        uint32x4_t: vandq_u32, veorq_u32, vaddq_u32, vshlq_u32(a, vdupq_n_s32(b as i32)), vshlq_u32(a, vdupq_n_s32(-(b as i32))),
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod of_this_processor {
    use std::arch::wasm32::*;

    use super::Vector;

    pub(in crate::engine) type Usual = v128;

    vector! { v128, 2, |a, b, c| f32x4_splat, f32x4_add, f32x4_add(f32x4_mul(a, b), c),
        [u32x4_shuffle::<0, 4, 1, 5>(a, b), u32x4_shuffle::<2, 6, 3, 7>(a, b)],
        v128: v128_and, v128_xor, u32x4_add, u32x4_shl(a, b), u32x4_shr(a, b),
    }
}

#[cfg(not(any(
    target_arch = "x86_64",
    target_arch = "aarch64",
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
mod of_this_processor {
    use super::Vector;

    pub(in crate::engine) type Usual = f32;

    vector! { f32, 2, |a, b, c| std::convert::identity, std::ops::Add::add, a * b + c,
        [a, b],
        u32: std::ops::BitAnd::bitand, std::ops::BitXor::bitxor, u32::wrapping_add, a << b, a >> b,
    }
}

/// The register that needs no detecting.
pub(super) use of_this_processor::Usual;
