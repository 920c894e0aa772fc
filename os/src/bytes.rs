//! Copying bytes, where `memcpy` can be beaten.

/// Copies like `memcpy`, without the call if it is one or two words.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline(always)]
pub unsafe fn copy(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: each copy lies within the caller's `len` bytes.
    unsafe {
        if (8..=16).contains(&len) {
            from.copy_to_nonoverlapping(to, 8);
            from.add(len - 8).copy_to_nonoverlapping(to.add(len - 8), 8);
        } else {
            copy_any(from, to, len);
        }
    }
}

/// Out of line, so that the choice costs a short message's path nothing.
///
/// # Safety
/// As for [`copy`].
#[inline(never)]
unsafe fn copy_any(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        match len {
            #[cfg(target_arch = "x86_64")]
            skewed::SHORTEST..skewed::LONGEST => skewed::copy(from, to, len),
            _ => from.copy_to_nonoverlapping(to, len),
        }
    }
}

/// Whether a [`copy`] of this length overwrites lines without fetching them. On Zen 5 that makes it twice
/// as fast into lines that another CPU has read, and taking them back beforehand spoils it.
#[inline]
pub fn skips_fetching(len: usize) -> bool {
    len > 2 << 10
        && cfg_select! {
            target_arch = "x86_64" => *AMD_FAMILY >= Some(0x1a),
            _ => false,
        }
}

#[cfg(target_arch = "x86_64")]
static AMD_FAMILY: std::sync::LazyLock<Option<u32>> = std::sync::LazyLock::new(|| {
    use std::arch::x86_64::__cpuid;
    let (vendor, version) = (__cpuid(0).ebx, __cpuid(1).eax);
    (vendor.to_le_bytes() == *b"Auth").then_some((version >> 8 & 0xf) + (version >> 20 & 0xff))
});

/// Whether [`stream`] is more than a plain copy.
#[inline]
pub fn can_stream() -> bool {
    // On Zen 5, stores of 16 bytes stream little more than half as fast.
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx"),
        _ => false,
    }
}

/// Copies past the caches, where the CPU can. Later stores are seen after these, as after any copy.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
pub unsafe fn stream(from: *const u8, to: *mut u8, len: usize) {
    let head = len.min(to.addr().wrapping_neg() % crate::cache::LINE);
    // SAFETY: the two parts are the caller's bytes, and the second starts a line or is empty.
    unsafe {
        from.copy_to_nonoverlapping(to, head);
        stream_from_line(from.add(head), to.add(head), len - head);
    }
}

/// # Safety
/// As for [`stream`], and `to` is the start of a cache line unless `len` is zero.
unsafe fn stream_from_line(from: *const u8, to: *mut u8, len: usize) {
    let whole = if can_stream() { len - len % crate::cache::LINE } else { 0 };
    #[cfg(target_arch = "x86_64")]
    if whole > 0 {
        // SAFETY: it copies the whole lines among the caller's bytes, to aligned addresses, and
        // there are some only if the CPU has AVX.
        unsafe {
            std::arch::asm!(
                "2:",
                "vmovdqu ymm0, [rsi + rcx]",
                "vmovdqu ymm1, [rsi + rcx + 32]",
                "vmovntdq [rdi + rcx], ymm0",
                "vmovntdq [rdi + rcx + 32], ymm1",
                "add rcx, 64",
                "cmp rcx, rdx",
                "jb 2b",
                "sfence",
                "vzeroupper",
                in("rsi") from,
                in("rdi") to,
                in("rcx") 0_usize,
                in("rdx") whole,
                clobber_abi("C"),
                options(nostack),
            );
        }
    }
    // SAFETY: this is the rest of the caller's bytes.
    unsafe { from.add(whole).copy_to_nonoverlapping(to.add(whole), len - whole) };
}

/// At these lengths glibc uses `rep movsb`, which on AMD's Zen 3 is eight times slower if the two
/// addresses differ modulo 32. A buffer from `malloc` and a frame in a ring usually do.
#[cfg(target_arch = "x86_64")]
mod skewed {
    use std::arch::asm;
    use std::sync::LazyLock;

    use crate::cache::LINE;

    pub const SHORTEST: usize = 2 << 10;
    pub const LONGEST: usize = 1 << 20;

    /// Zen 4 is of the same family.
    static IS_AFFECTED: LazyLock<bool> =
        LazyLock::new(|| *super::AMD_FAMILY == Some(0x19) && is_x86_feature_detected!("avx"));

    /// # Safety
    /// As for [`std::ptr::copy_nonoverlapping`], and `len` is at least [`SHORTEST`].
    #[inline(never)]
    pub unsafe fn copy(from: *const u8, to: *mut u8, len: usize) {
        // SAFETY: the caller's promise, and a CPU that is affected has AVX.
        unsafe {
            if (from.addr() ^ to.addr()).is_multiple_of(32) || !*IS_AFFECTED {
                from.copy_to_nonoverlapping(to, len);
            } else {
                copy_by_vectors(from, to, len);
            }
        }
    }

    /// Writes whole lines, between a first and a last piece that overlap them. It is in assembly
    /// because the bytes may be uninitialised, and so that it cannot be turned back into `memcpy`.
    ///
    /// # Safety
    /// As for [`copy`], and the CPU has AVX.
    pub unsafe fn copy_by_vectors(from: *const u8, to: *mut u8, len: usize) {
        let (first, last) = (to.addr().wrapping_neg() % LINE, len - LINE);
        // SAFETY: every line starts at or before `last`, and so lies within both buffers.
        unsafe {
            from.copy_to_nonoverlapping(to, LINE);
            asm!(
                "2:",
                "vmovdqu ymm0, [rsi + rcx]",
                "vmovdqu ymm1, [rsi + rcx + 32]",
                "vmovdqa [rdi + rcx], ymm0",
                "vmovdqa [rdi + rcx + 32], ymm1",
                "add rcx, 64",
                "cmp rcx, rdx",
                "jb 2b",
                "vzeroupper",
                in("rsi") from,
                in("rdi") to,
                in("rcx") first,
                in("rdx") last,
                clobber_abi("C"),
                options(nostack),
            );
            from.add(last).copy_to_nonoverlapping(to.add(last), LINE);
        }
    }
}

#[cfg(test)]
mod tests {
    fn check(copy: unsafe fn(*const u8, *mut u8, usize), lengths: impl Iterator<Item = usize>) {
        let source: Vec<u8> = (0..2400).map(|at| (at % 251 + 1) as u8).collect();
        for (len, shift) in lengths.flat_map(|len| (0..64).map(move |shift| (len, shift))) {
            let (mut found, mut wanted) = ([0; 2400], [0; 2400]);
            wanted[shift..][..len].copy_from_slice(&source[3..][..len]);
            // SAFETY: the line above has checked both ranges.
            unsafe { copy(source[3..].as_ptr(), found[shift..].as_mut_ptr(), len) };
            assert_eq!(found, wanted, "{len} bytes to offset {shift}");
        }
    }

    #[test]
    fn streaming_writes_its_bytes_and_no_others() {
        check(super::stream, 0..200);
    }

    #[test]
    fn a_copy_writes_its_bytes_and_no_others() {
        check(super::copy, (0..20).chain(2046..2180));
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx") {
            check(super::skewed::copy_by_vectors, 2048..2180);
        }
    }
}
