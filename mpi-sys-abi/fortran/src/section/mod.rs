//! Buffers that `mpi_f08` passes as descriptors, which may be array sections with gaps.
//!
//! A section stands for its elements laid end to end. Where a call has one count and datatype for
//! it, a derived datatype says where they really are. Any other call works on a copy.

mod layout;
pub mod staging;
mod typed;

use std::ffi::{CStr, c_char, c_int};

use crate::generated::{DATATYPE_NULL, ERR_BUFFER, SUCCESS};
use crate::handle::Object;
use crate::{Address, lend, read, report};
use layout::Layout;
use staging::Staged;
use typed::Derived;

/// A buffer argument.
pub struct Buffer {
    start: Address,
    /// Where its elements are, while they have gaps that C does not know about.
    layout: Option<Layout>,
    derived: Option<Derived>,
    staged: Option<Staged>,
    /// The count that goes with the derived datatype, in either width.
    one: (c_int, i64),
}

impl Buffer {
    #[inline]
    pub unsafe fn new(descriptor: Address) -> Self {
        // SAFETY: the crate's contract.
        let (start, layout) = unsafe { (read(descriptor), Layout::with_gaps(descriptor)) };
        Self { start, layout, derived: None, staged: None, one: (1, 1) }
    }

    /// The count and datatype to give C: the caller's, or ones that skip the section's gaps.
    #[inline]
    pub unsafe fn describe<Count: Into<i64>>(
        &mut self,
        count: Address,
        datatype: Address,
    ) -> (Address, Address) {
        let Some(layout) = &self.layout else { return (count, datatype) };
        // SAFETY: the crate's contract.
        let (items, item) = unsafe { (read::<Count>(count).into(), read(datatype)) };
        if items <= 0 || item == DATATYPE_NULL {
            // C will not touch the buffer.
            self.layout = None;
            return (count, datatype);
        }
        let Some(derived) = Derived::new(layout, items, item) else { return (count, datatype) };
        self.layout = None;
        let wide = size_of::<Count>() == size_of::<i64>();
        let one = if wide { lend(&mut self.one.1) } else { lend(&mut self.one.0) };
        (one, lend(&mut self.derived.insert(derived).0))
    }

    /// Whether only a copy will do.
    #[inline]
    pub fn needs_copy(&self) -> bool {
        self.layout.is_some()
    }

    /// What to give C. If `written`, a copy is stored back into the section.
    #[inline]
    pub unsafe fn address(&mut self, written: bool) -> Address {
        let Some(layout) = self.layout.take() else { return self.start };
        // SAFETY: the crate's contract.
        self.staged.insert(unsafe { Staged::new(self.start, layout, written) }).address()
    }

    /// Ends a call that returned `code`. If it made a request, a copy lasts as long as that.
    #[inline]
    pub unsafe fn finish(&mut self, code: c_int, request: Address) {
        let Some(mut staged) = self.staged.take() else { return };
        // SAFETY: the crate's contract.
        unsafe {
            if request.is_null() {
                staged.store();
            } else if code == SUCCESS {
                staging::keep(read(request), staged);
            }
        }
    }
}

unsafe extern "C-unwind" {
    fn PMPI_Add_error_code(class: c_int, code: &mut c_int) -> c_int;
    fn PMPI_Add_error_string(code: c_int, text: *const c_char) -> c_int;
}

/// Fails a call that needs a copy of a section, but could not tell when to store or free it.
#[cold]
pub unsafe fn refuse<T: Object>(
    raise: unsafe extern "C-unwind" fn(T::C, c_int) -> c_int,
    object: Address,
    ierror: Address,
) -> c_int {
    const TEXT: &CStr =
        c"this call cannot take an array section with gaps, or not with this count \
        and datatype: pass a contiguous array";
    static CODE: std::sync::OnceLock<c_int> = std::sync::OnceLock::new();
    // SAFETY: the crate's contract.
    unsafe {
        let code = *CODE.get_or_init(|| {
            let mut code = ERR_BUFFER;
            if PMPI_Add_error_code(ERR_BUFFER, &mut code) == SUCCESS {
                PMPI_Add_error_string(code, TEXT.as_ptr());
            }
            code
        });
        raise(T::to_c(read(object)), code);
        report(ierror, code);
        code
    }
}
