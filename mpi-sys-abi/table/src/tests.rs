//! The grammar, on a table of a few lines.

use super::*;

const TYPES: &str = "
Int    int        c_int
Count  int        c_int  large Large
Large  MPI_Count  i64
Comm   MPI_Comm   Raw    handles errors
";

const KINDS: &str = "
in  comm(comm: Comm)
in  rank(rank: Int) [comm]
in  counts(n: Int, counts: Count[n])
out token(token: out Int)
form twice {}() = {}.run()
form twice I{}(token) = {}.start()
";

fn parse(rows: &str) -> Result<Vec<Chapter>> {
    parse::chapters(TYPES, &[("a".into(), rows.into()), ("kinds".into(), KINDS.into())])
}

#[test]
fn a_row_gives_each_form_and_its_large_twin() -> Result<()> {
    let chapters = parse("twice Spread(len sizes: counts,\n    comm) = m::spread")?;
    let functions = &chapters[0].functions;
    let names: Vec<_> = functions.iter().map(|function| &function.name).collect();
    assert_eq!(names, ["MPI_Spread", "MPI_Spread_c", "MPI_Ispread", "MPI_Ispread_c"]);
    assert_eq!(functions[3].body, "m::spread(len, comm)?.start()");
    let sizes = &functions[3].arguments[0].parameters[1];
    assert_eq!((&sizes.ty.c[..], sizes.length.as_deref()), ("MPI_Count", Some("len")));
    Ok(())
}

#[test]
fn an_argument_is_checked_after_its_context() -> Result<()> {
    let chapters = parse("F(rank[peer], n: Int, peer: comm) = ()")?;
    assert_eq!(parse::conversion_order(&chapters[0].functions[0])?, [1, 2, 0]);
    Ok(())
}

#[test]
fn a_function_is_exported_only_by_its_abis() -> Result<()> {
    let chapters = parse("mpich Old(comm) = ()")?;
    assert!(entry::entry_points(&chapters, "mpich").contains("fn PMPI_Old(comm: Raw)"));
    assert!(!entry::entry_points(&chapters, "standard").contains("Old"));
    Ok(())
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (rows, expected) in [
        ("F(nothing) = ()", "a.api:1: unknown kind `nothing`"),
        ("F(x: Float) = ()", "a.api:1: unknown type `Float`"),
        ("\nF(x: counts) = ()", "a.api:2: `counts` takes 2 names"),
        ("F() = ()\nmpich F() = ()", "a.api:2: a second MPI_F"),
        ("F(a: rank[b], b: rank[a]) = ()", "a.api:1: the arguments need one another"),
        ("thrice F() = ()", "a.api:1: unknown `thrice`"),
    ] {
        assert_eq!(format!("{:#}", parse(rows).unwrap_err()), expected);
    }
}
