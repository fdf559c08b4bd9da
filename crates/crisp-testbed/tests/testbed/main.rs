#![cfg(test)]

mod aggregation;
mod control_plane;
mod databases;
mod faults;
mod lifecycle;
