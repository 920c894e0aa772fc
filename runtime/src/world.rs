//! The world model: `MPI_Init` to `MPI_Finalize`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use pml::{Channel, Context};

use crate::context::Purpose;
use crate::{Comm, Info, Instance, Object, Result, ThreadLevel, bsend, check, comm, fail, lock};

struct World {
    level: ThreadLevel,
    main_thread: usize,
}

static WORLD: OnceLock<World> = OnceLock::new();
static FINALIZING: AtomicBool = AtomicBool::new(false);
static FINALIZED: AtomicBool = AtomicBool::new(false);

/// `MPI_Init`.
pub fn init() -> Result<()> {
    init_thread(ThreadLevel::Single).map(drop)
}

/// `MPI_Init_thread`. Every level is provided, and the library is thread-safe at all of them.
pub fn init_thread(level: ThreadLevel) -> Result<ThreadLevel> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _alone = lock(&STARTING);
    if WORLD.get().is_some() {
        return fail!(Other, "MPI can be initialised only once");
    }
    let instance = Instance::acquire()?;
    Comm::create_predefined(instance);
    let environment = Info::lookup(Info::ENV.get())?;
    environment.set("maxprocs", &instance.membership().size().to_string())?;
    environment.set("thread_level", level.name())?;
    WORLD.get_or_init(|| World { level, main_thread: os::thread::identity() });
    crate::dynamic::spawn::meet_parents(instance)?;
    Ok(level)
}

/// `MPI_Finalize`.
pub fn finalize() -> Result<()> {
    running()?;
    if FINALIZING.swap(true, Ordering::Relaxed) {
        return fail!(Other, "MPI is already being finalised");
    }
    let instance = Instance::get()?;
    // A callback that fails is reported at the end, so that no peer is left waiting.
    let mut outcome = Ok(());
    for id in [Comm::SELF, Comm::WORLD] {
        let comm = Comm::lookup(id.get())?;
        outcome = outcome.and(comm.delete_attributes().map_err(|error| error.on(comm)));
    }
    instance.at_home(take_leave)?;
    outcome
}

/// The part of `MPI_Finalize` that follows the user's callbacks.
fn take_leave(instance: &Instance) -> Result<()> {
    bsend::close_process_buffer(instance);
    for comm in comm::registry::of_session(None) {
        comm.buffer.close(instance);
    }
    // Waiting here serves the peers, so sends whose requests were freed are delivered too.
    let me = instance.process();
    let everyone =
        Channel::intra(Purpose::Farewell.of(Context::root(me.job)), instance.job(), me.rank);
    coll::plain::barrier(instance.pml(), &everyone)?;
    if me.job.is_checked() {
        check::report_leftovers(instance);
    }
    comm::registry::close_session(None);
    FINALIZED.store(true, Ordering::Release);
    instance.release();
    Ok(())
}

/// `MPI_Initialized`.
pub fn initialized() -> Result<bool> {
    Ok(WORLD.get().is_some())
}

/// `MPI_Finalized`.
pub fn finalized() -> Result<bool> {
    // Pairs with the Release in `finalize`.
    Ok(FINALIZED.load(Ordering::Acquire))
}

/// `MPI_Query_thread`. A program that uses only sessions has every level.
pub fn query_thread() -> Result<ThreadLevel> {
    match WORLD.get() {
        Some(world) => Ok(world.level),
        None => Instance::get().map(|_| ThreadLevel::Multiple),
    }
}

/// `MPI_Is_thread_main`.
pub fn is_thread_main() -> Result<bool> {
    Ok(running()?.main_thread == os::thread::identity())
}

/// `MPI_Abort`. It ends the whole job, whatever the communicator.
pub fn abort(_comm: Option<&Comm>, code: i32) -> Result<()> {
    crate::instance::abort(code, &format!("MPI_Abort was called with error code {code}"))
}

/// Fails outside `MPI_Init` and `MPI_Finalize`, and says which.
pub(crate) fn require_running() -> Result<()> {
    running().map(drop)
}

fn running() -> Result<&'static World> {
    match WORLD.get() {
        None => fail!(Other, "MPI_Init has not been called"),
        Some(_) if finalized()? => fail!(Other, "MPI_Finalize has been called"),
        Some(world) => Ok(world),
    }
}
