#![cfg(test)]

mod control_plane;
mod databases;
mod lifecycle;
