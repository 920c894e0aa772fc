//! Categories: one for each subject, and one that holds those.

use super::{entry, event, index_of, performance, state};
use crate::Result;

/// What a variable or an event is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Library,
    Settings,
    Matching,
    Traffic,
    Waiting,
}

/// A set of variables, events and categories.
pub struct Category {
    /// Its name.
    pub name: &'static str,
    /// What is in it.
    pub help: &'static str,
    subject: Subject,
}

static ALL: &[Category] = &[
    Category { name: "oxmpi", help: "All other categories", subject: Subject::Library },
    Category { name: "settings", help: "The OXMPI_ settings", subject: Subject::Settings },
    Category { name: "matching", help: "Messages meeting receives", subject: Subject::Matching },
    Category { name: "traffic", help: "What was sent and received", subject: Subject::Traffic },
    Category { name: "waiting", help: "How calls wait", subject: Subject::Waiting },
];

impl Category {
    /// The category with an index.
    pub fn at(index: i32) -> Result<&'static Self> {
        entry(ALL, index)
    }

    /// The indices of its control variables.
    pub fn controls(&self) -> Vec<usize> {
        self.members(bootstrap::settings::ALL, |_| Some(Subject::Settings))
    }

    /// The indices of its performance variables.
    pub fn measures(&self) -> Vec<usize> {
        self.members(performance::ALL, |variable| Some(variable.subject))
    }

    /// The indices of its types of event.
    pub fn events(&self) -> Vec<usize> {
        self.members(event::ALL, |_| Some(Subject::Matching))
    }

    /// The indices of its categories.
    pub fn children(&self) -> Vec<usize> {
        self.members(ALL, |other| (other.subject != Subject::Library).then_some(Subject::Library))
    }

    fn members<T>(&self, list: &[T], home: impl Fn(&T) -> Option<Subject>) -> Vec<usize> {
        (0..list.len()).filter(|&index| home(&list[index]) == Some(self.subject)).collect()
    }
}

/// `MPI_T_category_get_num`.
pub fn count() -> Result<usize> {
    super::count(ALL)
}

/// `MPI_T_category_get_index`.
pub fn index(name: &str) -> Result<usize> {
    index_of(ALL, name, |category| category.name == name)
}

/// `MPI_T_category_changed`: how often they have changed, which they never do.
pub fn changes() -> Result<usize> {
    state().map(|_| 0)
}
