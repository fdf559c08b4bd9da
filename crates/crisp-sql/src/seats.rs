//! A semaphore with several queues, which shares its seats out evenly between them.
//!
//! A free seat goes to the waiting queue that holds the fewest, and equals take turns. So queues
//! get equal seat-time whatever their requests cost, and nothing has to be estimated or remembered.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::UserQueue;

/// A number of seats. A clone is another handle on the same ones.
#[derive(Clone)]
pub struct Seats(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    limit: usize,
    held: usize,
    waiting: usize,
    peak_demand: usize,
    /// Numbers the waiters and the turns.
    clock: u64,
    /// Only those that hold or await a seat.
    queues: Vec<Queue>,
}

struct Queue {
    id: u64,
    held: usize,
    last_turn: u64,
    waiters: VecDeque<(u64, oneshot::Sender<()>)>,
}

/// A seat, or a place in a queue for one. Dropping it gives up either.
pub struct Seat {
    seats: Seats,
    queue: u64,
    wait: Option<Wait>,
}

struct Wait {
    number: u64,
    granted: oneshot::Receiver<()>,
}

impl Seats {
    pub fn new(limit: usize) -> Self {
        Self(Arc::new(Mutex::new(State { limit, ..State::default() })))
    }

    /// Seats that are held beyond a lower limit stay with their holders.
    pub fn set_limit(&self, limit: usize) {
        let mut state = self.0.lock();
        state.limit = limit;
        state.dispatch();
    }

    /// The most seats that were claimed at once since the last call.
    pub fn take_peak_demand(&self) -> usize {
        let mut state = self.0.lock();
        let demand = state.held + state.waiting;
        std::mem::replace(&mut state.peak_demand, demand)
    }

    /// How many are held, which may be more than a limit that was just lowered.
    pub(crate) fn held(&self) -> usize {
        self.0.lock().held
    }

    /// Whether no seat is free, and `user` holds or awaits several.
    pub fn are_crowded_by(&self, user: UserQueue) -> bool {
        let state = self.0.lock();
        state.held >= state.limit
            && state.queue(user.0).is_some_and(|queue| queue.held + queue.waiters.len() > 1)
    }

    /// Joins the current user's queue, however long it is.
    pub fn line_up(&self) -> Seat {
        let queue = UserQueue::current().0;
        let wait = self.0.lock().enter(queue);
        Seat { seats: self.clone(), queue, wait }
    }

    /// Joins the shortest of the queues in `hand`. `None` if `queue_length_limit` wait there already.
    pub fn claim(&self, hand: &[u64], queue_length_limit: usize) -> Option<Seat> {
        let mut state = self.0.lock();
        state.peak_demand = state.peak_demand.max(state.held + state.waiting + 1);
        let load = |id| state.queue(id).map_or((0, 0), |queue| (queue.waiters.len(), queue.held));
        let ((length, _), queue) =
            hand.iter().map(|&id| (load(id), id)).min_by_key(|(load, _)| *load)?;
        let has_room = state.held < state.limit || length < queue_length_limit;
        has_room.then(|| Seat { seats: self.clone(), queue, wait: state.enter(queue) })
    }
}

impl State {
    /// Takes a free seat, or else a place at the end of the queue.
    fn enter(&mut self, id: u64) -> Option<Wait> {
        self.clock += 1;
        let index = self.position(id).unwrap_or_else(|| {
            let waiters = VecDeque::new();
            self.queues.push(Queue { id, held: 0, last_turn: self.clock, waiters });
            self.queues.len() - 1
        });
        let queue = &mut self.queues[index];
        if self.held < self.limit {
            queue.held += 1;
            self.held += 1;
            return None;
        }
        let (grant, granted) = oneshot::channel();
        queue.waiters.push_back((self.clock, grant));
        self.waiting += 1;
        Some(Wait { number: self.clock, granted })
    }

    fn position(&self, id: u64) -> Option<usize> {
        self.queues.iter().position(|queue| queue.id == id)
    }

    fn queue(&self, id: u64) -> Option<&Queue> {
        self.queues.iter().find(|queue| queue.id == id)
    }

    fn dispatch(&mut self) {
        while self.waiting > 0 && self.held < self.limit {
            let waiting = self.queues.iter_mut().filter(|queue| !queue.waiters.is_empty());
            let next = waiting.min_by_key(|queue| (queue.held, queue.last_turn));
            let Some(queue) = next else { return };
            let Some((_, grant)) = queue.waiters.pop_front() else { return };
            // A receiver goes only after its `Seat` has left the queue.
            let _ = grant.send(());
            self.clock += 1;
            queue.last_turn = self.clock;
            queue.held += 1;
            self.held += 1;
            self.waiting -= 1;
        }
    }
}

impl Seat {
    /// Waits for the seat, for at most `patience`, and says whether it came. It may be called again.
    pub async fn wait(&mut self, patience: Duration) -> bool {
        if let Some(Wait { granted, .. }) = &mut self.wait
            && tokio::time::timeout(patience, granted).await.is_ok()
        {
            self.wait = None;
        }
        !self.is_awaited()
    }

    pub(crate) fn is_awaited(&self) -> bool {
        self.wait.is_some()
    }

    /// Whether its queue holds less than an even share, and so waits because of the others.
    pub fn is_crowded_out(&self) -> bool {
        let state = self.seats.0.lock();
        let share = (state.limit / state.queues.len().max(1)).max(1);
        state.queue(self.queue).is_some_and(|queue| queue.held < share)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut guard = self.seats.0.lock();
        let state = &mut *guard;
        let Some(index) = state.position(self.queue) else { return };
        let queue = &mut state.queues[index];
        let place = self.wait.as_ref().and_then(|wait| {
            queue.waiters.binary_search_by_key(&wait.number, |(waiter, _)| *waiter).ok()
        });
        if let Some(place) = place {
            queue.waiters.remove(place);
            state.waiting -= 1;
        } else {
            queue.held -= 1;
            state.held -= 1;
        }
        if queue.held == 0 && queue.waiters.is_empty() {
            state.queues.swap_remove(index);
        }
        state.dispatch();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claims(seats: &Seats, queues: &[u64]) -> Vec<Seat> {
        queues.iter().map(|&queue| seats.claim(&[queue], usize::MAX).unwrap()).collect()
    }

    async fn seated(claims: &mut [Seat]) -> Vec<usize> {
        let mut found = Vec::new();
        for (index, claim) in claims.iter_mut().enumerate() {
            found.extend(claim.wait(Duration::ZERO).await.then_some(index));
        }
        found
    }

    #[tokio::test(start_paused = true)]
    async fn freed_seats_go_to_the_queue_that_holds_the_fewest() {
        let seats = Seats::new(4);
        let mut flood = claims(&seats, &[1; 20]);
        let mut other = claims(&seats, &[2; 5]);
        assert!(other[0].is_crowded_out() && !flood[9].is_crowded_out());
        flood.drain(..3);
        assert_eq!((seated(&mut flood).await, seated(&mut other).await), (vec![0, 1], vec![0, 1]));
    }

    #[tokio::test(start_paused = true)]
    async fn queues_take_turns_at_a_single_seat() {
        let mut all = claims(&Seats::new(1), &[1, 1, 1, 1, 2, 2, 3]);
        let mut order = Vec::new();
        while let [index] = seated(&mut all).await[..] {
            order.push(all.remove(index).queue);
        }
        assert_eq!(order, [1, 1, 2, 3, 1, 2, 1]);
    }

    #[test]
    fn a_hand_fills_all_its_queues_and_leaves_room_for_another() {
        let seats = Seats::new(1);
        let flood: Vec<_> = std::iter::from_fn(|| seats.claim(&[1, 2], 3)).collect();
        assert_eq!(flood.len(), 1 + 2 * 3);
        assert!(seats.claim(&[2, 3], 3).is_some() && seats.claim(&[4], 0).is_none());
        assert_eq!(seats.take_peak_demand(), 8);
        drop(flood);
        assert_eq!([seats.take_peak_demand(), seats.take_peak_demand()], [7, 0]);
    }

    #[tokio::test(start_paused = true)]
    async fn no_seat_is_lost_to_a_waiter_that_leaves_or_to_a_new_limit() {
        let seats = Seats::new(1);
        let mut all = claims(&seats, &[1; 7]);
        // One that waits, the holder, and one that has yet to notice its seat.
        for index in [3, 0, 0] {
            all.remove(index);
        }
        seats.set_limit(2);
        assert_eq!(seated(&mut all).await, [0, 1]);
        seats.set_limit(1);
        all.remove(0);
        assert_eq!(seated(&mut all).await, [0]);
        drop(all);
        let state = seats.0.lock();
        assert_eq!((state.held, state.waiting, state.queues.len()), (0, 0, 0));
    }
}
