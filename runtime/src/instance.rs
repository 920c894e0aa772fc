//! The one connection to the job, which the world model and all sessions share.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Once, OnceLock};

use bootstrap::Membership;
use pml::{Context, Pml, ProcessId, Watcher};
use transport::Transport;

use crate::context::Purpose;
use crate::deputy::Deputy;
use crate::{Class, Entry, Error, Result, check, entry, fail, lock, profile, stall};

static INSTANCE: OnceLock<Instance> = OnceLock::new();
/// How many sessions are open, counting the world model as one.
static USERS: Mutex<usize> = Mutex::new(0);

/// This process as a member of its job.
pub struct Instance {
    membership: Membership,
    pml: Arc<Pml>,
    minted: AtomicU64,
    pid: u32,
    /// There is one once the process uses a network.
    deputy: OnceLock<Deputy>,
}

impl Instance {
    /// The instance, while MPI is initialised or a session is open.
    #[inline]
    pub fn get() -> Result<&'static Self> {
        match INSTANCE.get() {
            Some(instance) if Entry::is_in_use() => Ok(instance),
            Some(_) => fail!(Other, "MPI has been finalised"),
            None => fail!(Other, "MPI has not been initialised"),
        }
    }

    /// Like [`Instance::get`], where its absence is no error.
    #[inline]
    pub(crate) fn in_use() -> Option<&'static Self> {
        INSTANCE.get().filter(|_| Entry::is_in_use())
    }

    /// The instance, if it was ever started.
    #[inline]
    pub(crate) fn started() -> Option<&'static Self> {
        INSTANCE.get()
    }

    /// Counts one more user. The first joins the job.
    pub(crate) fn acquire() -> Result<&'static Self> {
        let mut users = lock(&USERS);
        let instance = match INSTANCE.get() {
            Some(instance) if *users > 0 => instance,
            Some(instance) => {
                instance.membership.resume();
                instance
            }
            None => {
                let instance = Self::start()?;
                INSTANCE.get_or_init(|| instance).connect()
            }
        };
        *users += 1;
        profile::join();
        Entry::set_in_use(true);
        Ok(instance)
    }

    /// Counts one user less. After the last, the process may exit. It may also open a session,
    /// so its mailbox stays open until it does exit.
    pub(crate) fn release(&self) {
        let mut users = lock(&USERS);
        *users -= 1;
        if *users == 0 {
            crate::dynamic::finalize(self);
            Entry::set_in_use(false);
            self.pml.flush();
            profile::leave();
            self.membership.finalize();
            static AT_EXIT: Once = Once::new();
            // SAFETY: the library is never unloaded, so the function outlives the registration.
            AT_EXIT.call_once(|| _ = unsafe { libc::atexit(shut_down) });
        }
    }

    fn start() -> Result<Self> {
        std::panic::set_hook(Box::new(|panic| {
            abort(1, &format!("internal error, which is a bug in oxmpi: {panic}"))
        }));
        os::stdio::fill_closed_streams();
        os::stdio::write_lines_at_once();
        crate::collective::apply_settings()?;
        let membership = bootstrap::join()
            .map_err(|cause| Error::new(Class::Other, cause).within("cannot join the job"))?;
        let (me, network) = (membership.process(), membership.network());
        let jitter = bootstrap::settings::JITTER.get();
        if let Some(seed) = jitter.map_err(|cause| Error::new(Class::Other, cause))? {
            os::jitter::start(seed, me.rank);
        }
        pml::atlas::record(me.job, network.clone());
        let transport = Transport::join(me, network, membership.segment(), lose_contact);
        let transport = transport.map_err(|cause| {
            let what = if network.is_wired() {
                "cannot use the network"
            } else {
                "cannot map shared memory"
            };
            Error::new(Class::Other, cause).within(what)
        })?;
        let (pml, pid) = (Pml::new(transport), std::process::id());
        let instance =
            Self { membership, pml, minted: AtomicU64::new(0), pid, deputy: OnceLock::new() };
        if instance.membership.network().is_wired() {
            instance.wire()?;
        }
        Ok(instance)
    }

    /// Starts to use the network, unless that has been done.
    pub(crate) fn wire(&self) -> Result<()> {
        if self.deputy.get().is_none() {
            let wired = self.pml.lock().wire(self.membership.network(), lose_contact);
            let deputy = wired.and_then(|()| Deputy::start());
            let failure = |cause| Error::new(Class::Other, cause).within("cannot use the network");
            _ = self.deputy.set(deputy.map_err(failure)?);
        }
        Ok(())
    }

    /// Starts to tell the launcher what this process does.
    fn connect(&'static self) -> &'static Self {
        if let Some(board) = self.membership.board() {
            let review = check::holds::review;
            self.pml.post_stalls(Watcher { board, explain: stall::explain, review });
        }
        profile::connect(self);
        entry::connect(self);
        self
    }

    /// Runs `work` where the job's sockets are open, even if the caller is a clone of this process.
    pub(crate) fn at_home(&'static self, work: fn(&Self) -> Result<()>) -> Result<()> {
        match self.deputy.get() {
            Some(deputy) if self.pid != std::process::id() => deputy.run(move || work(self)),
            _ => work(self),
        }
    }

    /// The message layer.
    #[inline]
    pub fn pml(&self) -> &Pml {
        &self.pml
    }

    /// What the launcher said of the job.
    pub fn membership(&self) -> &Membership {
        &self.membership
    }

    /// This process.
    pub fn process(&self) -> ProcessId {
        self.membership.process()
    }

    /// The processes that were started with this one.
    pub(crate) fn job(&self) -> pml::Group {
        pml::Group::job(self.process().job, self.membership.size())
    }

    /// The context of requests that belong to no communicator.
    pub(crate) fn unowned_context(&self) -> Context {
        Purpose::Unowned.of(Context::root(self.process().job))
    }

    /// A context that no process has used, or will unless this one tells it.
    pub(crate) fn mint_context(&self) -> Context {
        let ProcessId { job, rank } = self.process();
        let serial = self.minted.fetch_add(1, Ordering::Relaxed);
        Purpose::Minted.of(Context::root(job)).derive(rank.into()).derive(serial)
    }
}

extern "C" fn shut_down() {
    // A forked child inherits this function, but the mailbox is its parent's.
    if let Some(instance) = INSTANCE.get()
        && instance.pid == std::process::id()
        && !Entry::is_in_use()
    {
        instance.pml.shut_down();
        instance.membership.linger();
    }
}

fn lose_contact(why: &str) -> ! {
    abort(1, why)
}

/// Ends the job with an exit code and a reason.
pub(crate) fn abort(code: i32, reason: &str) -> ! {
    match INSTANCE.get() {
        Some(instance) => instance.membership.abort(code, reason),
        None => {
            os::stdio::complain(reason);
            std::process::exit(code)
        }
    }
}
