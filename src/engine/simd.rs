//! Chooses the processor's wide instructions at run time, because the notebook kernel ignores
//! compiler flags. NEON needs no choosing: every 64-bit Arm processor has it.

use std::sync::LazyLock;

use super::vector::{Usual, Vector};

/// Instructions that this processor has. Only detecting them makes a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Instructions {
    avx2: bool,
    avx512: bool,
}

impl Instructions {
    /// The widest there are. `TRANSFORMER_STEPS_NO_AVX512` is for measuring what a laptop would do.
    #[inline(always)]
    pub(super) fn widest() -> Self {
        static WIDEST: LazyLock<Instructions> = LazyLock::new(|| {
            let allowed =
                |with: &Instructions| !with.avx512 || std::env::var_os("TRANSFORMER_STEPS_NO_AVX512").is_none();
            Instructions::all().filter(allowed).last().expect("the usual instructions are always there")
        });
        *WIDEST
    }

    /// From the narrowest to the widest.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let (avx2, avx512) =
            (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"), is_x86_feature_detected!("avx512f"));
        #[cfg(not(target_arch = "x86_64"))]
        let (avx2, avx512) = (false, false);
        (0..=u8::from(avx2) + u8::from(avx2 && avx512)).map(|level| Self { avx2: level > 0, avx512: level > 1 })
    }

    /// Numbers in a register.
    pub(super) fn wide(self) -> usize {
        if self.avx2 { 8 << u8::from(self.avx512) } else { Usual::WIDE }
    }

    /// # Safety
    /// What the kernel asks for, besides the instructions.
    #[allow(unsafe_code)]
    pub(super) unsafe fn run(self, kernel: impl Kernel) {
        unsafe fn with<V: Vector>(kernel: impl Kernel) {
            unsafe {
                V::enter(
                    #[inline(always)]
                    || kernel.run::<V>(),
                )
            }
        }
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            use std::arch::x86_64::{__m256, __m512};
            return unsafe { if self.avx512 { with::<__m512>(kernel) } else { with::<__m256>(kernel) } };
        }
        unsafe { with::<Usual>(kernel) }
    }
}

/// Work that is written once for registers of any width.
#[allow(unsafe_code)]
pub(super) trait Kernel {
    /// # Safety
    /// The processor has `V`.
    unsafe fn run<V: Vector>(self);
}

/// Whether `a * b + c` is one instruction in the code that [`widest`] runs.
#[derive(Clone, Copy)]
pub(super) struct Fma<const FUSED: bool>;

impl<const FUSED: bool> Fma<FUSED> {
    #[inline(always)]
    pub(super) fn mul_add(self, a: f32, b: f32, c: f32) -> f32 {
        if FUSED { a.mul_add(b, c) } else { a * b + c }
    }
}

/// Compiles `$body` for each kind of x86-64, and runs the widest that this processor can.
macro_rules! widest {
    (|$fma:pat_param| $body:expr) => {
        $crate::engine::simd::choose::<false, _, _>(
            (),
            #[inline(always)]
            |(), $fma| $body,
            #[inline(always)]
            |(), $fma| $body,
        )
    };
    ($out:ident, |$fma:pat_param| $body:expr) => {
        $crate::engine::simd::widest!(AVX512 = true, $out, |$fma| $body)
    };
    (AVX512 = $avx512:literal, $out:ident, |$fma:pat_param| $body:expr) => {
        $crate::engine::simd::choose::<$avx512, _, _>(
            $out,
            #[inline(always)]
            |$out, $fma| $body,
            #[inline(always)]
            |$out, $fma| $body,
        )
    };
}
pub(super) use widest;

/// Sums keep eight lanes on every processor, so that they agree, and have no use for `AVX512`.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn choose<const AVX512: bool, A, R>(
    argument: A,
    wide: impl FnOnce(A, Fma<true>) -> R,
    plain: impl FnOnce(A, Fma<false>) -> R,
) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f")]
        fn with_avx512<A, R>(argument: A, wide: impl FnOnce(A, Fma<true>) -> R) -> R {
            wide(argument, Fma)
        }
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<A, R>(argument: A, wide: impl FnOnce(A, Fma<true>) -> R) -> R {
            wide(argument, Fma)
        }
        // SAFETY: both are safe code. Their one requirement is a processor with the instructions, which were detected.
        let instructions = Instructions::widest();
        if AVX512 && instructions.avx512 {
            return unsafe { with_avx512(argument, wide) };
        } else if instructions.avx2 {
            return unsafe { with_avx2(argument, wide) };
        }
    }
    if cfg!(target_arch = "aarch64") { wide(argument, Fma) } else { plain(argument, Fma) }
}
