//! The names that programs give to objects.

use std::sync::Mutex;

use crate::lock;

/// The name of a communicator, datatype or window.
#[derive(Default)]
pub struct Name(Mutex<String>);

impl Name {
    /// An object's first name.
    pub fn new(name: &str) -> Self {
        Self(Mutex::new(name.to_owned()))
    }

    /// The name, which is empty if none was given.
    pub fn get(&self) -> String {
        lock(&self.0).clone()
    }

    /// Renames the object. Trailing spaces do not count.
    pub fn set(&self, name: &str) {
        name.trim_end_matches(' ').clone_into(&mut lock(&self.0));
    }
}
