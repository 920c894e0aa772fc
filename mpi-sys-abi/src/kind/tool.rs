//! The kinds of the tool interface, where a query ignores any output whose pointer is null.

use std::ffi::{c_char, c_int, c_void};
use std::marker::PhantomData;
use std::sync::Arc;

use runtime::tool::control::Scope;
use runtime::tool::enumeration::Enumeration;
use runtime::tool::performance::Behaviour;
use runtime::tool::registration::{DroppedHandler, FreeHandler, Listener, Safety};
use runtime::tool::source::Order;
use runtime::tool::{Binding, Handle as ToolHandle, Verbosity};
use runtime::types::Predefined;
use runtime::{Comm, Hints, Info, Type, fail};

use super::choice::choice;
use super::{Choice, Place, Room, Sink, array_mut, length, output, sink};
use crate::fault::Checked;
use crate::handle::{Handle, ObjectHandle};
use crate::{Abi, Raw};

/// `MPI_T_event_cb_function`.
pub type EventFn = unsafe extern "C-unwind" fn(usize, usize, c_int, *mut c_void);
/// `MPI_T_event_free_cb_function`.
pub type EventFreeFn = unsafe extern "C-unwind" fn(usize, c_int, *mut c_void);
/// `MPI_T_event_dropped_cb_function`.
pub type EventDroppedFn = unsafe extern "C-unwind" fn(i64, usize, c_int, c_int, *mut c_void);

choice!(Verbosity, ToolInvalid, {
    T_VERBOSITY_USER_BASIC => User,
    T_VERBOSITY_TUNER_BASIC => Tuner,
});

choice!(Binding, ToolInvalid, {
    T_BIND_NO_OBJECT => Process,
    T_BIND_MPI_COMM => Comm,
});

choice!(Scope, ToolInvalid, {
    T_SCOPE_READONLY => ReadOnly,
    T_SCOPE_LOCAL => Local,
    T_SCOPE_ALL_EQ => AllEqual,
});

choice!(Behaviour, ToolInvalid, {
    T_PVAR_CLASS_LEVEL => Level,
    T_PVAR_CLASS_COUNTER => Counter,
    T_PVAR_CLASS_AGGREGATE => Aggregate,
    T_PVAR_CLASS_TIMER => Timer,
});

choice!(Order, ToolInvalid, { T_SOURCE_ORDERED => Ordered });

choice!(Safety, ToolInvalid, {
    T_CB_REQUIRE_NONE => None,
    T_CB_REQUIRE_MPI_RESTRICTED => MpiRestricted,
    T_CB_REQUIRE_THREAD_SAFE => ThreadSafe,
    T_CB_REQUIRE_ASYNC_SIGNAL_SAFE => AsyncSignalSafe,
});

/// The class of a performance variable, if it is one that ours have.
pub fn pvar_class<A: Abi>(raw: c_int) -> Checked<Option<Behaviour>> {
    Ok(Behaviour::from_constant::<A>(raw).ok())
}

/// The handle of a performance variable. `MPI_T_PVAR_ALL_HANDLES` is `None`.
pub fn pvar_or_all<A: Abi>(raw: usize) -> Checked<Option<ToolHandle>> {
    Ok((raw.cast_signed() != A::T_PVAR_ALL_HANDLES).then_some(raw))
}

/// Where a handle of the tool interface is returned.
pub unsafe fn new_tool_handle<A: Abi>(raw: *mut usize) -> Checked<impl Sink<ToolHandle>> {
    // SAFETY: the crate's contract.
    unsafe { output(raw, |handle| handle) }
}

/// A handle that the call frees, and so sets to null, which is 0 in every ABI.
pub unsafe fn spent_tool_handle<A: Abi>(raw: *mut usize) -> Checked<(ToolHandle, impl FnOnce())> {
    // SAFETY: the crate's contract.
    let place = unsafe { Place::new(raw)? };
    Ok((place.get(), move || place.set(0)))
}

/// The communicator whose handle is at an address, if there is one.
pub unsafe fn bound_comm<A: Abi>(raw: *mut c_void) -> Checked<Option<&'static Comm>> {
    // SAFETY: the crate's contract.
    Ok(unsafe { Comm::from_pointer::<A>(raw.cast::<Raw<A>>()) }.ok())
}

/// Where a variable's new value is.
pub unsafe fn tool_value<A: Abi>(raw: *const c_void) -> Checked<*const c_void> {
    if raw.is_null() { fail!(Arg, "the pointer is null")? } else { Ok(raw) }
}

/// Where the bytes of a value are returned.
pub unsafe fn tool_value_out<A: Abi>(raw: *mut c_void) -> Checked<impl Sink<Vec<u8>>> {
    // SAFETY: the crate's contract.
    unsafe { tool_value::<A>(raw)? };
    // SAFETY: the crate's contract.
    Ok(sink(move |bytes: Vec<u8>| unsafe { raw.copy_from(bytes.as_ptr().cast(), bytes.len()) }))
}

/// Like [`output`], but converts and stores nothing if the pointer is null.
unsafe fn wanted<T, C: Copy>(raw: *mut C, convert: impl FnOnce(T) -> C) -> Checked<impl Sink<T>> {
    // SAFETY: the crate's contract.
    let place = unsafe { Place::new(raw) };
    Ok(sink(move |value| _ = place.map(|place| place.set(convert(value)))))
}

/// Where the length of a list may be returned.
pub unsafe fn wanted_length<A: Abi>(raw: *mut c_int) -> Checked<impl Sink<usize>> {
    // SAFETY: the crate's contract.
    unsafe { wanted(raw, |len: usize| len as c_int) }
}

/// Takes a number or a truth value, and stores it unless the pointer is null.
pub struct WantedInt(Option<Place<c_int>>);

impl<T: Into<c_int>> Sink<T> for WantedInt {
    fn put(self, value: T) -> Checked<()> {
        if let Some(place) = self.0 {
            place.set(value.into());
        }
        Ok(())
    }
}

/// Where a number or a truth value may be returned.
pub unsafe fn wanted_int<A: Abi>(raw: *mut c_int) -> Checked<WantedInt> {
    // SAFETY: the crate's contract.
    Ok(WantedInt(unsafe { Place::new(raw) }.ok()))
}

/// Takes a choice of any type, and stores its constant unless the pointer is null.
pub struct WantedConstant<A>(WantedInt, PhantomData<A>);

impl<A: Abi, T: Choice> Sink<T> for WantedConstant<A> {
    fn put(self, value: T) -> Checked<()> {
        self.0.put(value.constant::<A>())
    }
}

/// Where a constant may be returned.
pub unsafe fn wanted_constant<A: Abi>(raw: *mut c_int) -> Checked<WantedConstant<A>> {
    // SAFETY: the crate's contract.
    Ok(WantedConstant(unsafe { wanted_int::<A>(raw)? }, PhantomData))
}

/// Where an `MPI_Count` may be returned.
pub unsafe fn wanted_count<A: Abi>(raw: *mut i64) -> Checked<impl Sink<i64>> {
    // SAFETY: the crate's contract.
    unsafe { wanted(raw, |count| count) }
}

/// Where a datatype may be returned.
pub unsafe fn wanted_datatype<A: Abi>(raw: *mut Raw<A>) -> Checked<impl Sink<Predefined>> {
    // SAFETY: the crate's contract.
    unsafe { wanted(raw, named_type::<A>) }
}

fn named_type<A: Abi>(named: Predefined) -> Raw<A> {
    Type::raw::<A, _>(Some(named as u32))
}

/// Where an enumeration, or `MPI_T_ENUM_NULL`, may be returned.
pub unsafe fn wanted_enum<A: Abi>(raw: *mut usize) -> Checked<impl Sink<Option<Enumeration>>> {
    let null = A::T_ENUM_NULL.cast_unsigned();
    // SAFETY: the crate's contract.
    unsafe { wanted(raw, move |names: Option<_>| names.map_or(null, Enumeration::handle)) }
}

/// Where a new info object may be returned.
pub unsafe fn wanted_info<A: Abi>(raw: *mut Raw<A>) -> Checked<impl Sink<Hints>> {
    // SAFETY: the crate's contract.
    unsafe { wanted(raw, |hints| Info::raw::<A, _>(Some(Info::from_hints(hints).get()))) }
}

/// Where a string may be returned, with a length that says how much room there is and then how
/// much the whole string needs.
pub unsafe fn wanted_string<A: Abi>(
    raw: *mut c_char,
    len: *mut c_int,
) -> Checked<impl Sink<&'static str>> {
    // SAFETY: the crate's contract.
    let len = unsafe { Place::new(len) }.ok();
    let size = len.filter(|_| !raw.is_null()).map_or(0, |len| len.get().max(0));
    // SAFETY: the crate's contract.
    let room = unsafe { Room::new(raw, size as usize)? };
    Ok(sink(move |text: &str| {
        room.fill(text);
        len.into_iter().for_each(|len| len.set(text.len() as c_int + 1));
    }))
}

/// Where the layout of an event may be returned, with a number that says how much room there is
/// and then how many elements the event has.
pub unsafe fn wanted_layout<A: Abi>(
    datatypes: *mut Raw<A>,
    displacements: *mut isize,
    number: *mut c_int,
) -> Checked<impl Sink<&'static [(Predefined, isize)]>> {
    // SAFETY: the crate's contract.
    let number = unsafe { Place::new(number) }.ok();
    Ok(sink(move |elements: &[(Predefined, isize)]| {
        let Some(number) = number else { return };
        let room = if datatypes.is_null() && displacements.is_null() { 0 } else { number.get() };
        for (index, &(named, displacement)) in (0..room.max(0) as usize).zip(elements) {
            // SAFETY: the crate's contract.
            unsafe {
                if !datatypes.is_null() {
                    datatypes.add(index).write(named_type::<A>(named));
                }
                if !displacements.is_null() {
                    displacements.add(index).write(displacement);
                }
            }
        }
        number.set(elements.len() as c_int);
    }))
}

/// Where at most `len` indices are returned.
pub unsafe fn member_indices<A: Abi>(
    len: c_int,
    raw: *mut c_int,
) -> Checked<impl Sink<Vec<usize>>> {
    // SAFETY: the crate's contract.
    let places = unsafe { array_mut(raw, length::<A>(len)?)? };
    Ok(sink(|indices: Vec<usize>| {
        places.iter_mut().zip(indices).for_each(|(place, index)| *place = index as c_int);
    }))
}

/// A callback for events and its data, or none.
pub unsafe fn event_listener<A: Abi>(
    user_data: *mut c_void,
    function: Option<EventFn>,
) -> Checked<Option<Listener>> {
    let user_data = user_data.expose_provenance();
    Ok(function.map(|function| Listener {
        user_data,
        // SAFETY: the crate's contract.
        call: Arc::new(move |instance, registration| unsafe {
            function(instance, registration, A::T_CB_REQUIRE_NONE, user_data as *mut c_void);
        }),
    }))
}

/// A callback for dropped events, or none.
pub unsafe fn dropped_handler<A: Abi>(
    function: Option<EventDroppedFn>,
) -> Checked<Option<DroppedHandler>> {
    Ok(function.map(|function| -> DroppedHandler {
        // SAFETY: the crate's contract.
        Arc::new(move |count, registration, source, user_data| unsafe {
            let user_data = user_data as *mut c_void;
            function(count.cast_signed(), registration, source, A::T_CB_REQUIRE_NONE, user_data);
        })
    }))
}

/// A callback for the end of a registration and its data, or none.
pub unsafe fn free_handler<A: Abi>(
    user_data: *mut c_void,
    function: Option<EventFreeFn>,
    registration: usize,
) -> Checked<Option<FreeHandler>> {
    let user_data = user_data.expose_provenance();
    Ok(function.map(|function| -> FreeHandler {
        // SAFETY: the crate's contract.
        Box::new(move || unsafe {
            function(registration, A::T_CB_REQUIRE_NONE, user_data as *mut c_void);
        })
    }))
}
