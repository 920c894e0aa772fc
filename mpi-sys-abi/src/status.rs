//! How each ABI lays out `MPI_Status`.

use std::ffi::c_int;

/// The fields of a status. Source, tag and error hold the ABI's own numbers.
pub trait Layout: Copy + Default + 'static {
    /// `MPI_SOURCE`.
    fn source(&mut self) -> &mut c_int;
    /// `MPI_TAG`.
    fn tag(&mut self) -> &mut c_int;
    /// `MPI_ERROR`.
    fn error(&mut self) -> &mut c_int;
    /// The number of bytes, and whether the operation was cancelled.
    fn hidden(&self) -> (usize, bool);
    /// Sets what [`Layout::hidden`] returns.
    fn set_hidden(&mut self, bytes: usize, cancelled: bool);
}

/// The status of MPICH and Intel MPI.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct MpichStatus {
    hidden: Hidden,
    source: c_int,
    tag: c_int,
    error: c_int,
}

/// The status of the standard ABI.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct StandardStatus {
    source: c_int,
    tag: c_int,
    error: c_int,
    hidden: Hidden,
    unused: [c_int; 3],
}

/// The status of Open MPI.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct OpenmpiStatus {
    source: c_int,
    tag: c_int,
    error: c_int,
    hidden: WideHidden,
}

/// Open MPI's `_cancelled` and `_ucount`. In a Fortran array the count is not aligned.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct WideHidden {
    cancelled: c_int,
    bytes: usize,
}

impl WideHidden {
    #[inline]
    fn get(self) -> (usize, bool) {
        (self.bytes, self.cancelled != 0)
    }

    #[inline]
    fn set(&mut self, bytes: usize, cancelled: bool) {
        *self = Self { cancelled: cancelled.into(), bytes };
    }
}

/// 63 bits of byte count and a flag, in words that need only an `int`'s alignment.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Hidden {
    low: u32,
    high_and_cancelled: u32,
}

impl Hidden {
    #[inline]
    fn get(self) -> (usize, bool) {
        let Hidden { low, high_and_cancelled: high } = self;
        ((high as usize >> 1) << 32 | low as usize, high & 1 == 1)
    }

    #[inline]
    fn set(&mut self, bytes: usize, cancelled: bool) {
        let high_and_cancelled = ((bytes >> 32) as u32) << 1 | u32::from(cancelled);
        *self = Self { low: bytes as u32, high_and_cancelled };
    }
}

macro_rules! layout {
    ($($status:ty),*) => {$(
        impl Layout for $status {
            #[inline]
            fn source(&mut self) -> &mut c_int {
                &mut self.source
            }

            #[inline]
            fn tag(&mut self) -> &mut c_int {
                &mut self.tag
            }

            #[inline]
            fn error(&mut self) -> &mut c_int {
                &mut self.error
            }

            #[inline]
            fn hidden(&self) -> (usize, bool) {
                self.hidden.get()
            }

            #[inline]
            fn set_hidden(&mut self, bytes: usize, cancelled: bool) {
                self.hidden.set(bytes, cancelled);
            }
        }
    )*};
}

layout!(MpichStatus, OpenmpiStatus, StandardStatus);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_and_the_flag_do_not_disturb_each_other() {
        let mut status = MpichStatus::default();
        for bytes in [0, 1, u32::MAX as usize, 1 << 32, isize::MAX as usize] {
            for cancelled in [false, true] {
                status.set_hidden(bytes, cancelled);
                assert_eq!(status.hidden(), (bytes, cancelled));
            }
        }
    }
}
