//! Info objects. They work before initialisation and after finalisation.

use std::sync::Mutex;

use crate::object::object;
use crate::{Id, Object, Result, environment, fail, lock};

/// Keys and their values, in the order first set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hints(Vec<(String, String)>);

impl Hints {
    /// What an info argument holds; `MPI_INFO_NULL` holds nothing.
    pub fn of(info: Option<&Info>) -> Self {
        info.map(Info::hints).unwrap_or_default()
    }

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }

    /// Adds a key or replaces its value.
    pub fn set(&mut self, key: &str, value: impl ToString) {
        match self.0.iter_mut().find(|pair| pair.0 == key) {
            Some(pair) => pair.1 = value.to_string(),
            None => self.0.push((key.to_owned(), value.to_string())),
        }
    }

    /// Takes a key out, and gives its value.
    pub fn remove(&mut self, key: &str) -> Option<String> {
        let index = self.0.iter().position(|pair| pair.0 == key)?;
        Some(self.0.remove(index).1)
    }

    /// Each key with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

/// An `MPI_Info`. The limits on the lengths of keys and values belong to each ABI.
pub struct Info {
    id: Id<Info>,
    hints: Mutex<Hints>,
}

object!(Info, Info, "info object", reserved: 1,
    fn predefined(id: u32) -> Option<Self> {
        Some(Self { id: Id::new(id), hints: Mutex::new(environment::describe(&[])) })
    }
);

impl Info {
    /// `MPI_INFO_ENV`.
    pub const ENV: Id<Self> = Id::new(0);

    /// `MPI_Info_create`.
    pub fn new() -> Result<Id<Self>> {
        Ok(Self::from_hints(Hints::default()))
    }

    /// `MPI_Info_create_env`. With no arguments, it describes the process's real ones.
    pub fn create_env(arguments: &[String]) -> Result<Id<Self>> {
        Ok(Self::from_hints(environment::describe(arguments)))
    }

    /// A new object for the program.
    pub fn from_hints(hints: Hints) -> Id<Self> {
        Self::create(|id| Self { id, hints: Mutex::new(hints) }).into_handle()
    }

    /// A copy of what it holds.
    pub fn hints(&self) -> Hints {
        lock(&self.hints).clone()
    }

    /// `MPI_Info_dup`.
    pub fn dup(&self) -> Result<Id<Self>> {
        Ok(Self::from_hints(self.hints()))
    }

    /// `MPI_Info_free`.
    pub fn free(&self) -> Result<()> {
        self.release_handle()
    }

    /// `MPI_Info_set`.
    pub fn set(&self, key: &str, value: &str) -> Result<()> {
        lock(&self.hints).set(checked(key)?, value);
        Ok(())
    }

    /// `MPI_Info_get_string`, `MPI_Info_get` and `MPI_Info_get_valuelen`.
    pub fn get(&self, key: &str) -> Result<Option<String>> {
        Ok(lock(&self.hints).get(checked(key)?).map(str::to_owned))
    }

    /// `MPI_Info_delete`.
    pub fn delete(&self, key: &str) -> Result<()> {
        match lock(&self.hints).remove(checked(key)?) {
            Some(_) => Ok(()),
            None => fail!(InfoNokey, "the key {key:?} is not set"),
        }
    }

    /// `MPI_Info_get_nkeys`.
    pub fn nkeys(&self) -> Result<usize> {
        Ok(lock(&self.hints).0.len())
    }

    /// `MPI_Info_get_nthkey`.
    pub fn nthkey(&self, n: i32) -> Result<String> {
        let pairs = &lock(&self.hints).0;
        match usize::try_from(n).ok().and_then(|n| pairs.get(n)) {
            Some(pair) => Ok(pair.0.clone()),
            None => fail!(Arg, "there is no key number {n} among {} keys", pairs.len()),
        }
    }
}

fn checked(key: &str) -> Result<&str> {
    if key.is_empty() { fail!(InfoKey, "the key is empty") } else { Ok(key) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Class;

    #[test]
    fn keys_keep_their_order_and_copies_are_independent() {
        let info = Info::lookup(Info::new().unwrap().get()).unwrap();
        for (key, value) in [("b", "1"), ("a", "2"), ("b", "3")] {
            info.set(key, value).unwrap();
        }
        let copy = Info::lookup(info.dup().unwrap().get()).unwrap();
        info.delete("b").unwrap();
        assert_eq!(copy.hints().iter().collect::<Vec<_>>(), [("b", "3"), ("a", "2")]);
        assert_eq!(info.nthkey(0).unwrap(), "a");
        assert_eq!(info.nthkey(1).unwrap_err().class(), Class::Arg);
        assert_eq!(info.delete("b").unwrap_err().class(), Class::InfoNokey);
        assert_eq!(info.set("", "x").unwrap_err().class(), Class::InfoKey);
    }
}
