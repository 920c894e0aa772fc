//! The profile as one web page, which has no script and loads nothing.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use super::totals::{Rank, Table, Totals};
use super::units;
use crate::diagnosis::name_ranks;

/// The most bars, and rows and columns of the heat map. More ranks share them with their
/// neighbours.
const BINS: usize = 256;
/// The most bins that are labelled on an axis.
const LABELS: usize = 16;
/// The room for labels at the edge of a plot.
const MARGIN: f64 = 64.0;

pub fn write(out: &mut dyn Write, title: &str, totals: &Totals) -> Result<()> {
    let (title, style) = (escape(title), include_str!("page.css"));
    writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
    writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    writeln!(out, "<title>Profile of {title}</title>\n<style>\n{style}</style>")?;
    writeln!(out, "<h1>Profile of {title}</h1>\n<p>{}.</p>", totals.headline())?;
    if !totals.ranks.is_empty() {
        let width = totals.ranks.len().div_ceil(BINS);
        let bins: Vec<_> = totals.ranks.chunks(width).collect();
        writeln!(out, "<h2>Computing and waiting</h2>")?;
        totals.imbalance().map_or(Ok(()), |text| writeln!(out, "<p>Imbalance: {text}.</p>"))?;
        bars(out, &bins)?;
        writeln!(out, "<h2>Time in each call</h2>")?;
        table(out, totals.calls())?;
        writeln!(out, "<h2>Who sent how much to whom</h2>")?;
        heat_map(out, totals, &bins)?;
        writeln!(out, "<h2>Message sizes</h2>")?;
        table(out, totals.sizes())?;
    }
    writeln!(out, "</html>")
}

fn table(out: &mut dyn Write, Table { heads, rows }: Table) -> Result<()> {
    let heads: String = heads.iter().map(|head| format!("<th>{head}</th>")).collect();
    writeln!(out, "<div><table>\n<tr>{heads}</tr>")?;
    for row in rows {
        let cells: String = row.iter().map(|cell| format!("<td>{}</td>", escape(cell))).collect();
        writeln!(out, "<tr>{cells}</tr>")?;
    }
    writeln!(out, "</table></div>")
}

/// For each bin, the mean of its ranks' time outside MPI, and above that their time inside.
fn bars(out: &mut dyn Write, bins: &[&[Rank]]) -> Result<()> {
    const WIDTH: f64 = 800.0;
    const HEIGHT: f64 = 200.0;
    const TOP: f64 = 12.0;
    let mean =
        |bin: &[Rank], part: fn(&Rank) -> u64| bin.iter().map(part).sum::<u64>() / bin.len() as u64;
    let times: Vec<_> =
        bins.iter().map(|bin| [mean(bin, |it| it.computing), mean(bin, |it| it.in_mpi)]).collect();
    let longest =
        times.iter().map(|[computing, in_mpi]| computing + in_mpi).max().unwrap_or(0).max(1);
    let step = WIDTH / bins.len() as f64;
    let (width, base) = (if step > 8.0 { 0.8 * step } else { step }, TOP + HEIGHT);
    writeln!(out, r#"<p><b class="computing">■</b> computing <b class="mpi">■</b> in MPI</p>"#)?;
    open_plot(out, "time", "Time of each rank", MARGIN + WIDTH + 8.0, base + 40.0)?;
    for (place, (bin, parts)) in bins.iter().zip(times).enumerate() {
        let (x, mut y) = (MARGIN + step * place as f64 + (step - width) / 2.0, base);
        for (time, (class, doing)) in
            parts.into_iter().zip([("computing", "computing"), ("mpi", "in MPI")])
        {
            let height = HEIGHT * time as f64 / longest as f64;
            y -= height;
            let tip = format!("{}: {} {doing}", name(bin), units::time(time));
            rectangle(out, class, [x, y, width, height], 1.0, &tip)?;
        }
    }
    for part in 0..=2 {
        let y = base - HEIGHT * part as f64 / 2.0;
        text(out, MARGIN - 6.0, y + 4.0, "end", &units::time(longest * part / 2))?;
    }
    for (middle, label) in labels(bins, step) {
        text(out, MARGIN + middle, base + 16.0, "middle", &label)?;
    }
    text(out, MARGIN + WIDTH / 2.0, base + 34.0, "middle", "rank")?;
    writeln!(out, "</svg>")
}

fn heat_map(out: &mut dyn Write, totals: &Totals, bins: &[&[Rank]]) -> Result<()> {
    const SIDE: f64 = 512.0;
    /// A cell that has any message can be told from one that has none.
    const FAINTEST: f64 = 0.15;
    let (mut cells, width) = (BTreeMap::<_, (u64, u64)>::new(), bins[0].len());
    for (&(from, to), &(bytes, messages)) in &totals.traffic {
        let cell = cells.entry((from / width, to / width)).or_default();
        *cell = (cell.0 + bytes, cell.1 + messages);
    }
    let Some(most) = cells.values().map(|(bytes, _)| *bytes).max() else {
        return writeln!(out, "<p>No message was sent.</p>");
    };
    let (step, scale) = (SIDE / bins.len() as f64, units::bytes(most));
    writeln!(
        out,
        "<p>Collectives' messages count too. The strongest colour is {scale}; point at a cell for its own figure.</p>"
    )?;
    open_plot(
        out,
        "traffic",
        "Bytes from each rank to each other",
        MARGIN + SIDE + 8.0,
        MARGIN + SIDE,
    )?;
    rectangle(out, "ground", [MARGIN, MARGIN, SIDE, SIDE], 1.0, "no message")?;
    for ((from, to), (bytes, messages)) in cells {
        let amount = format!("{} in {}", units::bytes(bytes), units::count(messages, "message"));
        let tip = format!("{} to {}: {amount}", name(bins[from]), name(bins[to]));
        let strength = FAINTEST + (1.0 - FAINTEST) * bytes as f64 / most.max(1) as f64;
        let place = [MARGIN + step * to as f64, MARGIN + step * from as f64, step, step];
        rectangle(out, "sent", place, strength, &tip)?;
    }
    for (middle, label) in labels(bins, step) {
        text(out, MARGIN + middle, MARGIN - 6.0, "middle", &label)?;
        text(out, MARGIN - 6.0, MARGIN + middle + 4.0, "end", &label)?;
    }
    text(out, MARGIN + SIDE / 2.0, MARGIN - 26.0, "middle", "receiver")?;
    let y = MARGIN + SIDE / 2.0;
    writeln!(
        out,
        r#"<text transform="translate(20 {y}) rotate(-90)" text-anchor="middle">sender</text>"#
    )?;
    writeln!(out, "</svg>")
}

fn name(bin: &[Rank]) -> String {
    name_ranks(bin.iter().map(|rank| rank.seat))
}

/// The middles of some bins along an axis, with their first rank as in `3`, or `1.3` in a spawned
/// job.
fn labels(bins: &[&[Rank]], step: f64) -> impl Iterator<Item = (f64, String)> {
    bins.iter().enumerate().step_by(bins.len().div_ceil(LABELS)).map(move |(place, bin)| {
        let (job, rank) = (bin[0].seat.job, bin[0].seat.rank);
        (
            step * (place as f64 + 0.5),
            if job == 0 { rank.to_string() } else { format!("{job}.{rank}") },
        )
    })
}

fn open_plot(out: &mut dyn Write, id: &str, label: &str, width: f64, height: f64) -> Result<()> {
    writeln!(
        out,
        r#"<svg id="{id}" role="img" aria-label="{label}" viewBox="0 0 {width} {height}">"#
    )
}

fn rectangle(
    out: &mut dyn Write,
    class: &str,
    place: [f64; 4],
    opacity: f64,
    tip: &str,
) -> Result<()> {
    let [x, y, width, height] = place;
    let place = format!(r#"x="{x:.3}" y="{y:.3}" width="{width:.3}" height="{height:.3}""#);
    writeln!(
        out,
        r#"<rect class="{class}" {place} opacity="{opacity:.2}"><title>{tip}</title></rect>"#
    )
}

fn text(out: &mut dyn Write, x: f64, y: f64, anchor: &str, words: &str) -> Result<()> {
    writeln!(out, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{words}</text>"#)
}

/// For text between tags. No user's text goes into an attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
