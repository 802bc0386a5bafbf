//! The quick check: a chart of the probe says in one look-up what lies under any mark of a sketch.

use std::f32::consts::TAU;

use ridgetree_simd::{LANES, Lanes, lanes, math, padded, sum, vectorized};
use ridgetree_template::{Points, RidgeGrid};

use super::{
    Candidate, keep_best,
    placement::{Fit, Placement},
    poses::Lead,
    sketch::{self, Mark, Tag},
};
use crate::{Damaged, Segment};

/// Pixels from one square of the chart to the next, unless the probe is so large that there would be over `MOST`.
const SQUARE: usize = 7;
const MOST: usize = 128;

/// A square has a minutia for each quarter of the compass: the nearest that points within this many radians of it.
const QUARTER_REACH: f32 = 1.25;

/// The deviation in pixels of a minutia from where the anchor alone puts it, and its growth with distance.
const ROUGH_SIGMA: f32 = 4.0;
const ROUGH_STRETCH: f32 = 0.11;

/// The same once the pose is fitted.
const FINE_SIGMA: f32 = 5.0;
const FINE_STRETCH: f32 = 0.035;

/// The deviation of a direction, and of the flow, in radians.
const TURN_SIGMA: f32 = 0.25;
const FLOW_SIGMA: f32 = 0.2;

/// Square pixels for each minutia of a stranger that points the right way.
const AREA_EACH: f32 = 4000.0;

/// The chance that a sure minutia in clear ridges is in the other print too.
const REPEATED: f32 = 0.85;

/// The nats for flow that agrees, and the range from there down to flow that does not.
const FLOW_GAIN: f32 = 0.2;
const FLOW_RANGE: f32 = 0.45;

/// What a lead's votes add to the check, which sees the same minutiae again.
const VOTES_WEIGHT: f32 = 0.35;

/// Records whose loads are under way at once.
const LOOKAHEAD: usize = 6;

/// A byte each for the x and y from the square's middle to its minutia, that minutia's direction, and then the flow's
/// normal and quality.
#[derive(Clone, Copy, Default)]
struct Square(u32);

pub struct Chart<'a> {
    points: &'a Points,
    /// The middle of the first square.
    origin: [f32; 2],
    side: f32,
    columns: usize,
    rows: usize,
    /// Four for each square, by the quarter of the compass. The outermost are empty.
    squares: Vec<[Square; 4]>,
}

/// What lies under [`LANES`] marks.
struct Look {
    offset: [Lanes; 2],
    /// From where a mark lands to its partner.
    miss: [Lanes; 2],
    /// One over the variance of that.
    precision: Lanes,
    /// The likelihood ratio in two parts: if the mark has its partner, and if it has none.
    paired: Lanes,
    alone: Lanes,
    /// In nats.
    flow: Lanes,
}

impl<'a> Chart<'a> {
    pub fn new(points: &'a Points, flow: &RidgeGrid) -> Self {
        let spacing = usize::from(flow.spacing());
        let extent = [flow.columns(), flow.rows()].map(|cells| cells * spacing);
        let side = SQUARE.max(extent[0].max(extent[1]).div_ceil(MOST));
        let (columns, rows) = (padded(extent[0] / side + 4), extent[1] / side + 4);
        let origin = flow.origin().map(|pixel| f32::from(pixel) - (spacing / 2 + side) as f32);
        let mut squares = vec![[Square(0); 4]; columns * rows];
        for quarter in 0..4 {
            let facing = |&[_, _, direction]: &[f32; 3]| {
                math::wrap(direction - (quarter as f32 + 0.5) * TAU / 4.0).abs() < QUARTER_REACH
            };
            let minutiae: Vec<_> = (0..points.count).map(|index| points.get(index)).filter(facing).collect();
            vectorized! {
                for (index, squares) in squares.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let xs = lanes(|lane| origin[0] + ((index * LANES % columns + lane) * side) as i32 as f32);
                    let y = origin[1] + (index * LANES / columns * side) as f32;
                    let (nearest, cells) = (nearest_minutiae(&minutiae, &xs, y), flow.at_each(&xs, &[y; LANES]));
                    for lane in 0..LANES {
                        let flow = u32::from(cells[lane].normal_code() << 2 | cells[lane].quality());
                        squares[lane][quarter] = Square(nearest[lane] | flow << 24);
                    }
                }
            };
        }
        Self { points, origin, side: side as f32, columns, rows, squares }
    }

    /// Checks each lead, and gives the `count` best in order.
    pub fn best_of(&self, segments: &[&Segment], leads: &[Lead], count: usize) -> Result<Vec<Candidate>, Damaged> {
        let place = |lead: &Lead| (segments[lead.segment as usize], lead.hit.reference.ordinal());
        let mut checked = Vec::with_capacity(leads.len());
        vectorized! {
            for (index, lead) in leads.iter().enumerate() {
                if let Some((segment, ordinal)) = leads.get(index + 2 * LOOKAHEAD).map(place) {
                    segment.expect_print(ordinal);
                }
                if let Some((segment, ordinal)) = leads.get(index + LOOKAHEAD).map(place) {
                    segment.expect_record(ordinal);
                }
                let (segment, ordinal) = place(lead);
                if let Some((merit, partner)) = self.check(segment.record(ordinal)?, lead) {
                    checked.push((merit + VOTES_WEIGHT * lead.votes, lead, partner));
                }
            }
            Ok(())
        }?;
        keep_best(&mut checked, count, |checked| checked.0);
        checked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let candidate = |(merit, lead, partner): (f32, &Lead, usize)| {
            let (segment, ordinal) = place(lead);
            Ok(Candidate { print_id: segment.print_id(ordinal)?, pair: [lead.hit.anchor.into(), partner], merit })
        };
        checked.into_iter().map(candidate).collect()
    }

    /// The merit and index of the minutia, among those with the lead's tag, that fits the lead's anchor best.
    #[inline(always)]
    fn check(&self, record: &[u8], lead: &Lead) -> Option<(f32, usize)> {
        let (tag, mut best) = (Tag(lead.hit.reference.tag()), None);
        for (group, marks) in sketch::read(record).enumerate() {
            let mut tagged = 0u32;
            for (lane, mark) in marks.iter().enumerate() {
                tagged |= u32::from((mark.tag() == tag) & (mark.confidence() > 0)) << lane;
            }
            while tagged != 0 {
                let lane = tagged.trailing_zeros() as usize % LANES;
                tagged &= tagged - 1;
                let merit = self.lay_over(record, marks[lane], lead.hit.anchor.into());
                if best.is_none_or(|(best, _)| merit > best) {
                    best = Some((merit, group * LANES + lane));
                }
            }
        }
        best
    }

    /// Lays the sketch over the probe with `mark` on minutia `anchor`, fits the pose, and gives the nats for it.
    #[inline(always)]
    fn lay_over(&self, record: &[u8], mark: Mark, anchor: usize) -> f32 {
        let [x, y, direction] = self.points.get(anchor);
        let rough = Placement::rigid([x, y], direction - mark.direction() as f32 * (TAU / 256.0));
        let mut fit = Fit::default();
        for marks in sketch::read(record) {
            let Look { offset, miss, precision, paired, alone, .. } =
                self.look(&marks, mark, &rough, [ROUGH_SIGMA, ROUGH_STRETCH]);
            fit.add(&offset, &miss, &lanes(|l| precision[l] * paired[l] / (paired[l] + alone[l])));
        }
        let placement = fit.improve(&rough);
        let (mut ratio, mut flow) = ([1.0; LANES], [0.0; LANES]);
        for marks in sketch::read(record) {
            let look = self.look(&marks, mark, &placement, [FINE_SIGMA, FINE_STRETCH]);
            ratio = lanes(|lane| ratio[lane] * (look.paired[lane] + look.alone[lane]));
            flow = lanes(|lane| flow[lane] + look.flow[lane]);
        }
        sum(lanes(|lane| math::ln(ratio[lane]) + flow[lane]))
    }

    #[inline(always)]
    fn look(
        &self,
        marks: &[Mark; LANES],
        anchor: Mark,
        Placement { map: [to_x, to_y], rotation }: &Placement,
        [sigma, stretch]: [f32; 2],
    ) -> Look {
        let [mut dx, mut dy, mut miss_x, mut miss_y] = [[0.0; LANES]; 4];
        let (turn, mut places, mut directions) = (math::round_to_int(rotation * (256.0 / TAU)), [0; LANES], [0; LANES]);
        for l in 0..LANES {
            [dx[l], dy[l]] = marks[l].offset_from(anchor);
            let x = to_x[0] - self.origin[0] + to_x[1] * dx[l] + to_x[2] * dy[l];
            let y = to_y[0] - self.origin[1] + to_y[1] * dx[l] + to_y[2] * dy[l];
            let square =
                |pixel: f32, count: usize| math::round(math::clamp(pixel * (1.0 / self.side), 0.0, count as f32 - 1.0));
            let (column, row) = (square(x, self.columns), square(y, self.rows));
            (miss_x[l], miss_y[l]) = (column * self.side - x, row * self.side - y);
            directions[l] = marks[l].direction() + turn;
            places[l] = math::round_to_int(row * self.columns as f32 + column) << 2 | directions[l] >> 6 & 3;
        }
        let mut squares = [0; LANES];
        for l in 0..LANES {
            squares[l] = self.squares.as_flattened()[places[l] as usize].0 as i32;
        }
        let [mut precision, mut paired, mut alone, mut flow] = [[0.0; LANES]; 4];
        for l in 0..LANES {
            let signed = |byte: i32| (byte << 24 >> 24) as f32;
            miss_x[l] += signed(squares[l]);
            miss_y[l] += signed(squares[l] >> 8);
            let turn = signed((squares[l] >> 16) - directions[l]) * (TAU / 256.0 / TURN_SIGMA);
            // Doubled, so that opposite directions are the same; the normal's is then half a turn from the ridge's.
            let bend = signed((squares[l] >> 24 & !3) + 128 - 2 * directions[l]) * (TAU / 512.0 / FLOW_SIGMA);
            let quality = if marks[l].confidence() > 0 { squares[l] >> 24 & 3 } else { 0 } as f32 * (1.0 / 3.0);
            precision[l] = 1.0 / (sigma * sigma + stretch * stretch * (dx[l] * dx[l] + dy[l] * dy[l]));
            let squared = (miss_x[l] * miss_x[l] + miss_y[l] * miss_y[l]) * precision[l] + turn * turn;
            // A bell with finite reach, which is cheaper than the normal one and as good.
            let bell = math::max(1.0 - squared * (1.0 / 16.0), 0.0).powi(8);
            let expected = quality * marks[l].confidence() as f32 * (REPEATED / 3.0);
            (paired[l], alone[l]) = (expected * bell * precision[l] * (AREA_EACH / TAU), 1.0 - expected);
            flow[l] =
                quality * (FLOW_GAIN - FLOW_RANGE + FLOW_RANGE * math::max(1.0 - bend * bend * 0.125, 0.0).powi(2));
        }
        Look { offset: [dx, dy], miss: [miss_x, miss_y], precision, paired, alone, flow }
    }
}

/// The low three bytes of a [`Square`] at each place.
#[inline(always)]
fn nearest_minutiae(minutiae: &[[f32; 3]], xs: &Lanes, y: f32) -> [u32; LANES] {
    /// What a signed byte holds.
    const FAR: f32 = 127.0;
    let (mut least, mut found) = ([FAR * FAR; LANES], [0x7f7f; LANES]);
    for &[x, minutia_y, direction] in minutiae.iter().filter(|minutia| (minutia[1] - y).abs() < 0.5 * FAR) {
        let byte = |value: f32| math::round_to_int(value) as u32 & 255;
        let high = byte(minutia_y - y) << 8 | byte(direction * (256.0 / TAU)) << 16;
        for lane in 0..LANES {
            let squared = (x - xs[lane]).powi(2) + (minutia_y - y).powi(2);
            found[lane] = if squared < least[lane] { byte(x - xs[lane]) | high } else { found[lane] };
            least[lane] = math::min(least[lane], squared);
        }
    }
    found
}
