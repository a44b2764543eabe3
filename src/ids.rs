//! Hosts, groups and keys are positions in arrays. Each kind has a type of its own, so that none is taken for another.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::diagnostics::Result;
use crate::limits::Budget;

pub trait Id: Copy + Ord + Hash {
    fn at(position: usize) -> Self;
    fn position(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl Id for $name {
            #[inline]
            fn at(position: usize) -> Self {
                Self(position as u32)
            }

            #[inline]
            fn position(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A host of one inventory. Ids sort in first-mention order.
    HostId;
    /// A group of one inventory. Ids sort in the order in which the groups were created.
    GroupId;
    /// The name of a variable.
    KeyId;
    /// A file or a resource that defines something.
    ProvenanceId;
    /// One of the distinct hosts of a fleet.
    ClientId;
    /// A server, by its place in the list that was given.
    ServerId;
    /// A host that had a list before.
    FormerClientId;
    /// A server that was in one of those lists.
    FormerServerId;
    /// One of the distinct values of a label.
    LabelValueId;
    /// A zone of a placement.
    ZoneId;
}

impl GroupId {
    /// The group that holds every other.
    pub const ALL: Self = Self(0);
    /// The hosts that are in no other group.
    pub const UNGROUPED: Self = Self(1);
}

impl ServerId {
    /// This server's item of the list that the placement was given.
    pub fn of<T>(self, servers: &[T]) -> &T {
        &servers[self.position()]
    }
}

/// The first `count` ids.
pub fn first_ids<I: Id>(
    count: usize,
) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone {
    (0..count).map(I::at)
}

/// One `T` for each `I`.
#[derive(Clone, Debug)]
pub struct IdVec<I, T> {
    items: Vec<T>,
    id: PhantomData<I>,
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            id: PhantomData,
        }
    }
}

impl<I: Id, T> IdVec<I, T> {
    pub fn filled(item: T, count: usize) -> Self
    where
        T: Clone,
    {
        Self {
            items: vec![item; count],
            id: PhantomData,
        }
    }

    #[inline]
    pub fn push(&mut self, item: T, budget: &Budget) -> Result<I> {
        budget.push(&mut self.items, item)?;
        Ok(I::at(self.items.len() - 1))
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.position())
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        self.items.get_mut(id.position())
    }

    pub fn ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I, T> {
        first_ids(self.items.len())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.items.iter()
    }

    pub fn into_vec(self) -> Vec<T> {
        self.items
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.items.iter_mut()
    }
}

impl<I, T> FromIterator<T> for IdVec<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self {
            items: items.into_iter().collect(),
            id: PhantomData,
        }
    }
}

impl<I: Id, T> Index<I> for IdVec<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id.position()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.position()]
    }
}
