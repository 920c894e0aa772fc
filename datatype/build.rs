//! Compiles the arithmetic on the two floating-point types that Rust lacks.

fn main() {
    println!("cargo::rerun-if-changed=src/wide.c");
    cc::Build::new().file("src/wide.c").warnings_into_errors(true).compile("oxmpi_wide");
}
