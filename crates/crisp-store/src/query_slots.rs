//! A projection's `maxConcurrentQueries`: who waits for a slot, and who is shed.

use std::time::Duration;

use crisp_sql::{Seat, Seats};

use crate::Error;

/// How long a query waits for a slot before it is shed.
const PATIENCE: Duration = Duration::from_secs(1);

/// A slot, or `Busy`. A user who is kept out by others waits on, up to the query's `timeout`, since
/// their queries may well take more than a second.
pub(crate) async fn take(slots: &Seats, timeout: Duration) -> Result<Seat, Error> {
    let mut slot = slots.line_up();
    let mut waited = Duration::ZERO;
    while !slot.wait(PATIENCE).await {
        waited += PATIENCE;
        if waited >= timeout || !slot.is_crowded_out() {
            return Err(Error::Busy("too many queries of this resource are in flight; try again"));
        }
    }
    Ok(slot)
}

#[cfg(test)]
mod tests {
    use crisp_sql::UserQueue;
    use tokio::time::{Instant, sleep};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn who_holds_the_slots_is_shed_after_a_second_and_another_waits_for_one() {
        let (slots, started) = (Seats::new(1), Instant::now());
        let take_as = async |user, seconds| {
            let slot = UserQueue::of(user).scope(take(&slots, Duration::from_secs(seconds))).await;
            (slot.is_ok(), started.elapsed().as_secs())
        };
        let slow_query = UserQueue::of("flood").scope(take(&slots, PATIENCE)).await.ok().unwrap();
        let end_of_it = async {
            sleep(Duration::from_millis(4500)).await;
            drop(slow_query);
        };
        let (flood, hasty, other, ()) = tokio::join!(
            take_as("flood", 10),
            take_as("hasty", 2),
            take_as("other", 10),
            end_of_it
        );
        assert_eq!([flood, hasty, other], [(false, 1), (false, 2), (true, 4)]);
    }
}
