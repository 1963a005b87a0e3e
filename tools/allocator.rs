//! Lets one pass reuse the memory of the pass before.

/// glibc gives freed memory back to the system at once, and pays a page fault for every 4 KB when the next pass asks
/// again. This has it keep what was freed. Blocks of 32 MB and more still go back.
#[allow(unsafe_code)]
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
    {
        use std::ffi::c_int;
        // SAFETY: this is glibc's own signature. The function takes the allocator's lock, and accepts any numbers.
        unsafe extern "C" {
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        const TRIM_THRESHOLD: (c_int, c_int) = (-1, 1 << 30);
        // A thread's memory comes in heaps of 64 MB, and an empty one is kept only as padding.
        const TOP_PAD: (c_int, c_int) = (-2, 64 << 20);
        const MMAP_THRESHOLD: (c_int, c_int) = (-3, 32 << 20);
        for (parameter, value) in [TRIM_THRESHOLD, TOP_PAD, MMAP_THRESHOLD] {
            mallopt(parameter, value);
        }
    }
}
