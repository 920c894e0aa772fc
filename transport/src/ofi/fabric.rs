//! One reliable-datagram endpoint of libfabric, which is opened at run time.
//!
//! Most of libfabric's calls are inline functions that go through an object's table, so they are
//! spelt out here. The owner of a [`Fabric`] and its [`Region`]s makes one call at a time.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::os::fd::RawFd;
use std::{io, mem, ptr};

use libloading::Library;

use super::sys::{self, fi_info, fid, fid_av, fid_cq, fid_domain, fid_ep, fid_fabric, fid_mr};

const LIBRARY: &str = "libfabric.so.1";
/// 1.9, which has all that is used here.
const VERSION: u32 = 1 << 16 | 9;
const ANY_SENDER: u64 = u64::MAX;
/// How many operations one peer may have with the provider.
const DEPTH: usize = 16;
/// rxd lets a new operation overtake one that waits for room in its window of packets. The window
/// can then fill with packets that follow some not yet sent, and nothing moves again.
const RXD_DEPTH: usize = 1;

/// Calls a function of an object's table.
macro_rules! call {
    ($object:expr, $table:ident.$function:ident($($argument:expr),*)) => {
        (*(*$object).$table).$function.expect("a provider fills its tables")($object.cast(), $($argument),*)
    };
}

#[derive(Clone, Copy)]
struct Functions {
    getinfo: unsafe extern "C" fn(
        u32,
        *const c_char,
        *const c_char,
        u64,
        *const fi_info,
        *mut *mut fi_info,
    ) -> c_int,
    dupinfo: unsafe extern "C" fn(*const fi_info) -> *mut fi_info,
    freeinfo: unsafe extern "C" fn(*mut fi_info),
    fabric:
        unsafe extern "C" fn(*mut sys::fi_fabric_attr, *mut *mut fid_fabric, *mut c_void) -> c_int,
    strerror: unsafe extern "C" fn(c_int) -> *const c_char,
}

impl Functions {
    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: the library is never unloaded, and each function has the type of its manual page.
        unsafe {
            // Some providers' libraries install handlers for SIGSEGV and SIGINT as they load.
            let library = os::thread::keeping_signal_handlers(|| Library::new(LIBRARY))?;
            let library = Box::leak(Box::new(library));
            Ok(Self {
                getinfo: *library.get(b"fi_getinfo")?,
                dupinfo: *library.get(b"fi_dupinfo")?,
                freeinfo: *library.get(b"fi_freeinfo")?,
                fabric: *library.get(b"fi_fabric")?,
                strerror: *library.get(b"fi_strerror")?,
            })
        }
    }

    fn check(&self, call: &str, code: impl TryInto<c_int>) -> io::Result<()> {
        let Ok(code @ ..0) = code.try_into() else { return Ok(()) };
        // SAFETY: it returns a static string for any number.
        let why = unsafe { CStr::from_ptr((self.strerror)(-code)) }.to_string_lossy();
        let is_passing = -code == sys::FI_EAGAIN as c_int;
        let kind = if is_passing { io::ErrorKind::WouldBlock } else { io::ErrorKind::Other };
        Err(io::Error::new(kind, format!("{call}: {why}")))
    }

    /// What libfabric ranks first among the providers that can do what is needed. For a job on
    /// `one_host`, that provider's loopback domain if it has one.
    fn choose(&self, one_host: bool) -> io::Result<*mut fi_info> {
        // SAFETY: `fi_dupinfo` gives a zeroed description with all its parts, and `fi_getinfo` a
        // list of whole ones. Nothing of either is used after it is freed.
        unsafe {
            let hints = (self.dupinfo)(ptr::null()).as_mut().ok_or(io::ErrorKind::OutOfMemory)?;
            let (messages, reads) =
                (sys::FI_SEND | sys::FI_RECV, sys::FI_READ | sys::FI_REMOTE_READ);
            hints.caps = (sys::FI_MSG | messages | sys::FI_RMA | reads).into();
            hints.mode = sys::FI_CONTEXT | sys::FI_CONTEXT2;
            (*hints.ep_attr).type_ = sys::FI_EP_RDM;
            // So a process that has seen its sends complete may exit.
            (*hints.tx_attr).op_flags = sys::FI_TRANSMIT_COMPLETE.into();
            let domain = &mut *hints.domain_attr;
            (domain.threading, domain.resource_mgmt) = (sys::FI_THREAD_DOMAIN, sys::FI_RM_ENABLED);
            let addressing = sys::FI_MR_VIRT_ADDR | sys::FI_MR_ALLOCATED | sys::FI_MR_PROV_KEY;
            domain.mr_mode = (addressing | sys::FI_MR_LOCAL | sys::FI_MR_ENDPOINT).cast_signed();
            let mut first = ptr::null_mut();
            let found = (self.getinfo)(VERSION, ptr::null(), ptr::null(), 0, hints, &mut first);
            (self.freeinfo)(hints);
            self.check("no provider has reliable datagrams and RMA (see FI_PROVIDER)", found)?;
            let provider = |info: &fi_info| CStr::from_ptr((*info.fabric_attr).prov_name);
            let is_loopback = |info: &&fi_info| {
                provider(info) == provider(&*first)
                    && CStr::from_ptr((*info.domain_attr).name) == c"lo"
            };
            let mut all = std::iter::successors(first.as_ref(), |info| info.next.as_ref());
            let chosen =
                (self.dupinfo)(all.find(is_loopback).filter(|_| one_host).unwrap_or(&*first));
            (self.freeinfo)(first);
            if chosen.is_null() { Err(io::ErrorKind::OutOfMemory.into()) } else { Ok(chosen) }
        }
    }
}

/// What stands for an operation until it completes. The provider may use it meanwhile.
pub(super) type Context = sys::fi_context2;

/// An operation that has ended: its context, and the bytes received or what went wrong.
pub(super) type Completion = (*mut Context, io::Result<usize>);

pub(super) struct Fabric {
    functions: Functions,
    fabric: *mut fid_fabric,
    domain: *mut fid_domain,
    addresses: *mut fid_av,
    queue: *mut fid_cq,
    endpoint: *mut fid_ep,
    registration: u32,
    key_mask: u64,
    /// The most bytes in one operation.
    pub(super) longest: usize,
    /// The most operations with one peer at a time.
    pub(super) depth: usize,
    /// What becomes readable when there may be completions, if the provider has such a thing.
    wait: Option<RawFd>,
}

// SAFETY: `FI_THREAD_DOMAIN` lets any thread call, as long as they take turns.
unsafe impl Send for Fabric {}

impl Fabric {
    pub(super) fn open(ranks: u32, one_host: bool) -> io::Result<Self> {
        let functions = Functions::load().map_err(io::Error::other)?;
        let info = functions.choose(one_host)?;
        // SAFETY: `info` is whole and never freed, and each object is used only once it is open.
        unsafe {
            let domain = &*(*info).domain_attr;
            let provider = CStr::from_ptr((*(*info).fabric_attr).prov_name).to_string_lossy();
            let mut this = Self {
                functions,
                fabric: ptr::null_mut(),
                domain: ptr::null_mut(),
                addresses: ptr::null_mut(),
                queue: ptr::null_mut(),
                endpoint: ptr::null_mut(),
                registration: domain.mr_mode.cast_unsigned(),
                key_mask: u64::MAX >> (64 - 8 * domain.mr_key_size.clamp(1, 8)),
                longest: (*(*info).ep_attr).max_msg_size,
                depth: if provider.contains("ofi_rxd") { RXD_DEPTH } else { DEPTH },
                wait: None,
            };
            let (check, none) = (|name, code| functions.check(name, code), ptr::null_mut());
            check("fi_fabric", (functions.fabric)((*info).fabric_attr, &mut this.fabric, none))?;
            check("fi_domain", call!(this.fabric, ops.domain(info, &mut this.domain, none)))?;
            let mut table = sys::fi_av_attr { count: ranks as usize, ..mem::zeroed() };
            check(
                "fi_av_open",
                call!(this.domain, ops.av_open(&mut table, &mut this.addresses, none)),
            )?;
            this.open_queue()?;
            check("fi_endpoint", call!(this.domain, ops.endpoint(info, &mut this.endpoint, none)))?;
            let (endpoint, both_ways) =
                (this.endpoint.cast::<fid>(), sys::FI_TRANSMIT | sys::FI_RECV);
            check("fi_ep_bind", call!(endpoint, ops.bind(this.addresses.cast(), 0)))?;
            check("fi_ep_bind", call!(endpoint, ops.bind(this.queue.cast(), both_ways.into())))?;
            check("fi_enable", call!(endpoint, ops.control(sys::FI_ENABLE as c_int, none)))?;
            Ok(this)
        }
    }

    /// libfabric's wait objects need epoll, and some providers have none.
    ///
    /// # Safety
    /// The domain is open.
    unsafe fn open_queue(&mut self) -> io::Result<()> {
        // SAFETY: the domain is open, and zeros ask for the provider's defaults.
        unsafe {
            let mut open = |wait_obj| {
                let mut wish =
                    sys::fi_cq_attr { format: sys::FI_CQ_FORMAT_MSG, wait_obj, ..mem::zeroed() };
                call!(self.domain, ops.cq_open(&mut wish, &mut self.queue, ptr::null_mut()))
            };
            if !os::backend::is_linux() || open(sys::FI_WAIT_FD) != 0 {
                return self.functions.check("fi_cq_open", open(sys::FI_WAIT_NONE));
            }
            let (queue, mut fd) = (self.queue.cast::<fid>(), -1);
            let found = call!(queue, ops.control(sys::FI_GETWAIT as c_int, (&raw mut fd).cast()));
            self.wait = (found == 0 && fd >= 0).then_some(fd);
            Ok(())
        }
    }

    /// What peers need for [`Fabric::add_peer`].
    pub(super) fn name(&self) -> io::Result<Vec<u8>> {
        let mut name = vec![0_u8; 512];
        let mut len = name.len();
        // SAFETY: it writes at most `len` bytes.
        let code = unsafe { call!(self.endpoint, cm.getname(name.as_mut_ptr().cast(), &mut len)) };
        name.truncate(len);
        self.functions.check("fi_getname", code).map(|()| name)
    }

    pub(super) fn add_peer(&mut self, name: &[u8]) -> io::Result<u64> {
        let (name, mut address) = (name.as_ptr().cast(), 0);
        // SAFETY: the name is that of an endpoint of the job, which has the same provider.
        let added =
            unsafe { call!(self.addresses, ops.insert(name, 1, &mut address, 0, ptr::null_mut())) };
        self.functions.check("fi_av_insert", added)?;
        if added == 1 { Ok(address) } else { Err(io::Error::other("its provider is not ours")) }
    }

    /// Registers memory, if the provider needs that or peers are to read it.
    ///
    /// # Safety
    /// The bytes stay mapped while the region lives, and it goes before the fabric.
    pub(super) unsafe fn register(
        &mut self,
        data: *mut u8,
        len: usize,
        access: u32,
    ) -> io::Result<Region> {
        let mut region = Region {
            handle: ptr::null_mut(),
            origin: 0,
            is_open_to_peers: access == sys::FI_REMOTE_READ,
        };
        if access != sys::FI_REMOTE_READ && self.registration & sys::FI_MR_LOCAL == 0 {
            return Ok(region);
        }
        let check = |name, code| self.functions.check(name, code);
        // SAFETY: the caller's.
        unsafe {
            // Where keys are ours to choose, strangers must not guess one, and one may be in use.
            let code = std::iter::repeat_with(|| {
                let key =
                    bootstrap::Key::random().map_or(0, |key| key.fingerprint()) & self.key_mask;
                let (data, out) = (data.cast(), &raw mut region.handle);
                call!(
                    self.domain,
                    mr.reg(data, len, access.into(), 0, key, 0, out, ptr::null_mut())
                )
            });
            let code = code.take(8).find(|code| -code != sys::FI_ENOKEY as c_int);
            check("fi_mr_reg (see ulimit -l)", code.unwrap_or(-(sys::FI_ENOKEY as c_int)))?;
            if self.registration & sys::FI_MR_ENDPOINT != 0 {
                let handle = region.handle.cast::<fid>();
                check("fi_mr_bind", call!(handle, ops.bind(self.endpoint.cast(), 0)))?;
                let enable = sys::FI_ENABLE as c_int;
                check("fi_mr_enable", call!(handle, ops.control(enable, ptr::null_mut())))?;
            }
        }
        if self.registration & sys::FI_MR_VIRT_ADDR != 0 {
            region.origin = data.addr() as u64;
        }
        Ok(region)
    }

    /// Starts an operation, or fails with `WouldBlock` if the provider has no room for it now.
    ///
    /// # Safety
    /// The span lies in its region. Both it and the context are left alone until they come back
    /// from [`Fabric::complete`].
    pub(super) unsafe fn start(
        &mut self,
        action: Action,
        span: Span,
        context: *mut Context,
    ) -> io::Result<()> {
        let (Span { data, len, descriptor }, context) = (span, context.cast());
        // SAFETY: the caller's.
        let (name, code) = unsafe {
            match action {
                Action::Receive => (
                    "fi_recv",
                    call!(
                        self.endpoint,
                        msg.recv(data.cast(), len, descriptor, ANY_SENDER, context)
                    ),
                ),
                Action::Send { to } => (
                    "fi_send",
                    call!(self.endpoint, msg.send(data.cast(), len, descriptor, to, context)),
                ),
                Action::Read { from, address, key } => (
                    "fi_read",
                    call!(
                        self.endpoint,
                        rma.read(data.cast(), len, descriptor, from, address, key, context)
                    ),
                ),
            }
        };
        self.functions.check(name, code)
    }

    /// Drives the provider, and gives an operation that has ended, if there is one.
    pub(super) fn complete(&mut self) -> io::Result<Option<Completion>> {
        // SAFETY: each call fills one entry of the format that the queue was opened with.
        unsafe {
            let mut entry: sys::fi_cq_msg_entry = mem::zeroed();
            match -call!(self.queue, ops.read((&raw mut entry).cast(), 1)) {
                -1 => Ok(Some((entry.op_context.cast(), Ok(entry.len)))),
                code if code == sys::FI_EAVAIL as isize => {
                    let mut entry: sys::fi_cq_err_entry = mem::zeroed();
                    let count = call!(self.queue, ops.readerr(&mut entry, 0));
                    let outcome =
                        self.functions.check("a transfer failed", -entry.err.abs().max(1));
                    let is_ours = count == 1 && !entry.op_context.is_null();
                    Ok(is_ours.then(|| (entry.op_context.cast(), outcome.map(|()| 0))))
                }
                code if code == sys::FI_EAGAIN as isize => Ok(None),
                code => self.functions.check("fi_cq_read", -code).map(|()| None),
            }
        }
    }

    /// A descriptor that is safe to sleep on now, if there is one.
    pub(super) fn try_wait(&mut self) -> Option<RawFd> {
        let mut queue = self.queue.cast::<fid>();
        // SAFETY: the list has the one queue, which was opened with a wait object.
        self.wait.filter(|_| unsafe { call!(self.fabric, ops.trywait(&mut queue, 1)) } == 0)
    }

    /// Closes the endpoint, which abandons its operations and removes any file that it has.
    pub(super) fn close(self) {
        let endpoint = self.endpoint.cast::<fid>();
        // SAFETY: it is open, and is not used again. The rest goes with the process.
        unsafe { call!(endpoint, ops.close()) };
    }
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Receive,
    Send { to: u64 },
    Read { from: u64, address: u64, key: u64 },
}

/// The local bytes of an operation.
#[derive(Clone, Copy)]
pub(super) struct Span {
    data: *mut u8,
    len: usize,
    descriptor: *mut c_void,
}

// SAFETY: it is only an address until an operation is started on it.
unsafe impl Send for Span {}

/// Memory that the provider may use.
pub(super) struct Region {
    /// Null if no registration was needed.
    handle: *mut fid_mr,
    /// What peers call its first byte.
    pub(super) origin: u64,
    is_open_to_peers: bool,
}

// SAFETY: as for `Fabric`.
unsafe impl Send for Region {}

impl Region {
    pub(super) fn span(&self, data: *mut u8, len: usize) -> Span {
        // SAFETY: a handle that is not null is open.
        let descriptor = unsafe { self.handle.as_ref() }.map_or(ptr::null_mut(), |it| it.mem_desc);
        Span { data, len, descriptor }
    }

    /// What peers need to read it.
    pub(super) fn key(&self) -> u64 {
        // SAFETY: a handle that is not null is open.
        unsafe { self.handle.as_ref() }.map_or(0, |handle| handle.key)
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        let handle = self.handle.cast::<fid>();
        if !handle.is_null() {
            // SAFETY: it is open, and is not used again.
            let code = unsafe { call!(handle, ops.close()) };
            assert!(code == 0 || !self.is_open_to_peers, "libfabric keeps a buffer registered");
        }
    }
}
