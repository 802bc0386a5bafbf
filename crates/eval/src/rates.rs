//! Error rates from scores, and summaries of measurements. Rates are shares from 0 to 1, and NaN when nothing was tried.

/// A trade-off curve has a point each time its false rate has grown by this factor.
const CURVE_STEP: f64 = 1.15;

/// The scores of trials that should pass a threshold, and of trials that should not.
///
/// A trial that gave no score has minus infinity, and passes no threshold.
#[derive(Debug, Clone)]
pub struct Trials {
    /// Both from the highest down.
    genuine: Vec<f32>,
    impostors: Vec<f32>,
}

impl Trials {
    /// Takes the scores in any order.
    pub fn new(mut genuine: Vec<f32>, mut impostors: Vec<f32>) -> Self {
        for scores in [&mut genuine, &mut impostors] {
            scores.sort_unstable_by(|a, b| b.total_cmp(a));
        }
        Self { genuine, impostors }
    }

    /// How many genuine and impostor trials there are.
    pub fn counts(&self) -> [usize; 2] {
        [self.genuine.len(), self.impostors.len()]
    }

    /// The impostors' scores.
    pub fn passing(&self) -> Passing {
        self.impostors.iter().copied().collect()
    }

    /// The shares of impostors above a score, and of genuine trials that are not.
    fn errors_at(&self, cut: f32) -> (f64, f64) {
        let above = |scores: &[f32]| scores.partition_point(|&score| score > cut) as f64 / scores.len() as f64;
        (above(&self.impostors), 1.0 - above(&self.genuine))
    }

    /// The genuine trials that fail at the lowest threshold that at most this share of impostors pass.
    pub fn missed_at(&self, false_rate: f64) -> f64 {
        let passing = (false_rate * self.impostors.len() as f64) as usize;
        self.impostors.get(passing).map_or(f64::NAN, |&cut| self.errors_at(cut).1)
    }

    /// The mean of the two error rates, at the lowest score where they are nearest to each other.
    pub fn equal_error_rate(&self) -> f64 {
        let cuts = self.genuine.iter().chain(&self.impostors).map(|&cut| (cut, self.errors_at(cut)));
        let gap = |(passed, missed): (f64, f64)| (passed - missed).abs();
        let nearest = cuts.min_by(|a, b| gap(a.1).total_cmp(&gap(b.1)).then(a.0.total_cmp(&b.0)));
        nearest.map_or(f64::NAN, |(_, (passed, missed))| (passed + missed) / 2.0)
    }

    /// The DET curve in percent: impostors passed against genuine trials missed, as the threshold falls.
    pub fn curve(&self) -> Vec<(f64, f64)> {
        let last = self.impostors.len().saturating_sub(1);
        let cuts = spaced(last).filter_map(|passing| self.impostors.get(passing));
        let mut points: Vec<_> = cuts.map(|&cut| self.errors_at(cut)).map(|(x, y)| (100.0 * x, 100.0 * y)).collect();
        points.dedup();
        points
    }
}

/// How many strangers reached each whole score.
#[derive(Debug, Clone)]
pub struct Passing([usize; 256]);

impl FromIterator<f32> for Passing {
    fn from_iter<I: IntoIterator<Item = f32>>(scores: I) -> Self {
        let mut reached = [0; 256];
        scores.into_iter().for_each(|score| reached[usize::from(score as u8)] += 1);
        (1..reached.len()).rev().for_each(|level| reached[level - 1] += reached[level]);
        Self(reached)
    }
}

impl Passing {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.0[0]
    }

    /// The highest whole score that any reached.
    pub fn highest(&self) -> u8 {
        self.0.iter().rposition(|&reached| reached > 0).unwrap_or(0) as u8
    }

    /// The share that reached a score.
    pub fn rate(&self, level: u8) -> f64 {
        self.0[usize::from(level)] as f64 / self.count() as f64
    }

    /// How many times as often as it promises a score was reached, if it promises `enough` strangers to tell.
    pub fn over_promise(&self, level: u8, enough: f64) -> f64 {
        let promised = 10f64.powf(-0.1 * f64::from(level));
        if promised * self.count() as f64 >= enough { self.rate(level) / promised } else { f64::NAN }
    }
}

/// Whole numbers from 1 to `last`, evenly spread on a logarithmic axis.
pub fn spaced(last: usize) -> impl Iterator<Item = usize> {
    let next = move |&n: &usize| (n < last).then(|| ((n as f64 * CURVE_STEP) as usize).clamp(n + 1, last));
    std::iter::successors(Some(1), next)
}

/// The share of flags that are set.
pub fn share(flags: impl IntoIterator<Item = bool>) -> f64 {
    mean(flags.into_iter().map(f64::from))
}

/// The arithmetic mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The value that this share of the others lie under, interpolated between its neighbours.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let place = share * last as f64;
    let (below, above) = (values[place as usize], values[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_those_counted_by_hand() {
        let trials = Trials::new(vec![2.5, 9.0, 8.0, 4.0], vec![1.0, 4.0, 2.0, 3.0]);
        // A genuine trial that only ties with the impostor at the threshold fails.
        assert_eq!([0.0, 0.25, 0.5].map(|rate| trials.missed_at(rate)), [0.5, 0.25, 0.0]);
        assert_eq!(trials.equal_error_rate(), 0.25);
        assert_eq!(trials.curve(), [(25.0, 25.0), (50.0, 0.0), (75.0, 0.0)]);
    }

    #[test]
    fn a_trial_without_a_score_never_passes() {
        let trials = Trials::new(vec![f32::NEG_INFINITY, 1.0], vec![f32::NEG_INFINITY; 2]);
        assert_eq!(trials.missed_at(0.5), 0.5);
    }

    #[test]
    fn a_promise_is_checked_only_where_enough_strangers_were_tried() {
        let passing: Passing = [25.0, 10.0, 9.9].into_iter().chain([0.0; 7]).collect();
        assert_eq!((passing.highest(), passing.rate(10), passing.over_promise(10, 0.5)), (25, 0.2, 2.0));
        assert!(passing.over_promise(20, 0.5).is_nan());
    }

    #[test]
    fn nothing_tried_gives_no_rate() {
        for trials in [Trials::new(vec![], vec![1.0]), Trials::new(vec![1.0], vec![]), Trials::new(vec![], vec![])] {
            assert!(trials.equal_error_rate().is_nan() && trials.missed_at(0.01).is_nan());
        }
        assert!(share([]).is_nan() && quantile([], 0.5).is_nan());
    }

    #[test]
    fn a_quantile_lies_between_its_neighbours() {
        assert_eq!([0.0, 0.75, 1.0].map(|share| quantile([30.0, 10.0, 20.0], share)), [10.0, 25.0, 30.0]);
    }
}
