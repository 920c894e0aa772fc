//! The profile as plain text.

use super::totals::{Table, Totals};

pub fn text(totals: &Totals) -> String {
    let mut lines = vec![format!("profile: {}", totals.headline())];
    lines.extend([totals.calls(), totals.sizes()].into_iter().flat_map(align));
    lines.extend(totals.imbalance().map(|text| format!("  imbalance: {text}")));
    lines.join("\n")
}

fn align(Table { heads, mut rows }: Table) -> Vec<String> {
    if !rows.is_empty() {
        rows.insert(0, heads.iter().map(|head| head.to_string()).collect());
    }
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..heads.len()).map(width).collect();
    let cell = |(column, text): (usize, &String)| match widths[column] {
        width if column == 0 || column + 1 == heads.len() => format!("  {text:<width$}"),
        width => format!("  {text:>width$}"),
    };
    let line =
        |row: &Vec<String>| row.iter().enumerate().map(cell).collect::<String>().trim_end().into();
    rows.iter().map(line).collect()
}
