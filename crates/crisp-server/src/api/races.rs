//! Starts a write over when another program or replica changed the object in between.

use std::time::Duration;

use crisp_store::Error;

/// Beyond this the row changes faster than it can be written, and the client is told.
const MAX_RACES: u32 = 40;

/// Pauses before the next attempt, and counts it in `races`.
pub(super) async fn start_over(races: &mut u32) -> Result<(), Error> {
    *races += 1;
    if *races > MAX_RACES {
        return Err(Error::Raced);
    }
    let longest_pause = 250 << (*races).min(8);
    tokio::time::sleep(Duration::from_micros(rand::random_range(0..longest_pause))).await;
    Ok(())
}
