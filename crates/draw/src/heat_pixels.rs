//! A heat map's colours and pixels, and the way from one map to the next.

use yarnscope_view::{HeatMap, NodeFlag, NodeLoad};

use super::{HeatLayout, Rect};
use crate::svg::Theme;

/// From an empty node to a full one, which stands out most from the page.
const LIGHT: [u32; 5] = [0xe6ecf5, 0xbfe2ef, 0x7cc0e6, 0x3473d2, 0x26308f];
const DARK: [u32; 5] = [0x222c3d, 0x1b3f68, 0x1b5f9a, 0x2a96c6, 0x62d6e3];
/// The opacity of a node that is not lit.
const UNLIT: f32 = 40.0;

/// Red, green and blue.
pub fn heat_colour(NodeLoad { booked, flag }: NodeLoad, theme: Theme) -> [u8; 3] {
    let channels = |colour: u32| [16, 8, 0].map(|shift| (colour >> shift) as u8);
    let themed = |light, dark| channels(if theme == Theme::Light { light } else { dark });
    match flag {
        NodeFlag::Reserved => themed(0xe08a12, 0xf5a942),
        NodeFlag::Preempting => themed(0xe02f4b, 0xff5d73),
        NodeFlag::Overcommitted => themed(0xb525c4, 0xe879f5),
        NodeFlag::Down | NodeFlag::Absent => themed(0x6b7484, 0x8590a3),
        NodeFlag::Unknown => themed(0xcfc9bd, 0x57534a),
        NodeFlag::None => {
            let stop = usize::from(booked.min(99) / 25);
            let [low, high] = [stop, stop + 1].map(|stop| themed(LIGHT[stop], DARK[stop]));
            let part = (f32::from(booked) - 25.0 * stop as f32) / 25.0;
            std::array::from_fn(|channel| mix(low[channel].into(), high[channel].into(), part) as u8)
        }
    }
}

fn mix(from: f32, to: f32, part: f32) -> f32 {
    from + (to - from) * part
}

/// A square, by node. One of no size is off the map.
#[derive(Clone, Copy, Default, PartialEq)]
struct Square {
    x: f32,
    y: f32,
    side: f32,
    rgba: [f32; 4],
}

#[derive(Clone, Default, PartialEq)]
pub struct HeatPixels(Vec<Square>);

impl HeatPixels {
    pub fn new(heat: &HeatMap, map: &HeatLayout, theme: Theme) -> Self {
        let mut nodes = vec![Square::default(); heat.cells().count()];
        for (Rect { x, y, width, .. }, cell) in map.tiles(heat) {
            let [red, green, blue] = heat_colour(cell.load, theme).map(f32::from);
            let opacity = if cell.lit && cell.load.flag != NodeFlag::Absent { 255.0 } else { UNLIT };
            let rgba = [red, green, blue, opacity];
            nodes[cell.node as usize] = Square { x: x as f32, y: y as f32, side: width as f32, rgba };
        }
        Self(nodes)
    }

    /// Whether any square must move to become `other`.
    pub fn moves_to(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(from, to)| (from.x, from.y, from.side) != (to.x, to.y, to.side))
    }

    /// `part` of the way to `other`. Squares that only one has fade, and move as if a camera followed the rest.
    pub fn towards(&self, other: &Self, part: f32) -> Self {
        let shared: Vec<_> =
            self.0.iter().zip(&other.0).filter(|(from, to)| from.side > 0.0 && to.side > 0.0).collect();
        let pivot = shared.get(shared.len() / 2).filter(|_| part < 1.0 && self.0.len() == other.0.len());
        let Some(&(pivot_from, pivot_to)) = pivot else { return other.clone() };
        let carried = |square: &Square, from: &Square, to: &Square| {
            let (scale, [red, green, blue, _]) = (to.side / from.side, square.rgba);
            let (x, y) = (to.x + (square.x - from.x) * scale, to.y + (square.y - from.y) * scale);
            Square { x, y, side: square.side * scale, rgba: [red, green, blue, 0.0] }
        };
        let between = |(from, to): (&Square, &Square)| {
            let (from, to) = match (from.side > 0.0, to.side > 0.0) {
                (true, false) => (*from, carried(from, pivot_from, pivot_to)),
                (false, true) => (carried(to, pivot_to, pivot_from), *to),
                _ => (*from, *to),
            };
            let rgba = std::array::from_fn(|channel| mix(from.rgba[channel], to.rgba[channel], part));
            Square { x: mix(from.x, to.x, part), y: mix(from.y, to.y, part), side: mix(from.side, to.side, part), rgba }
        };
        Self(self.0.iter().zip(&other.0).map(between).collect())
    }

    /// Draws on a clear picture of `width` by `height` pixels, with `density` of them to a CSS pixel.
    pub fn paint(&self, pixels: &mut Vec<[u8; 4]>, [width, height]: [usize; 2], density: f32) {
        pixels.clear();
        pixels.resize(width * height, [0; 4]);
        for square in self.0.iter().filter(|square| square.side > 0.0) {
            let [left, top, side] = [square.x, square.y, square.side].map(|length| (length * density).round() as i32);
            let colour = square.rgba.map(|channel| channel as u8);
            let radius = if side < 4 { 0.0 } else { (side as f32 / 4.5).min(7.0 * density) };
            for y in top.max(0)..(top + side).min(height as i32) {
                // How far a rounded corner cuts into this row. The pixel that it cuts through is fainter.
                let rise = (radius - (y - top).min(top + side - 1 - y) as f32 - 0.5).max(0.0);
                let cut = radius - (radius * radius - rise * rise).sqrt();
                let (start, end) = (left + cut as i32, left + side - cut as i32);
                let row = &mut pixels[y as usize * width..][..width];
                row[start.clamp(0, width as i32) as usize..end.clamp(0, width as i32) as usize].fill(colour);
                for x in [start, end - 1].into_iter().filter(|x| cut > 0.0 && (0..width as i32).contains(x)) {
                    row[x as usize][3] = (square.rgba[3] * (1.0 - cut.fract())) as u8;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::heat_layout::tests::heat;
    use super::*;

    #[test]
    fn each_node_is_painted_in_its_place_and_colour() {
        let mut heat = heat(&[40, 40]);
        heat.groups[0].cells[3].load.booked = 100;
        heat.groups[1].cells[0].load.flag = NodeFlag::Reserved;
        heat.groups[1].cells[1].lit = false;
        let (map, mut pixels) = (HeatLayout::new(&heat, 200, 100), Vec::new());
        HeatPixels::new(&heat, &map, Theme::Light).paint(&mut pixels, [400, 200], 2.0);
        let middle = |node| {
            let tile = map.tile_of(&heat, node).unwrap();
            u32::from_be_bytes(pixels[((2 * tile.y + tile.height) * 400 + 2 * tile.x + tile.width) as usize])
        };
        assert_eq!([0, 3, 40, 41].map(middle), [0xe6ecf5ff, 0x26308fff, 0xe08a12ff, 0xe6ecf528]);
    }

    #[test]
    fn a_zoom_fades_the_other_racks_past_the_edges() {
        let (whole, mut pixels) = (heat(&[40; 30]), Vec::new());
        let [from, to] = [None, Some(500)].map(|zoom| {
            let heat = HeatMap { zoom, ..whole.clone() };
            HeatPixels::new(&heat, &HeatLayout::new(&heat, 300, 200), Theme::Dark)
        });
        let half = from.towards(&to, 0.5);
        assert_eq!([half.0[0].rgba[3], half.0[500].rgba[3]], [127.5, 255.0]);
        assert!(half.0[0].y < 0.0 && from.towards(&to, 1.0) == to);
        half.paint(&mut pixels, [300, 200], 1.0);
    }
}
