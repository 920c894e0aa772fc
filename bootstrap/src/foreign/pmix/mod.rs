//! PMIx, which Slurm and Open MPI's launcher speak through a library that we open at run time.

#[allow(dead_code, missing_docs, non_camel_case_types, non_upper_case_globals, clippy::all)]
#[rustfmt::skip]
mod sys;

use std::ffi::{CStr, CString, c_char, c_int};
use std::{io, mem, ptr};

use libloading::Library;

use self::sys::{pmix_info_t, pmix_proc_t, pmix_scope_t, pmix_value_t};
use super::Exchange;
use super::store::{Store, Stored};

/// Every release since 2.0 has this name.
const LIBRARY: &str = "libpmix.so.2";

/// Stands for all ranks of a job.
const WILDCARD: u32 = u32::MAX - 1;

type Process = *const pmix_proc_t;
type Infos = *const pmix_info_t;

struct Functions {
    init: unsafe extern "C" fn(*mut pmix_proc_t, Infos, usize) -> c_int,
    put: unsafe extern "C" fn(pmix_scope_t, *const c_char, *mut pmix_value_t) -> c_int,
    commit: unsafe extern "C" fn() -> c_int,
    fence: unsafe extern "C" fn(Process, usize, Infos, usize) -> c_int,
    get:
        unsafe extern "C" fn(Process, *const c_char, Infos, usize, *mut *mut pmix_value_t) -> c_int,
    abort: unsafe extern "C" fn(c_int, *const c_char, Process, usize) -> c_int,
    finalize: unsafe extern "C" fn(Infos, usize) -> c_int,
    describe: unsafe extern "C" fn(c_int) -> *const c_char,
}

struct Pmix {
    functions: Functions,
    me: pmix_proc_t,
    size: u32,
    appnum: u32,
}

enum Value {
    Number(u32),
    Text(String),
    Other,
}

pub(super) fn is_offered() -> bool {
    ["PMIX_NAMESPACE", "PMIX_RANK"].iter().all(|name| std::env::var_os(name).is_some())
}

pub(super) fn open() -> io::Result<Box<dyn Exchange>> {
    let functions = Functions::load().map_err(io::Error::other)?;
    let mut pmix =
        Pmix { functions, me: pmix_proc_t { nspace: [0; _], rank: 0 }, size: 0, appnum: 0 };
    // It starts a thread, on which the application's handlers must not run.
    // SAFETY: it fills in our name, and is given no directives.
    let start = || Ok(unsafe { (pmix.functions.init)(&raw mut pmix.me, ptr::null(), 0) });
    let status = os::thread::without_signals(start)?;
    pmix.check("PMIx_Init", status)?;
    let Value::Number(size) = pmix.value(WILDCARD, c_str(sys::PMIX_JOB_SIZE))? else {
        return Err(io::Error::other("the job's size is not a number"));
    };
    if let Ok(Value::Number(appnum)) = pmix.value(pmix.me.rank, c_str(sys::PMIX_APPNUM)) {
        pmix.appnum = appnum;
    }
    Ok(Stored::boxed(Pmix { size, ..pmix }))
}

fn c_str(bytes: &[u8]) -> &CStr {
    CStr::from_bytes_with_nul(bytes).expect("the header's strings end in NUL")
}

impl Functions {
    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: the library is never unloaded, and each function has the type that PMIx's
        // standard gives it.
        unsafe {
            let library = Box::leak(Box::new(Library::new(LIBRARY)?));
            Ok(Self {
                init: *library.get(b"PMIx_Init")?,
                put: *library.get(b"PMIx_Put")?,
                commit: *library.get(b"PMIx_Commit")?,
                fence: *library.get(b"PMIx_Fence")?,
                get: *library.get(b"PMIx_Get")?,
                abort: *library.get(b"PMIx_Abort")?,
                finalize: *library.get(b"PMIx_Finalize")?,
                describe: *library.get(b"PMIx_Error_string")?,
            })
        }
    }
}

impl Pmix {
    fn check(&self, call: &str, status: c_int) -> io::Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: it returns a static string for any status.
        let why = unsafe { CStr::from_ptr((self.functions.describe)(status)) };
        Err(io::Error::other(format!("{call} failed: {}", why.to_string_lossy())))
    }

    fn value(&self, rank: u32, key: &CStr) -> io::Result<Value> {
        let (process, mut found) = (pmix_proc_t { rank, ..self.me }, ptr::null_mut());
        // SAFETY: on success it gives a value from `malloc`, whose type says which member is set.
        unsafe {
            let get = self.functions.get;
            self.check("PMIx_Get", get(&process, key.as_ptr(), ptr::null(), 0, &mut found))?;
            let pmix_value_t { type_, data } = found.read();
            nix::libc::free(found.cast());
            Ok(match type_.into() {
                sys::PMIX_UINT32 => Value::Number(data.uint32),
                sys::PMIX_STRING if !data.string.is_null() => {
                    let text = CStr::from_ptr(data.string).to_string_lossy().into_owned();
                    nix::libc::free(data.string.cast());
                    Value::Text(text)
                }
                _ => Value::Other,
            })
        }
    }
}

impl Store for Pmix {
    fn identity(&self) -> (u32, u32, u32) {
        (self.me.rank, self.size, self.appnum)
    }

    fn put(&mut self, key: &str, value: &str) -> io::Result<()> {
        let (key, text) = (CString::new(key)?, CString::new(value)?);
        // SAFETY: zeros are an empty value. The library copies the key and the string.
        let status = unsafe {
            let mut value = pmix_value_t { type_: sys::PMIX_STRING as _, ..mem::zeroed() };
            value.data.string = text.as_ptr().cast_mut();
            (self.functions.put)(sys::PMIX_GLOBAL as _, key.as_ptr(), &mut value)
        };
        self.check("PMIx_Put", status)
    }

    fn fence(&mut self) -> io::Result<()> {
        // SAFETY: it takes no arguments.
        self.check("PMIx_Commit", unsafe { (self.functions.commit)() })?;
        // SAFETY: zeros are an empty directive.
        let mut collect: pmix_info_t = unsafe { mem::zeroed() };
        collect.key.iter_mut().zip(sys::PMIX_COLLECT_DATA).for_each(|(to, &byte)| *to = byte as _);
        (collect.value.type_, collect.value.data.flag) = (sys::PMIX_BOOL as _, true);
        let everyone = pmix_proc_t { rank: WILDCARD, ..self.me };
        // SAFETY: each array has the one element that it is said to.
        self.check("PMIx_Fence", unsafe { (self.functions.fence)(&everyone, 1, &collect, 1) })
    }

    fn get(&mut self, rank: u32, key: &str) -> io::Result<String> {
        match self.value(rank, &CString::new(key)?)? {
            Value::Text(text) => Ok(text),
            _ => Err(io::Error::other(format!("{key} is not text"))),
        }
    }

    fn finalize(&mut self) {
        // SAFETY: it is given no directives.
        unsafe { (self.functions.finalize)(ptr::null(), 0) };
    }

    fn abort(&mut self, why: &str) {
        let why = CString::new(why).unwrap_or_default();
        // SAFETY: no list of processes means all of the job's.
        unsafe { (self.functions.abort)(1, why.as_ptr(), ptr::null(), 0) };
    }
}
