//! What the process was started with.

use core::ffi::{CStr, c_char, c_int};
use core::ptr::null_mut;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;

use crate::system;
use crate::text::Text;

const AT_NULL: usize = 0;
const AT_BASE: usize = 7;
const MOST_VARIABLES: usize = 8192;

static ARGUMENTS: AtomicPtr<*const c_char> = AtomicPtr::new(null_mut());
static VARIABLES: AtomicPtr<*const c_char> = AtomicPtr::new(null_mut());

/// glibc gives a constructor the arguments of `main`.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn(c_int, *mut *const c_char, *mut *const c_char) = {
    extern "C" fn keep(_: c_int, arguments: *mut *const c_char, variables: *mut *const c_char) {
        ARGUMENTS.store(arguments, Relaxed);
        VARIABLES.store(variables, Relaxed);
    }
    keep
};

/// Each `NAME=value`. They stay as they were only until the program starts.
fn variables() -> impl Iterator<Item = &'static CStr> {
    let list = VARIABLES.load(Relaxed);
    // SAFETY: the list holds C strings up to a null pointer, at which this stops.
    (0..).map_while(move |index| unsafe { Some(CStr::from_ptr(list.add(index).read().as_ref()?)) })
}

/// What follows `NAME=` in the environment.
pub fn variable(name_and_sign: &[u8]) -> Option<&'static [u8]> {
    variables().find_map(|variable| variable.to_bytes().strip_prefix(name_and_sign))
}

/// Whether running `/proc/self/exe` again would give the same process. It would not under valgrind,
/// nor when the loader itself was the command, as it is for `ldd`.
fn can_restart() -> bool {
    let preloads = variable(b"LD_PRELOAD=").unwrap_or_default();
    let under_valgrind = preloads.windows(9).any(|window| window == b"vgpreload");
    // SAFETY: the auxiliary vector follows the environment, and is pairs up to `AT_NULL`.
    let has_interpreter = unsafe {
        let pairs = VARIABLES.load(Relaxed).add(variables().count() + 1).cast::<[usize; 2]>();
        let pairs = (0..).map(|index| pairs.add(index).read());
        pairs.take_while(|pair| pair[0] != AT_NULL).any(|[key, value]| key == AT_BASE && value != 0)
    };
    has_interpreter && !under_valgrind
}

/// Starts the program again with one variable set. It returns if it cannot.
#[inline(never)]
pub fn restart_with(name_and_sign: &[u8], setting: &Text) -> Option<()> {
    let program =
        system::read_link(&Text::join(&[b"/proc/self/exe"])?).filter(|_| can_restart())?;
    let others = variables().filter(|variable| !variable.to_bytes().starts_with(name_and_sign));
    let mut list = [core::ptr::null(); MOST_VARIABLES + 1];
    for (index, variable) in others.map(CStr::as_ptr).chain([setting.as_ptr()]).enumerate() {
        *list[..MOST_VARIABLES].get_mut(index)? = variable;
    }
    // SAFETY: both lists hold C strings and end with a null pointer.
    unsafe { system::execute(&program, ARGUMENTS.load(Relaxed), &list) };
    None
}
