//! The name of an MPI call, in a form that can be kept in shared memory.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const PREFIX: &str = "MPI_";
const WORDS: usize = 5;

/// A name without its `MPI_`, and a zero byte. That of a common call is one or two words.
#[derive(Clone, Copy, Debug)]
pub struct CallName {
    words: [u64; WORDS],
    len: usize,
}

impl CallName {
    /// `name` starts with `MPI_` or `MPIX_`. The second is kept as the first.
    pub const fn new(name: &str) -> Self {
        let name = name.as_bytes();
        let skipped = PREFIX.len() + (name[3] == b'X') as usize;
        let (mut words, mut at) = ([0; WORDS], 0);
        while skipped + at < name.len() {
            words[at / 8] |= (name[skipped + at] as u64) << (at % 8 * 8);
            at += 1;
        }
        assert!(at < 8 * WORDS, "the name is too long");
        Self { words, len: at / 8 + 1 }
    }
}

/// A place for a [`CallName`]. Writers on several threads may leave a mixture of their names.
#[derive(Debug, Default)]
#[repr(C)]
pub struct NameCell([AtomicU64; WORDS]);

impl NameCell {
    /// A cell with no name in it.
    pub const fn empty() -> Self {
        Self([const { AtomicU64::new(0) }; WORDS])
    }

    /// Writes only the words that the name needs.
    #[inline(always)]
    pub fn set(&self, name: &CallName) {
        for index in 0..name.len {
            self.0[index].store(name.words[index], Relaxed);
        }
    }

    /// Takes the name out.
    #[inline(always)]
    pub fn clear(&self) {
        self.0[0].store(0, Relaxed);
    }

    /// The name, if there is one.
    pub fn get(&self) -> Option<String> {
        let bytes = self.0.iter().flat_map(|word| word.load(Relaxed).to_le_bytes());
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let name: String = bytes.take_while(is_in_name).map(char::from).collect();
        (!name.is_empty()).then(|| format!("{PREFIX}{name}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_name_hides_all_of_a_longer_one() {
        let cell = NameCell::empty();
        for name in ["MPI_Intercomm_create_from_groups", "MPI_Sendrecv", "MPI_Waitall", "MPI_Put"] {
            cell.set(&CallName::new(name));
            assert_eq!(cell.get().as_deref(), Some(name));
        }
        cell.clear();
        assert_eq!(cell.get(), None);
    }
}
