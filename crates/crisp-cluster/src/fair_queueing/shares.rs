//! How many seats each priority level has, after lending and borrowing.

/// A level's claim on the server's seats.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) shares: usize,
    pub(super) lendable_percent: usize,
    /// `None` is no limit.
    pub(super) borrowing_limit_percent: Option<usize>,
}

/// The limit of each level, given its share and the most seats that it has lately wanted.
pub(super) fn limits(seats: usize, levels: &[(Share, usize)]) -> Vec<usize> {
    let all_shares = levels.iter().map(|(share, _)| share.shares).sum::<usize>().max(1);
    let (mut nominals, mut offers, mut needs) = (Vec::new(), Vec::new(), Vec::new());
    for &(share, demand) in levels {
        let nominal = seats.saturating_mul(share.shares).div_ceil(all_shares);
        let part = |percent: usize| nominal.saturating_mul(percent).saturating_add(50) / 100;
        let borrowable = share.borrowing_limit_percent.map_or(usize::MAX, part);
        nominals.push(nominal);
        offers.push(nominal.saturating_sub(demand).min(part(share.lendable_percent)));
        needs.push(demand.saturating_sub(nominal).min(borrowable));
    }
    let borrowed = spread(offers.iter().sum(), &needs);
    let lent = spread(borrowed.iter().sum(), &offers);
    (0..levels.len()).map(|index| nominals[index] + borrowed[index] - lent[index]).collect()
}

/// Divides `total` as evenly as `caps` allow.
fn spread(mut total: usize, caps: &[usize]) -> Vec<usize> {
    let mut smallest_first: Vec<_> = (0..caps.len()).collect();
    smallest_first.sort_by_key(|&index| caps[index]);
    let mut parts = vec![0; caps.len()];
    for (done, index) in smallest_first.into_iter().enumerate() {
        parts[index] = caps[index].min(total / (caps.len() - done));
        total -= parts[index];
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(shares: usize, lendable_percent: usize, borrowing: Option<usize>) -> Share {
        Share { shares, lendable_percent, borrowing_limit_percent: borrowing }
    }

    #[test]
    fn idle_levels_have_their_share_rounded_up() {
        let levels = [5, 20, 10, 40, 30, 40, 100, 0].map(|shares| (share(shares, 50, None), 0));
        assert_eq!(limits(600, &levels), [13, 49, 25, 98, 74, 98, 245, 0]);
        assert_eq!(limits(600, &[(share(0, 0, None), 9)]), [0]);
    }

    #[test]
    fn spare_seats_are_lent_within_both_limits_and_taken_back_on_demand() {
        let levels = [share(60, 50, None), share(20, 0, None), share(20, 100, Some(25))];
        for (demands, expected) in [
            ([0, 24, 20], [56, 24, 20]),
            ([0, 500, 20], [30, 50, 20]),
            ([0, 500, 0], [30, 70, 0]),
            ([0, 500, 500], [30, 45, 25]),
            ([54, 500, 500], [54, 23, 23]),
            ([500, 500, 500], [60, 20, 20]),
            ([500, 0, 20], [60, 20, 20]),
        ] {
            let wishes: Vec<_> = levels.into_iter().zip(demands).collect();
            assert_eq!(limits(100, &wishes), expected, "{demands:?}");
        }
    }
}
