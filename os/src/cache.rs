//! Moving lines between the CPUs' caches. A prefetch changes no memory, and any address will do.

/// The length of a cache line.
pub const LINE: usize = 64;

/// Starts to fetch the line at `address` for reading.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::asm!("prefetcht0 [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
    }
    let _ = address;
}

/// Starts to take the line at `address` from other CPUs, so that a later store need not wait.
#[inline(always)]
pub fn prefetch_to_write(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and the few CPUs that lack this one ignore it.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
    }
    let _ = address;
}

/// Asks the CPU not to run ahead to later loads while an earlier one is under way. It is only a
/// hint, and no fence.
#[inline(always)]
pub fn finish_loads() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has it, and it changes no memory.
    unsafe {
        std::arch::x86_64::_mm_lfence();
    }
}
