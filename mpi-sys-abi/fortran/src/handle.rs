//! Handles, which are integers in Fortran.

use std::ffi::c_int;
use std::marker::PhantomData;

use crate::generated::{Comm, Handle, SUCCESS};
use crate::{Address, lend, read};

/// A type of handle.
pub trait Object {
    /// C's form of it.
    type C: Copy + PartialEq;
    /// Whether that is Fortran's too.
    const SAME: bool;
    /// No handle: it shows that C did not set an output.
    const UNSET: Self::C;

    fn to_c(handle: c_int) -> Self::C;
    fn to_fortran(handle: Self::C) -> c_int;
}

/// Declares a type of handle that is the same in C, or that these C functions convert.
macro_rules! object {
    ($name:ident) => {
        $crate::handle::object!($name, c_int, true, std::convert::identity, std::convert::identity);
    };
    ($name:ident, $to_c:ident, $to_fortran:ident) => {
        unsafe extern "C" {
            safe fn $to_c(handle: c_int) -> usize;
            safe fn $to_fortran(handle: usize) -> c_int;
        }
        $crate::handle::object!($name, usize, false, $to_c, $to_fortran);
    };
    ($name:ident, $c:ty, $same:literal, $to_c:path, $to_fortran:path) => {
        pub struct $name;

        impl Object for $name {
            type C = $c;
            const SAME: bool = $same;
            const UNSET: $c = !0;

            #[inline(always)]
            fn to_c(handle: c_int) -> $c {
                $to_c(handle)
            }

            #[inline(always)]
            fn to_fortran(handle: $c) -> c_int {
                $to_fortran(handle)
            }
        }
    };
}
pub(crate) use object;

/// As many handles as most calls have, which need no allocation.
const FEW: usize = 8;

/// One handle or an array of them, which C reads or sets in place.
pub struct Handles<T: Object> {
    fortran: *mut c_int,
    len: usize,
    few: [T::C; FEW],
    many: Vec<T::C>,
    object: PhantomData<T>,
}

impl<T: Object> Handles<T> {
    /// Room for C to set. The length is asked for only if the handles need converting.
    #[inline(always)]
    pub fn output(fortran: Address, len: impl FnOnce() -> usize) -> Self {
        let len = if T::SAME { 0 } else { len() };
        let many = if len > FEW { vec![T::UNSET; len] } else { Vec::new() };
        Self { fortran: fortran.cast(), len, few: [T::UNSET; FEW], many, object: PhantomData }
    }

    /// The caller's handles.
    #[inline(always)]
    pub unsafe fn input(fortran: Address, len: impl FnOnce() -> usize) -> Self {
        let mut handles = Self::output(fortran, len);
        for (index, handle) in handles.converted().iter_mut().enumerate() {
            // SAFETY: the crate's contract.
            *handle = T::to_c(unsafe { fortran.cast::<c_int>().add(index).read() });
        }
        handles
    }

    /// What to give C.
    #[inline(always)]
    pub fn address(&mut self) -> Address {
        if T::SAME { self.fortran.cast() } else { self.converted().as_mut_ptr().cast() }
    }

    /// Gives the caller what C has set.
    #[inline(always)]
    pub unsafe fn store(&mut self) {
        let fortran = self.fortran;
        for (index, &handle) in self.converted().iter().enumerate() {
            if handle != T::UNSET {
                // SAFETY: the crate's contract.
                unsafe { fortran.add(index).write(T::to_fortran(handle)) };
            }
        }
    }

    #[inline(always)]
    fn converted(&mut self) -> &mut [T::C] {
        self.few.get_mut(..self.len).unwrap_or(&mut self.many)
    }
}

unsafe extern "C-unwind" {
    fn PMPI_Comm_rank(comm: Handle, rank: Address) -> c_int;
    fn PMPI_Comm_size(comm: Handle, size: Address) -> c_int;
    fn PMPI_Comm_test_inter(comm: Handle, flag: Address) -> c_int;
    fn PMPI_Comm_remote_size(comm: Handle, size: Address) -> c_int;
    fn PMPI_Topo_test(comm: Handle, status: Address) -> c_int;
    fn PMPI_Cartdim_get(comm: Handle, ndims: Address) -> c_int;
    fn PMPI_Graph_neighbors_count(comm: Handle, rank: c_int, count: Address) -> c_int;
    fn PMPI_Dist_graph_neighbors_count(
        comm: Handle,
        indegree: Address,
        outdegree: Address,
        weighted: Address,
    ) -> c_int;
}

/// What a query answers, or 0 if it fails. The call that needs the answer then fails too.
unsafe fn ask(
    query: unsafe extern "C-unwind" fn(Handle, Address) -> c_int,
    comm: Address,
) -> c_int {
    let mut answer = 0;
    // SAFETY: the crate's contract, and each query sets one integer.
    let code = unsafe { query(Comm::to_c(read(comm)), lend(&mut answer)) };
    if code == SUCCESS { answer } else { 0 }
}

/// Whether this process is the root, where alone some arguments may be read.
pub unsafe fn is_root(root: Address, comm: Address) -> bool {
    // SAFETY: the crate's contract.
    unsafe { ask(PMPI_Comm_rank, comm) == read(root) }
}

/// The length of an array with an entry for each peer.
pub unsafe fn peers(comm: Address) -> usize {
    // SAFETY: the crate's contract.
    unsafe {
        let inter = ask(PMPI_Comm_test_inter, comm) != 0;
        ask(if inter { PMPI_Comm_remote_size } else { PMPI_Comm_size }, comm) as usize
    }
}

/// The length of an array with an entry for each source, or else for each destination.
pub unsafe fn neighbours(comm: Address, sources: bool) -> usize {
    use crate::generated::{CART, DIST_GRAPH, GRAPH};
    let (mut wanted, mut other, mut weighted) = (0, 0, 0);
    // SAFETY: the crate's contract.
    unsafe {
        let c = Comm::to_c(read(comm));
        let (count, spare) = (lend(&mut wanted), lend(&mut other));
        let (indegree, outdegree) = if sources { (count, spare) } else { (spare, count) };
        match ask(PMPI_Topo_test, comm) {
            CART => wanted = 2 * ask(PMPI_Cartdim_get, comm),
            GRAPH => _ = PMPI_Graph_neighbors_count(c, ask(PMPI_Comm_rank, comm), count),
            DIST_GRAPH => {
                PMPI_Dist_graph_neighbors_count(c, indegree, outdegree, lend(&mut weighted));
            }
            _ => {}
        }
    }
    wanted as usize
}
