//! Asks a projection and a CRD the same things through one API server, and prints the ratios.
//!
//! `cargo bench -p crisp [-- NAME]`. With no name, it runs all but `soak`.

#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a failure should end the run")]

mod cluster;
mod compare;
mod dry_run;
mod gets;
mod h2load;
mod journal;
mod orders;
mod projections;
mod scale;
mod server;
mod soak;
mod stage;
mod times;
mod usage;
mod vet;
mod watchers;

const BENCHMARKS: [(&str, fn()); 9] = [
    ("compare", compare::run),
    ("scale", scale::run),
    ("gets", gets::run),
    ("dry-run", dry_run::run),
    ("watchers", watchers::run),
    ("projections", projections::run),
    ("journal", journal::run),
    ("vet", vet::run),
    ("soak", soak::run),
];

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names = BENCHMARKS.map(|(name, _)| name);
    for wanted in &chosen {
        assert!(names.contains(&wanted.as_str()), "there is no {wanted:?}; choose from {names:?}");
    }
    for (name, run) in BENCHMARKS {
        if (chosen.is_empty() && name != "soak") || chosen.iter().any(|wanted| wanted == name) {
            run();
        }
    }
}
