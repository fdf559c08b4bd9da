//! Every verb on 10,000 equal objects: in a CRD, and in each kind of projection.

mod arena;
mod chart;
mod operations;
mod report;

use self::arena::{Arena, Durability, Subject};
use self::operations::{Figures, Operation};
use crate::h2load::H2load;

/// What one side did, with one durability.
struct Row {
    subject: Subject,
    durability: Durability,
    /// In the order of [`Operation::ALL`].
    figures: Vec<Figures>,
    /// Times faster than the CRD, likewise.
    ratios: Vec<f64>,
    /// crisp's, or how much the API server's grew.
    peak_megabytes: u64,
}

/// `--quick` leaves out all but PostgreSQL with durability off, and `--write` updates the docs.
pub(crate) fn run() {
    let has_flag = |flag| std::env::args().any(|arg| arg == flag);
    assert!(!(has_flag("--quick") && has_flag("--write")), "the docs need all rows; drop --quick");
    let Some(h2load) = H2load::new() else { return };
    let on_postgres = &Subject::ALL[..3];
    let runs: &[_] = if has_flag("--quick") {
        &[(Durability::Off, on_postgres)]
    } else {
        &[(Durability::Off, &Subject::ALL[..]), (Durability::On, on_postgres)]
    };
    let mut rows = Vec::new();
    for &(durability, subjects) in runs {
        let Some(arena) = Arena::start(durability, subjects) else { return };
        rows.extend(measure(&arena, durability, &h2load));
    }
    let tables = report::tables(&rows);
    println!("{tables}");
    if has_flag("--write") {
        report::write_to_docs(&tables, &chart::svg(&rows));
    }
}

fn measure(arena: &Arena, durability: Durability, h2load: &H2load) -> Vec<Row> {
    let by_operation = Operation::ALL.map(|operation| operation.measure(&arena.sides, h2load));
    let rows = arena.sides.iter().enumerate().map(|(index, side)| Row {
        subject: side.subject,
        durability,
        figures: by_operation.iter().map(|sides| sides[index]).collect(),
        ratios: by_operation.iter().map(|sides| sides[index].times_faster(&sides[0])).collect(),
        peak_megabytes: arena.peak_megabytes(side),
    });
    rows.collect()
}
