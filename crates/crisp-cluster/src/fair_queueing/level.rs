//! A priority level: its seats, and what it does with a request that finds none.

use crisp_server::Ticket;
use crisp_store::Seats;
use k8s_openapi::api::flowcontrol::v1::{LimitResponse, PriorityLevelConfiguration};
use kube::ResourceExt;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::shares::Share;

pub(super) struct Level {
    pub(super) uid: String,
    pub(super) share: Share,
    pub(super) seats: Seats,
    /// `None` if the level is exempt.
    queuing: Option<Queuing>,
}

#[derive(Clone, Copy)]
struct Queuing {
    queues: usize,
    hand_size: usize,
    queue_length_limit: usize,
}

impl Level {
    /// The API server has filled in every default.
    pub(super) fn new(
        object: &PriorityLevelConfiguration,
        previous: Option<&Self>,
    ) -> Option<Self> {
        let spec = object.spec.as_ref()?;
        let (share, queuing) = match &spec.limited {
            Some(limited) => (
                Share {
                    shares: count(limited.nominal_concurrency_shares),
                    lendable_percent: count(limited.lendable_percent),
                    borrowing_limit_percent: limited.borrowing_limit_percent.map(Some).map(count),
                },
                Some(Queuing::new(limited.limit_response.as_ref())),
            ),
            None => {
                let exempt = spec.exempt.clone().unwrap_or_default();
                let share = Share {
                    shares: count(exempt.nominal_concurrency_shares),
                    lendable_percent: count(exempt.lendable_percent),
                    borrowing_limit_percent: Some(0),
                };
                (share, None)
            }
        };
        let seats = previous.map_or_else(|| Seats::new(0), |previous| previous.seats.clone());
        Some(Self { uid: object.uid().unwrap_or_default(), share, seats, queuing })
    }

    /// As in the API server, a level with no seat still runs one request at a time.
    pub(super) fn set_limit(&self, limit: usize) {
        self.seats.set_limit(if self.queuing.is_some() { limit.max(1) } else { usize::MAX });
    }

    pub(super) fn enqueue(&self, flow: u64) -> Ticket {
        let Some(queuing) = self.queuing else { return Ticket::Exempt };
        let seat = self.seats.claim(&queuing.hand(flow), queuing.queue_length_limit);
        seat.map_or(Ticket::Rejected, Ticket::Queued)
    }
}

impl Queuing {
    /// `Reject` is one queue with no room.
    fn new(response: Option<&LimitResponse>) -> Self {
        let given = response.and_then(|response| response.queuing.clone()).unwrap_or_default();
        let queues = count(given.queues).max(1);
        let hand_size = count(given.hand_size).clamp(1, queues);
        Self { queues, hand_size, queue_length_limit: count(given.queue_length_limit) }
    }

    /// The queues that a flow may use. They are few, so another flow seldom has them all.
    fn hand(self, flow: u64) -> Vec<u64> {
        let mut deck = SmallRng::seed_from_u64(flow);
        let hand = rand::seq::index::sample(&mut deck, self.queues, self.hand_size);
        hand.into_iter().map(|queue| queue as u64).collect()
    }
}

fn count(field: Option<i32>) -> usize {
    field.and_then(|value| value.try_into().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_flow_keeps_its_hand_and_flows_spread_over_all_queues() {
        let queuing = Queuing { queues: 128, hand_size: 6, queue_length_limit: 50 };
        let hands: BTreeSet<BTreeSet<u64>> =
            (0..500).map(|flow| queuing.hand(flow).into_iter().collect()).collect();
        assert_eq!(queuing.hand(7), queuing.hand(7));
        assert!(hands.len() == 500 && hands.iter().all(|hand| hand.len() == 6));
        assert_eq!(hands.into_iter().flatten().collect::<BTreeSet<_>>(), (0..128).collect());
    }
}
