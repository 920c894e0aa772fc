//! Known answers, limits and errors.

use oxmpi_datatype::Predefined::{self, *};
use oxmpi_datatype::{
    Cursor, DarrayDimension, Datatype, Distribution, Error, MAX_DEPTH, Order, SubarrayDimension,
    TypeClass,
};

fn named(named: Predefined) -> &'static Datatype {
    Datatype::predefined(named)
}

#[test]
fn pairs_are_laid_out_as_c_structures() {
    let layouts = [
        (FloatInt, 8, 8, 8),
        (DoubleInt, 12, 12, 16),
        (ShortInt, 6, 8, 8),
        (LongDoubleInt, 20, 20, 32),
    ];
    for (pair, size, true_extent, extent) in layouts {
        let ty = named(pair);
        assert_eq!((ty.size(), ty.true_extent(), ty.extent()), (size, true_extent, extent));
        assert_eq!((ty.basic(), ty.elements_in(size)), (Some(pair), Some(2)));
    }
}

#[test]
fn markers_stick_through_later_constructors() {
    let blocks = [(1, -3, named(Lb)), (1, 0, named(Int)), (1, 6, named(Ub))];
    let marked = Datatype::structure(blocks).unwrap();
    let twice = marked.contiguous(2).unwrap();
    assert_eq!((twice.lb(), twice.ub(), twice.basic()), (-3, 15, Some(Int)));
    let wider = Datatype::structure([(1, 0, &marked), (1, 100, named(Double))]).unwrap();
    assert_eq!((wider.lb(), wider.ub(), wider.true_extent(), wider.basic()), (-3, 6, 108, None));
    let upper_only = Datatype::structure([(1, 4, named(Int)), (1, 6, named(Ub))]).unwrap();
    assert_eq!((upper_only.lb(), upper_only.ub()), (4, 6));
    let no_data = Datatype::structure([(1, 10, named(Lb))]).unwrap();
    assert_eq!((no_data.lb(), no_data.ub()), (10, 0));
}

#[test]
fn adjacent_blocks_become_contiguous() {
    let mixed = Datatype::structure([(2, 8, named(Int)), (1, 16, named(Double))]).unwrap();
    let array = mixed.vector(1000, 3, 3).unwrap();
    assert!(array.is_contiguous(usize::MAX) && array.true_lb() == 8);
    assert!(named(DoubleInt).is_contiguous(1) && !named(DoubleInt).is_contiguous(2));
}

#[test]
fn a_huge_type_costs_only_its_description() {
    let huge = named(ShortInt).vector(1 << 25, 3, 5).unwrap().vector(1 << 25, 1, 2).unwrap();
    assert_eq!(huge.size(), 18 << 50);
    assert_eq!(huge.elements_in(huge.size() - 4), Some((6 << 50) - 1));
    assert!(huge.encode().len() < 300);
    // SAFETY: nothing is copied.
    let mut cursor = unsafe { Cursor::new(std::ptr::null_mut(), 1, &huge) };
    cursor.skip(huge.size() - 1);
    assert_eq!(cursor.next_span(9).unwrap().0.addr() as isize, huge.true_extent() - 1);
}

#[test]
fn a_child_that_is_used_twice_is_shared() {
    let double = |old: Datatype, _| {
        Datatype::structure([
            (1, 0, &old),
            (1, old.extent(), named(Char)),
            (1, old.extent() + 4, &old),
        ])
        .unwrap()
    };
    assert!((0..50).fold(named(Int).clone(), double).encode().len() < 20_000);
}

#[test]
fn nesting_is_limited_but_never_by_the_stack() {
    let nest = || {
        let (mut deep, mut levels) = (named(Char).clone(), 0);
        let error = loop {
            // Too many runs for a parent to copy, so every level nests.
            let members = (1..10).map(|n| (n, deep.extent() + 16 * n as isize, named(Char)));
            match Datatype::structure([(1, 0, &deep)].into_iter().chain(members)) {
                Ok(deeper) => (deep, levels) = (deeper, levels + 1),
                Err(error) => break error,
            }
        };
        assert_eq!((error, levels), (Error::TooDeep, MAX_DEPTH + 1));
        let deep = Datatype::decode(&deep.encode()).unwrap();
        let (mut data, mut packed) = (vec![7; deep.extent() as usize], vec![0; deep.size()]);
        // SAFETY: both vectors hold one item.
        unsafe { Cursor::new(data.as_mut_ptr(), 1, &deep).pack(packed.as_mut_ptr(), packed.len()) };
        assert!(packed == vec![7; 1 + 45 * levels]);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(nest).unwrap().join().unwrap();
}

#[test]
fn overflow_is_an_error() {
    let (int, most) = (named(Int), isize::MAX);
    let whole = SubarrayDimension { size: 1 << 40, subsize: 1, start: 0 };
    let attempts = [
        int.contiguous(1 << 61),
        int.contiguous(usize::MAX),
        int.vector(2, 1, most),
        int.hvector(1 << 62, 1, 0),
        int.hvector(usize::MAX, 1, isize::MIN),
        int.hindexed([(1, most)]),
        int.hindexed([(1, -most), (1, 8)]),
        int.resized(1, most),
        int.subarray(&[whole, whole], Order::C),
    ];
    for attempt in attempts {
        assert_eq!(attempt.unwrap_err(), Error::Overflow);
    }
}

#[test]
fn a_bad_array_names_its_fault() {
    let text = |attempt: Result<Datatype, Error>| attempt.unwrap_err().to_string();
    let outside = SubarrayDimension { size: 4, subsize: 3, start: 2 };
    assert_eq!(
        text(named(Int).subarray(&[outside], Order::C)),
        "in dimension 0, 3 items from index 2 exceed the size 4"
    );
    let short =
        DarrayDimension { size: 9, distribution: Distribution::Block(Some(4)), processes: 2 };
    let darray = |size, rank| text(named(Int).darray(size, rank, &[short], Order::C));
    assert_eq!(darray(2, 0), "in dimension 0, 2 blocks of 4 do not cover its 9 items");
    assert_eq!(darray(3, 0), "the grid has 2 processes, but size is 3");
    assert_eq!(darray(2, 2), "rank is 2, but size is only 2");
}

#[test]
fn external32_has_its_own_sizes() {
    let check = |ty: Predefined, native: &[u8], expected: &[u8]| {
        let (mut external, mut back) = (vec![0; named(ty).external_size()], vec![9; native.len()]);
        // SAFETY: each side holds one item.
        unsafe {
            named(ty).pack_external(native.as_ptr(), 1, external.as_mut_ptr());
            named(ty).unpack_external(external.as_ptr(), back.as_mut_ptr(), 1);
        }
        assert_eq!((&external[..], &back[..]), (expected, native), "{ty:?}");
    };
    check(Long, &(-2_i64).to_ne_bytes(), &[0xff, 0xff, 0xff, 0xfe]);
    check(UnsignedLong, &0xffff_fffe_u64.to_ne_bytes(), &[0xff, 0xff, 0xff, 0xfe]);
    check(Wchar, &0x20ac_u32.to_ne_bytes(), &[0x20, 0xac]);
    check(CFloatComplex, &[1, 2, 3, 4, 5, 6, 7, 8], &[4, 3, 2, 1, 8, 7, 6, 5]);
    if cfg!(target_arch = "x86_64") {
        // Both are -1.5.
        check(
            LongDouble,
            &(0xbfffc_u128 << 60).to_ne_bytes(),
            &(0xbfff8_u128 << 108).to_be_bytes(),
        );
    }
}

#[test]
fn types_are_found_by_their_properties() {
    assert_eq!(Predefined::match_size(TypeClass::Real, 16), Some(Real16));
    assert_eq!(Predefined::match_size(TypeClass::Integer, 3), None);
    assert_eq!(Predefined::select_kind(TypeClass::Real, 6, 38), Some(Real8));
    assert_eq!(Predefined::select_kind(TypeClass::Complex, 34, 0), None);
    assert_eq!(Predefined::select_kind(TypeClass::Integer, 0, 10), Some(Integer8));
    assert_eq!(Predefined::value_index(Double, Int), Some(DoubleInt));
    assert_eq!(Predefined::value_index(Complex, Complex), None);
}
