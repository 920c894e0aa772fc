//! The communication calls. Each serves its plain form and its request form.

use datatype::{Builtin, Cursor, Datatype, Kernel, Predefined};
pub use osc::Completion;
use osc::{ElementUpdate, Rule, Update};

use super::Win;
use crate::buffer::checked_count;
use crate::{Buffer, Dest, Op, Request, Result, Type, fail};

/// Typed data at a member, or at `MPI_PROC_NULL`.
#[derive(Clone, Copy)]
pub struct Target<'a>(Option<osc::Target<'a>>);

impl<'a> Target<'a> {
    /// Checks the count and type. The window checks the displacement.
    #[inline(always)]
    pub fn new(rank: Dest, displacement: isize, count: i64, ty: &'a Type) -> Result<Self> {
        let (count, datatype) = (checked_count(count, ty)?, ty.datatype());
        Ok(Self(match rank {
            Dest::Rank(rank) => Some(osc::Target { rank, displacement, count, datatype }),
            Dest::Null => None,
        }))
    }
}

/// As with a message, the side that receives may be the longer.
#[inline(always)]
fn require_room(bytes: usize, room: usize, receiver: &str) -> Result<()> {
    if bytes > room {
        return fail!(Truncate, "{bytes} bytes do not fit the {room} bytes of the {receiver}");
    }
    Ok(())
}

#[inline(always)]
fn builtin(op: &Op) -> Result<Builtin> {
    op.builtin().map_or_else(|| fail!(Op, "one-sided calls take only predefined operations"), Ok)
}

/// The type of the elements that `operation` updates in `datatype`.
#[inline(always)]
fn element(operation: Builtin, datatype: &Datatype) -> Result<Predefined> {
    let name = || operation.name();
    match datatype.basic() {
        Some(basic) if Kernel::find(operation, basic).is_some() || !operation.is_arithmetic() => {
            Ok(basic)
        }
        // MPICH and Open MPI both do arithmetic on bytes.
        Some(Predefined::Byte) if Kernel::find(operation, Predefined::Uint8).is_some() => {
            Ok(Predefined::Uint8)
        }
        Some(basic) => fail!(Op, "{} is not defined on {}", name(), basic.name()),
        None if operation.allows(datatype) => Ok(Predefined::Byte),
        None => fail!(Type, "{} is not defined on a datatype that mixes predefined types", name()),
    }
}

/// Types of one size may stand for one another, as `MPI_LONG` and `MPI_INT64_T` often do.
#[inline(always)]
fn require_same_elements(buffer: Buffer, element: Predefined) -> Result<()> {
    match buffer.datatype().basic() {
        Some(own) if own.size() != element.size() => {
            fail!(Type, "a buffer holds {}, but the target holds {}", own.name(), element.name())
        }
        _ => Ok(()),
    }
}

/// The calls on one element take no derived type.
#[inline(always)]
fn require_named(ty: &Type) -> Result<Predefined> {
    match ty.datatype().basic() {
        Some(basic) if ty.is_permanent() => Ok(basic),
        _ => fail!(Type, "only a predefined datatype is allowed here"),
    }
}

impl Win {
    /// `MPI_Put` and `MPI_Rput`.
    #[inline]
    pub fn put(&self, origin: Buffer, target: Target, completion: Completion) -> Result<Request> {
        let Some(target) = target.0 else { return Ok(Request::done()) };
        require_room(origin.bytes(), target.bytes(), "target")?;
        Ok(self.window.put(origin.cursor(), target, completion)?.into())
    }

    /// `MPI_Get` and `MPI_Rget`.
    #[inline]
    pub fn get(&self, origin: Buffer, target: Target, completion: Completion) -> Result<Request> {
        let Some(target) = target.0 else { return Ok(Request::done()) };
        require_room(target.bytes(), origin.bytes(), "origin buffer")?;
        Ok(self.window.get(origin.cursor(), target, completion)?.into())
    }

    /// `MPI_Accumulate` and `MPI_Raccumulate`.
    #[inline]
    pub fn accumulate(
        &self,
        origin: Buffer,
        target: Target,
        op: &Op,
        completion: Completion,
    ) -> Result<Request> {
        match builtin(op)? {
            Builtin::NoOp => fail!(Op, "MPI_NO_OP serves only the calls that fetch"),
            operation => self.update(Some(origin), None, target, operation, completion),
        }
    }

    /// `MPI_Get_accumulate` and `MPI_Rget_accumulate`. With `MPI_NO_OP` there is no `origin`.
    #[inline]
    pub fn get_accumulate(
        &self,
        origin: Option<Buffer>,
        result: Buffer,
        target: Target,
        op: &Op,
        completion: Completion,
    ) -> Result<Request> {
        self.update(origin, Some(result), target, builtin(op)?, completion)
    }

    /// `MPI_Fetch_and_op`. All three are one item of the same type.
    #[inline(always)]
    pub fn fetch_and_op(
        &self,
        origin: Option<Buffer>,
        result: Buffer,
        target: Target,
        op: &Op,
    ) -> Result<()> {
        require_named(result.ty())?;
        let operation = builtin(op)?;
        let (rule, element) = (Rule::Combine(operation), element(operation, result.datatype())?);
        let is_one = |bytes| bytes == element.size();
        if let Some(place) = target.0
            && is_one(place.bytes())
            && is_one(result.bytes())
            && origin.map_or(operation == Builtin::NoOp, |origin| is_one(origin.bytes()))
        {
            let operand = origin.map_or(std::ptr::null(), |origin| origin.base().cast_const());
            let update = ElementUpdate { rule, element, operand, result: Some(result.base()) };
            // SAFETY: each buffer is one element of a named type, which starts at its base.
            if unsafe { self.window.update_at_once(update, place.rank, place.displacement) } {
                return Ok(());
            }
        }
        let operand = origin.map_or_else(Cursor::empty, |origin| origin.cursor());
        self.update_one(Update { rule, element, operand, result: Some(result.cursor()) }, target)
    }

    /// `MPI_Compare_and_swap`. All four are one item of the same type.
    #[inline]
    pub fn compare_and_swap(
        &self,
        origin: Buffer,
        compare: Buffer,
        result: Buffer,
        target: Target,
    ) -> Result<()> {
        let element = require_named(result.ty())?;
        if !element.is_swappable() {
            return fail!(Type, "{} is not an integer, logical or byte type", element.name());
        }
        let mut values = [0_u128; 2];
        // SAFETY: two of the widest integers fit, and the window is done with them on return.
        let operand = unsafe { Cursor::bytes(values.as_mut_ptr().cast(), 2 * element.size()) };
        let mut writer = operand.clone();
        writer.copy_from(&mut compare.cursor());
        writer.copy_from(&mut origin.cursor());
        self.update_one(
            Update { rule: Rule::CompareAndSwap, element, operand, result: Some(result.cursor()) },
            target,
        )
    }

    #[inline(never)]
    fn update_one(&self, update: Update, target: Target) -> Result<()> {
        if let Some(target) = target.0 {
            self.window.accumulate(update, target, Completion::Implicit)?;
        }
        Ok(())
    }

    fn update(
        &self,
        origin: Option<Buffer>,
        result: Option<Buffer>,
        target: Target,
        operation: Builtin,
        completion: Completion,
    ) -> Result<Request> {
        let Some(target) = target.0 else { return Ok(Request::done()) };
        let bytes = target.bytes();
        // Where there is no element, no operation is undefined.
        let operation = if bytes == 0 { Builtin::NoOp } else { operation };
        let element = element(operation, target.datatype)?;
        if let Some(origin) = origin {
            require_room(origin.bytes(), bytes, "target")?;
            let given = origin.bytes();
            if given < bytes && (result.is_some() || !given.is_multiple_of(element.size())) {
                return fail!(Count, "the origin has {given} bytes for a target of {bytes}");
            }
        }
        if let Some(result) = result {
            require_room(bytes, result.bytes(), "result buffer")?;
        }
        if operation.is_arithmetic() && bytes > 0 {
            let mut buffers = origin.into_iter().chain(result).filter(|buffer| buffer.bytes() > 0);
            buffers.try_for_each(|buffer| require_same_elements(buffer, element))?;
        }
        let update = Update {
            rule: Rule::Combine(operation),
            element,
            operand: origin.map_or_else(Cursor::empty, |origin| origin.cursor()),
            result: result.map(|result| result.cursor()),
        };
        Ok(self.window.accumulate(update, target, completion)?.into())
    }
}
