//! Groups of processes.

use crate::object::object;
use crate::{Comparison, Dest, Held, Id, Instance, Object, Result, Session, fail};

/// An `MPI_Group`.
pub struct Group {
    id: Id<Group>,
    members: pml::Group,
    /// `None` in the world model.
    pub(crate) session: Option<Held<Session>>,
}

object!(Group, Group, "group", reserved: 1,
    fn predefined(id: u32) -> Option<Self> {
        Some(Self { id: Id::new(id), members: pml::Group::empty(), session: None })
    }
);

impl Group {
    /// `MPI_GROUP_EMPTY`.
    pub const EMPTY: Id<Self> = Id::new(0);

    pub(crate) fn in_session(members: pml::Group, session: Option<Held<Session>>) -> Id<Self> {
        if members.size() == 0 {
            return Self::EMPTY;
        }
        Self::create(|id| Self { id, members, session }).into_handle()
    }

    /// Its processes.
    pub fn members(&self) -> &pml::Group {
        &self.members
    }

    /// `MPI_Group_size`.
    pub fn size(&self) -> Result<u32> {
        Ok(self.members.size())
    }

    /// `MPI_Group_rank`; `None` outside the group.
    pub fn rank(&self) -> Result<Option<u32>> {
        Ok(Instance::started().and_then(|instance| self.members.rank_of(instance.process())))
    }

    /// `MPI_Group_translate_ranks`. `None` going in is `MPI_PROC_NULL`, and coming out is
    /// `MPI_UNDEFINED`.
    pub fn translate_ranks(&self, ranks: &[Option<i32>], to: &Group) -> Result<Vec<Option<Dest>>> {
        let translate = |rank: &Option<i32>| match *rank {
            None => Ok(Some(Dest::Null)),
            Some(rank) => {
                let process = self.members.process(self.checked(rank.into())?);
                Ok(to.members.rank_of(process).map(Dest::Rank))
            }
        };
        ranks.iter().map(translate).collect()
    }

    /// `MPI_Group_compare`.
    pub fn compare(&self, other: &Group) -> Result<Comparison> {
        Ok(compare(&self.members, &other.members))
    }

    /// `MPI_Group_union`.
    pub fn union(&self, other: &Group) -> Result<Id<Self>> {
        let rest = other.members.iter().filter(|&process| self.members.rank_of(process).is_none());
        let session = self.session.clone().or_else(|| other.session.clone());
        Ok(Self::in_session(self.members.iter().chain(rest).collect(), session))
    }

    /// `MPI_Group_intersection`.
    pub fn intersection(&self, other: &Group) -> Result<Id<Self>> {
        Ok(self.subset(|rank| other.members.rank_of(self.members.process(rank)).is_some()))
    }

    /// `MPI_Group_difference`.
    pub fn difference(&self, other: &Group) -> Result<Id<Self>> {
        Ok(self.subset(|rank| other.members.rank_of(self.members.process(rank)).is_none()))
    }

    /// `MPI_Group_incl`.
    pub fn incl(&self, ranks: &[i32]) -> Result<Id<Self>> {
        self.include(ranks.iter().map(|&rank| rank.into()))
    }

    /// `MPI_Group_excl`.
    pub fn excl(&self, ranks: &[i32]) -> Result<Id<Self>> {
        self.exclude(ranks.iter().map(|&rank| rank.into()))
    }

    /// `MPI_Group_range_incl`.
    pub fn range_incl(&self, ranges: &[[i32; 3]]) -> Result<Id<Self>> {
        self.include(expand(ranges)?)
    }

    /// `MPI_Group_range_excl`.
    pub fn range_excl(&self, ranges: &[[i32; 3]]) -> Result<Id<Self>> {
        self.exclude(expand(ranges)?)
    }

    /// `MPI_Group_free`. Constructors may give the empty group, so it may be freed.
    pub fn free(&self) -> Result<()> {
        if self.is_predefined() { Ok(()) } else { self.release_handle() }
    }

    /// Checks a rank of this group.
    pub(crate) fn checked(&self, rank: i64) -> Result<u32> {
        let size = self.members.size();
        match u32::try_from(rank) {
            Ok(rank) if rank < size => Ok(rank),
            _ => fail!(Rank, "there is no rank {rank} in a group of {size}"),
        }
    }

    fn include(&self, ranks: impl Iterator<Item = i64> + Clone) -> Result<Id<Self>> {
        self.mark(ranks.clone())?;
        Ok(self.pick(ranks.map(|rank| rank as u32)))
    }

    fn exclude(&self, ranks: impl Iterator<Item = i64>) -> Result<Id<Self>> {
        let named = self.mark(ranks)?;
        Ok(self.subset(|rank| !named[rank as usize]))
    }

    /// Which ranks a list names. Each must be valid and named once.
    fn mark(&self, ranks: impl Iterator<Item = i64>) -> Result<Vec<bool>> {
        let mut named = vec![false; self.members.size() as usize];
        for rank in ranks {
            if std::mem::replace(&mut named[self.checked(rank)? as usize], true) {
                return fail!(Rank, "rank {rank} is named twice");
            }
        }
        Ok(named)
    }

    fn subset(&self, keep: impl Fn(u32) -> bool) -> Id<Self> {
        self.pick((0..self.members.size()).filter(|&rank| keep(rank)))
    }

    fn pick(&self, ranks: impl Iterator<Item = u32>) -> Id<Self> {
        let members = ranks.map(|rank| self.members.process(rank)).collect();
        Self::in_session(members, self.session.clone())
    }
}

/// The ranks of (first, last, stride) triplets.
fn expand(ranges: &[[i32; 3]]) -> Result<impl Iterator<Item = i64> + Clone> {
    for &[first, last, stride] in ranges {
        if stride == 0 || (stride > 0 && first > last) || (stride < 0 && first < last) {
            return fail!(Arg, "a stride of {stride} does not lead from {first} to {last}");
        }
    }
    Ok(ranges.iter().flat_map(|range| {
        let [first, last, stride] = range.map(i64::from);
        (0..=(last - first) / stride).map(move |step| first + step * stride)
    }))
}

pub(crate) fn compare(one: &pml::Group, other: &pml::Group) -> Comparison {
    if one == other {
        Comparison::Ident
    } else if one.size() == other.size() && is_subset(one, other) {
        Comparison::Similar
    } else {
        Comparison::Unequal
    }
}

pub(crate) fn is_subset(part: &pml::Group, whole: &pml::Group) -> bool {
    part.iter().all(|process| whole.rank_of(process).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Class;

    fn get(id: Result<Id<Group>>) -> &'static Group {
        Group::lookup(id.unwrap().get()).unwrap()
    }

    fn ranks(group: &Group) -> Vec<u32> {
        group.members.iter().map(|process| process.rank).collect()
    }

    fn ten() -> &'static Group {
        get(Ok(Group::in_session(pml::Group::job(pml::JobId(1), 10), None)))
    }

    #[test]
    fn set_operations_keep_the_first_groups_order() {
        let (a, b) = (get(ten().incl(&[7, 2, 5])), get(ten().range_incl(&[[5, 0, -3], [9, 9, 1]])));
        assert_eq!(ranks(b), [5, 2, 9]);
        assert_eq!(ranks(get(a.union(b))), [7, 2, 5, 9]);
        assert_eq!(ranks(get(a.intersection(b))), [2, 5]);
        assert_eq!(ranks(get(a.difference(b))), [7]);
        assert_eq!(ranks(get(ten().range_excl(&[[0, 10, 3]]))), [1, 2, 4, 5, 7, 8]);
        assert_eq!(a.difference(a).unwrap(), Group::EMPTY);
        assert_eq!(
            get(a.intersection(b)).compare(get(b.intersection(a))).unwrap(),
            Comparison::Similar
        );
        let translated = a.translate_ranks(&[Some(0), Some(2), None], b).unwrap();
        assert_eq!(translated, [None, Some(Dest::Rank(0)), Some(Dest::Null)]);
    }

    #[test]
    fn bad_ranks_and_ranges_are_refused() {
        for ranks in [&[10][..], &[-1], &[3, 3]] {
            assert_eq!(ten().incl(ranks).unwrap_err().class(), Class::Rank);
            assert_eq!(ten().excl(ranks).unwrap_err().class(), Class::Rank);
        }
        for range in [[0, 5, 0], [0, 5, -1], [5, 0, 1]] {
            assert_eq!(ten().range_incl(&[range]).unwrap_err().class(), Class::Arg);
        }
        assert!(ten().range_incl(&[[0, i32::MAX, 1]]).is_err());
    }
}
