//! Chooses the processor's wide instructions at run time, because the notebook kernel ignores
//! compiler flags. NEON needs no choosing: every 64-bit Arm processor has it.

/// Whether `a * b + c` is one instruction in the code that [`widest`] runs.
#[derive(Clone, Copy)]
pub(super) struct Fma<const FUSED: bool>;

impl<const FUSED: bool> Fma<FUSED> {
    #[inline(always)]
    pub(super) fn mul_add(self, a: f32, b: f32, c: f32) -> f32 {
        if FUSED { a.mul_add(b, c) } else { a * b + c }
    }
}

/// Compiles `$body` twice on x86-64, with and without AVX2, and runs the one this processor can.
macro_rules! widest {
    (|$fma:pat_param| $body:expr) => {
        $crate::engine::simd::choose(
            (),
            #[inline(always)]
            |(), $fma| $body,
            #[inline(always)]
            |(), $fma| $body,
        )
    };
    ($out:ident, |$fma:pat_param| $body:expr) => {
        $crate::engine::simd::choose(
            $out,
            #[inline(always)]
            |$out, $fma| $body,
            #[inline(always)]
            |$out, $fma| $body,
        )
    };
}
pub(super) use widest;

#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn choose<A, R>(
    argument: A,
    wide: impl FnOnce(A, Fma<true>) -> R,
    plain: impl FnOnce(A, Fma<false>) -> R,
) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<A, R>(argument: A, wide: impl FnOnce(A, Fma<true>) -> R) -> R {
            wide(argument, Fma)
        }
        // SAFETY: `with_avx2` is safe code. Its one requirement is a processor with AVX2 and FMA,
        // and both were detected just above.
        return unsafe { with_avx2(argument, wide) };
    }
    if cfg!(target_arch = "aarch64") { wide(argument, Fma) } else { plain(argument, Fma) }
}
