//! What a program keeps on a communicator: its name, hints and attributes.

use std::sync::OnceLock;

use crate::{
    Code, Comm, Hints, Id, Info, Keyval, Object, Result, Source, Stored, Tag, Value, codes, lock,
    memory,
};

/// The promises that a program can make of a communicator.
const ASSERTIONS: [&str; 5] = [
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
];

/// An attribute of a communicator or window. Some predefined ones are numbers that only an ABI
/// knows.
#[derive(Clone, Debug)]
pub enum Attribute {
    /// A value that is the same in every ABI.
    Stored(Stored),
    /// `MPI_HOST` or `MPI_IO`.
    Rank(Source),
    /// `MPI_LASTUSEDCODE`; `Success` stands for `MPI_ERR_LASTCODE`.
    LastUsedCode(Code),
    /// `MPI_WIN_CREATE_FLAVOR`.
    Flavor(crate::window::Flavor),
    /// `MPI_WIN_MODEL`, which is the same for every window.
    UnifiedModel,
}

impl Comm {
    /// `MPI_Comm_get_name`.
    pub fn get_name(&self) -> Result<String> {
        Ok(self.name.get())
    }

    /// `MPI_Comm_set_name`.
    pub fn set_name(&self, name: &str) -> Result<()> {
        self.name.set(name);
        Ok(())
    }

    /// `MPI_Comm_get_info`.
    pub fn get_info(&self) -> Result<Id<Info>> {
        let mut hints = Hints::default();
        ASSERTIONS.iter().for_each(|key| hints.set(key, false));
        lock(&self.hints).iter().for_each(|(key, value)| hints.set(key, value));
        memory::report_kinds(&mut hints, self.session.as_deref());
        Ok(Info::from_hints(hints))
    }

    /// `MPI_Comm_set_info`. Hints that mean nothing here are dropped.
    pub fn set_info(&self, info: Option<&Info>) -> Result<()> {
        for (key, value) in Hints::of(info).iter() {
            let understood = match key {
                memory::ASSERTED_KINDS => memory::are_host_memory(value),
                _ => ASSERTIONS.contains(&key) && matches!(value.trim(), "true" | "false"),
            };
            if understood {
                lock(&self.hints).set(key, value.trim());
            }
        }
        Ok(())
    }

    /// `MPI_Comm_set_attr`.
    pub fn set_attr(&self, key: &Keyval, value: Value) -> Result<()> {
        self.attributes.set(self.id.get(), key, value)
    }

    /// `MPI_Comm_delete_attr`.
    pub fn delete_attr(&self, key: &Keyval) -> Result<()> {
        self.attributes.delete(self.id.get(), key)
    }

    /// `MPI_Comm_get_attr`. Every communicator answers for the predefined keys.
    pub fn get_attr(&self, key: &Keyval) -> Result<Option<Attribute>> {
        const KEYS: usize = Keyval::LASTUSEDCODE.get() as usize;
        static FIXED: [OnceLock<Stored>; KEYS] = [const { OnceLock::new() }; KEYS];
        let fixed = |value: i32| {
            let stored =
                FIXED[key.id().get() as usize].get_or_init(|| Stored::new(Value::Int(value)));
            Attribute::Stored(stored.clone())
        };
        let membership = self.instance.membership();
        Ok(Some(match key.id() {
            id if id == Keyval::TAG_UB => fixed(Tag::MAX),
            id if id == Keyval::HOST => Attribute::Rank(Source::Null),
            id if id == Keyval::IO => Attribute::Rank(Source::Any),
            // Only processes of one host read one clock.
            id if id == Keyval::WTIME_IS_GLOBAL => {
                fixed((membership.network().sites.len() == 1).into())
            }
            id if id == Keyval::APPNUM => fixed(membership.appnum().cast_signed()),
            id if id == Keyval::UNIVERSE_SIZE => fixed(membership.universe_size().cast_signed()),
            id if id == Keyval::LASTUSEDCODE => Attribute::LastUsedCode(codes::last_used()),
            _ => return Ok(self.attributes.get(key)?.map(Attribute::Stored)),
        }))
    }

    pub(crate) fn delete_attributes(&self) -> Result<()> {
        self.attributes.clear(self.id.get())
    }
}
