//! Attributes cached on communicators, datatypes and windows, and their keys.

use std::sync::{Arc, Mutex};

use crate::object::object;
use crate::{Held, Id, Kind, Object, Result, fail, lock};

/// An attribute's value. The language that set it decides how the others see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// A pointer, set from C.
    Address(usize),
    /// A default integer, set by Fortran's `MPI_ATTR_PUT` or predefined.
    Int(i32),
    /// An address-sized integer, set from Fortran.
    Aint(isize),
}

/// A value at an address that is stable while the attribute is set.
#[derive(Clone, Debug)]
pub struct Stored(Arc<Value>);

impl Stored {
    /// Gives a value its address.
    pub fn new(value: Value) -> Self {
        Self(Arc::new(value))
    }

    /// What C sees: its own pointer, or the address of an integer.
    pub fn for_c(&self) -> usize {
        match &*self.0 {
            Value::Address(address) => *address,
            Value::Int(int) => std::ptr::from_ref(int).expose_provenance(),
            Value::Aint(aint) => std::ptr::from_ref(aint).expose_provenance(),
        }
    }

    /// What Fortran sees: always an integer.
    pub fn for_fortran(&self) -> isize {
        match *self.0 {
            Value::Address(address) => address.cast_signed(),
            Value::Int(int) => int as isize,
            Value::Aint(aint) => aint,
        }
    }
}

/// A callback, given the id of the object, the key and the value.
type Callback<T> = Box<dyn Fn(u32, Id<Keyval>, Stored) -> Result<T> + Send + Sync>;

/// What becomes of an attribute when its object is duplicated.
pub enum Copier {
    /// The duplicate goes without it.
    Never,
    /// The duplicate gets the same value.
    Same,
    /// The duplicate gets what the callback returns.
    Call(Callback<Option<Value>>),
}

/// Runs before an attribute is removed. If it fails, the attribute stays.
pub type Deleter = Callback<()>;

/// An attribute key.
pub struct Keyval {
    id: Id<Keyval>,
    kind: Kind,
    copier: Copier,
    deleter: Option<Deleter>,
}

object!(Keyval, Keyval, "attribute key", reserved: Keyval::WIN_MODEL.get() + 1,
    fn predefined(id: u32) -> Option<Self> {
        let kind = if id < Self::WIN_BASE.get() { Kind::Comm } else { Kind::Win };
        Some(Self { id: Id::new(id), kind, copier: Copier::Never, deleter: None })
    }
);

impl Keyval {
    /// `MPI_TAG_UB`.
    pub const TAG_UB: Id<Self> = Id::new(0);
    /// `MPI_HOST`.
    pub const HOST: Id<Self> = Id::new(1);
    /// `MPI_IO`.
    pub const IO: Id<Self> = Id::new(2);
    /// `MPI_WTIME_IS_GLOBAL`.
    pub const WTIME_IS_GLOBAL: Id<Self> = Id::new(3);
    /// `MPI_APPNUM`.
    pub const APPNUM: Id<Self> = Id::new(4);
    /// `MPI_UNIVERSE_SIZE`.
    pub const UNIVERSE_SIZE: Id<Self> = Id::new(5);
    /// `MPI_LASTUSEDCODE`.
    pub const LASTUSEDCODE: Id<Self> = Id::new(6);
    /// `MPI_WIN_BASE`.
    pub const WIN_BASE: Id<Self> = Id::new(7);
    /// `MPI_WIN_SIZE`.
    pub const WIN_SIZE: Id<Self> = Id::new(8);
    /// `MPI_WIN_DISP_UNIT`.
    pub const WIN_DISP_UNIT: Id<Self> = Id::new(9);
    /// `MPI_WIN_CREATE_FLAVOR`.
    pub const WIN_CREATE_FLAVOR: Id<Self> = Id::new(10);
    /// `MPI_WIN_MODEL`.
    pub const WIN_MODEL: Id<Self> = Id::new(11);

    /// `MPI_Comm_create_keyval` and its kin.
    pub fn new(kind: Kind, copier: Copier, deleter: Option<Deleter>) -> Result<Id<Self>> {
        Ok(Self::create(|id| Self { id, kind, copier, deleter }).into_handle())
    }

    /// `MPI_Comm_free_keyval` and its kin. Attributes that use the key keep it alive, and until
    /// they go it may be freed again: libraries free their key in its delete callback.
    pub fn free(&self, kind: Kind) -> Result<()> {
        self.require(kind)?;
        self.release_handle()
            .or_else(|error| if self.is_predefined() { Err(error) } else { Ok(()) })
    }

    fn require(&self, kind: Kind) -> Result<()> {
        if self.kind != kind {
            return fail!(Keyval, "the attribute key is for {}, not {kind}", self.kind);
        }
        Ok(())
    }
}

type Pair = (Held<Keyval>, Stored);

/// The attributes of one object, in the order set.
///
/// Callbacks run with no lock held and may change the attributes. Methods that run them take
/// `owner`, the id of the object, to pass on.
pub struct Attributes {
    kind: Kind,
    pairs: Mutex<Vec<Pair>>,
}

impl Attributes {
    /// None yet, on an object of this kind.
    pub const fn new(kind: Kind) -> Self {
        Self { kind, pairs: Mutex::new(Vec::new()) }
    }

    /// The value set under a key.
    pub fn get(&self, key: &Keyval) -> Result<Option<Stored>> {
        key.require(self.kind)?;
        Ok(lock(&self.pairs).iter().find(|pair| pair.0.id == key.id).map(|pair| pair.1.clone()))
    }

    /// Sets a value, after deleting the one that it replaces.
    pub fn set(&self, owner: u32, key: &Keyval, value: Value) -> Result<()> {
        let key = key.hold();
        self.delete(owner, &key)?;
        let mut pairs = lock(&self.pairs);
        pairs.retain(|pair| pair.0.id != key.id);
        pairs.push((key, Stored::new(value)));
        Ok(())
    }

    /// Deletes the value under a key, if there is one.
    pub fn delete(&self, owner: u32, key: &Keyval) -> Result<()> {
        if key.is_predefined() {
            return fail!(Keyval, "a predefined attribute cannot be changed");
        }
        match self.get(key)? {
            Some(value) => self.remove(owner, (key.hold(), value)),
            None => Ok(()),
        }
    }

    /// Deletes every attribute, the newest first, and stops at a callback that fails.
    pub fn clear(&self, owner: u32) -> Result<()> {
        let newest = || lock(&self.pairs).last().cloned();
        while let Some(pair) = newest() {
            self.remove(owner, pair)?;
        }
        Ok(())
    }

    /// Gives a duplicate its attributes. After a failure it keeps those copied so far.
    pub fn copy_to(&self, owner: u32, duplicate: &Attributes) -> Result<()> {
        let keys: Vec<_> = lock(&self.pairs).iter().map(|pair| pair.0.clone()).collect();
        for key in keys {
            let Some(value) = self.get(&key)? else { continue };
            let copy = match &key.copier {
                Copier::Never => None,
                Copier::Same => Some(value),
                Copier::Call(copy) => copy(owner, key.id, value)?.map(Stored::new),
            };
            lock(&duplicate.pairs).extend(copy.map(|copy| (key, copy)));
        }
        Ok(())
    }

    fn remove(&self, owner: u32, (key, value): Pair) -> Result<()> {
        if let Some(delete) = &key.deleter {
            delete(owner, key.id, value)?;
        }
        lock(&self.pairs).retain(|pair| pair.0.id != key.id);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Class;

    fn key(copier: Copier, deleter: Option<Deleter>) -> &'static Keyval {
        Keyval::lookup(Keyval::new(Kind::Comm, copier, deleter).unwrap().get()).unwrap()
    }

    #[test]
    fn attributes_go_newest_first_even_when_their_keys_were_freed() {
        static DELETED: Mutex<Vec<isize>> = Mutex::new(Vec::new());
        let attributes = Attributes::new(Kind::Comm);
        for n in 0..3 {
            let note = |_, _, value: Stored| {
                lock(&DELETED).push(value.for_fortran());
                Ok(())
            };
            let key = key(Copier::Never, Some(Box::new(note)));
            attributes.set(0, key, Value::Int(n)).unwrap();
            key.free(Kind::Comm).and(key.free(Kind::Comm)).unwrap();
        }
        attributes.clear(0).unwrap();
        assert_eq!(*lock(&DELETED), [2, 1, 0]);
    }

    #[test]
    fn a_failed_delete_keeps_the_value() {
        let attributes = Attributes::new(Kind::Comm);
        let key = key(Copier::Never, Some(Box::new(|_, _, _| fail!(Io, "refused"))));
        attributes.set(0, key, Value::Address(1)).unwrap();
        assert_eq!(attributes.set(0, key, Value::Address(2)).unwrap_err().class(), Class::Io);
        assert_eq!(attributes.get(key).unwrap().unwrap().for_c(), 1);
    }

    #[test]
    fn copiers_decide_what_a_duplicate_gets() {
        let double = |_, _, value: Stored| Ok(Some(Value::Aint(value.for_fortran() * 2)));
        let keys =
            [Copier::Never, Copier::Same, Copier::Call(Box::new(double))].map(|c| key(c, None));
        let (old, new) = (Attributes::new(Kind::Comm), Attributes::new(Kind::Comm));
        keys.iter().for_each(|key| old.set(0, key, Value::Aint(21)).unwrap());
        old.copy_to(0, &new).unwrap();
        let copies = keys.map(|key| new.get(key).unwrap().map(|value| value.for_fortran()));
        assert_eq!(copies, [None, Some(21), Some(42)]);
        assert!(Attributes::new(Kind::Type).get(keys[0]).is_err());
    }

    #[test]
    fn c_sees_an_integer_through_a_pointer() {
        let stored = Stored::new(Value::Int(-5));
        // SAFETY: `stored` keeps the integer alive.
        assert_eq!(unsafe { *(stored.for_c() as *const i32) }, -5);
    }
}
