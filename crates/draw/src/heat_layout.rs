//! The heat map: a square for each node, in a block for each rack or label.

use yarnscope_view::{Cell, HeatMap, NodeFlag};

use super::{Item, Layer, Rect, Scene, text};

/// From one square to the next, at most.
const WIDEST_PITCH: i32 = 64;
const LABEL: i32 = 16;
/// The most nodes that are shown beside one that is zoomed into.
const NEIGHBOURS: usize = 48;
/// From this size on, a square has its node's name on it.
const NAMED: i32 = 38;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeatLayout {
    /// The height that it takes.
    pub height: i32,
    pub blocks: Vec<HeatBlock>,
    /// Whether there is room for a name above each block.
    labelled: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeatBlock {
    /// An index into [`HeatMap::groups`], and the first of that group's cells that is shown.
    group: usize,
    first: usize,
    pub rect: Rect,
    tiles: Vec<Rect>,
}

/// Blocks of one width, in rows.
#[derive(Clone, Copy)]
struct Grid {
    pitch: i32,
    across: i32,
    columns: i32,
    label: i32,
}

impl Grid {
    fn gap(pitch: i32) -> i32 {
        (pitch * 3 / 4).clamp(2, 12)
    }

    fn block_height(self, size: usize) -> i32 {
        size.div_ceil(self.columns as usize) as i32 * self.pitch
    }

    fn row_height(self, sizes: &[usize]) -> i32 {
        self.label + self.block_height(sizes.iter().copied().max().unwrap_or(0)) + Self::gap(self.pitch)
    }

    fn height(self, sizes: &[usize]) -> i32 {
        sizes.chunks(self.across as usize).map(|row| self.row_height(row)).sum::<i32>() - Self::gap(self.pitch)
    }

    /// The largest squares that fit, with or without labels. Among equals, blocks come out whole and compact.
    fn fitting(sizes: &[usize], width: i32, height: i32, label: i32) -> Option<Self> {
        let largest = sizes.iter().copied().max()? as i32;
        let area = i64::from(width) * i64::from(height) / sizes.iter().sum::<usize>() as i64;
        (1..=WIDEST_PITCH.min(area.max(0).isqrt() as i32)).rev().find_map(|pitch| {
            let gap = Self::gap(pitch);
            let grids = (1..=largest.min(width / pitch)).map(|columns| {
                let across = ((width + gap) / (columns * pitch + gap)).min(sizes.len() as i32);
                Self { pitch, across, columns, label }
            });
            let ugliness = |grid: &Self| {
                let (columns, rows) = (grid.columns, grid.block_height(largest as usize) / pitch);
                (columns * rows - largest) * 40 / largest + 2 * columns.max(rows) / columns.min(rows)
            };
            // A block far from square reads as a line, unless there are few.
            let shapely = |grid: &Self| pitch <= 2 || sizes.len() < 4 || ugliness(grid) <= 16;
            grids.filter(|grid| shapely(grid) && grid.height(sizes) <= height).min_by_key(ugliness)
        })
    }
}

impl HeatLayout {
    /// All of the cluster or, if `heat` is zoomed, the neighbours of that node.
    pub fn new(heat: &HeatMap, width: i32, height: i32) -> Self {
        let neighbours = heat.zoom.and_then(|node| {
            heat.groups.iter().enumerate().find_map(|(index, group)| {
                let first = group.cells.iter().position(|cell| cell.node == node)? / NEIGHBOURS * NEIGHBOURS;
                Some(vec![(index, first, NEIGHBOURS.min(group.cells.len() - first))])
            })
        });
        let whole = || heat.groups.iter().enumerate().map(|(index, group)| (index, 0, group.cells.len())).collect();
        let parts = neighbours.unwrap_or_else(whole);
        let sizes: Vec<_> = parts.iter().map(|&(.., size)| size).collect();
        let Some(bare) = Grid::fitting(&sizes, width, height, 0) else { return Self::default() };
        let worthwhile = |grid: &Grid| 4 * grid.pitch >= 3 * bare.pitch && grid.columns * grid.pitch >= 44;
        let labelled =
            Grid::fitting(&sizes, width, height, LABEL).filter(|grid| worthwhile(grid) && heat.zoom.is_none());
        Self::on(labelled.unwrap_or(bare), &parts, &sizes, Rect::new(0, 0, width, height))
    }

    /// What room is left widens the gaps a little, and then makes margins.
    fn on(grid: Grid, parts: &[(usize, usize, usize)], sizes: &[usize], room: Rect) -> Self {
        let Grid { pitch, across, columns, label } = grid;
        let (gap, width, rows) = (Grid::gap(pitch), columns * pitch, sizes.len().div_ceil(across as usize) as i32);
        let spare = [room.width + gap - across * (width + gap), room.height - grid.height(sizes)];
        let [wider, taller] = [(spare[0], across), (spare[1], rows)].map(|(spare, count)| (spare / count).min(2 * gap));
        let left = (spare[0] - wider * (across - 1)) / 2;
        let mut y = (spare[1] - taller * (rows - 1)) / 2;
        let side = pitch - (pitch + 11) / 14;
        let mut blocks = Vec::new();
        for (row, sizes) in parts.chunks(across as usize).zip(sizes.chunks(across as usize)) {
            for (place, &(group, first, size)) in (0..).zip(row) {
                let rect = Rect::new(left + place * (width + gap + wider), y + label, width, grid.block_height(size));
                let tile =
                    |index| Rect::new(rect.x + index % columns * pitch, rect.y + index / columns * pitch, side, side);
                let rect = Rect { width: rect.width - (pitch - side), height: rect.height - (pitch - side), ..rect };
                blocks.push(HeatBlock { group, first, rect, tiles: (0..size as i32).map(tile).collect() });
            }
            y += grid.row_height(sizes) + taller;
        }
        Self { height: room.height, blocks, labelled: label > 0 }
    }

    /// `heat` must have the groups that the map was made for.
    pub fn tiles<'a>(&'a self, heat: &'a HeatMap) -> impl Iterator<Item = (Rect, &'a Cell)> {
        self.blocks
            .iter()
            .flat_map(|block| block.tiles.iter().copied().zip(&heat.groups[block.group].cells[block.first..]))
    }

    pub fn tile_of(&self, heat: &HeatMap, node: u32) -> Option<Rect> {
        self.tiles(heat).find(|(_, cell)| cell.node == node).map(|(rect, _)| rect)
    }

    /// The node at a point, or within a few pixels of it.
    pub fn node_at(&self, heat: &HeatMap, x: i32, y: i32) -> Option<u32> {
        let distance = |rect: Rect| (rect.x - x).max(x + 1 - rect.right()).max(rect.y - y).max(y + 1 - rect.bottom());
        let (rect, cell) = self.tiles(heat).min_by_key(|&(rect, _)| distance(rect))?;
        (distance(rect) <= 4).then_some(cell.node)
    }

    /// The nearest node in a direction, such as `(0, -1)` for up. With `leap`, the nearest in another block.
    pub fn neighbour(&self, heat: &HeatMap, node: u32, (right, down): (i32, i32), leap: bool) -> Option<u32> {
        let from = self.tile_of(heat, node)?;
        let home = self.blocks.iter().find(|block| block.rect.holds(from))?.rect;
        let candidates =
            self.tiles(heat).filter(|&(rect, _)| !(leap && home.holds(rect))).filter_map(|(rect, cell)| {
                let (x, y) = (rect.x - from.x, rect.y - from.y);
                let (along, aside) = (x * right + y * down, (x * down + y * right).abs());
                (along > 0).then_some((along + 16 * aside, cell.node))
            });
        candidates.min().map(|(_, node)| node)
    }

    /// The words on the map: each block's name and, on large squares, each node's.
    pub fn labels(&self, heat: &HeatMap, width: i32) -> Scene {
        let mut scene = Scene::new(width, self.height);
        for HeatBlock { group, rect, .. } in self.blocks.iter().filter(|_| self.labelled) {
            let name = text::fit_name(&heat.groups[*group].name, 11, rect.width);
            scene.add(Item::new(format!("group:{group}"), *rect, Layer::Detail).text(0, -4, "small muted", name));
        }
        for (rect, cell) in
            self.tiles(heat).filter(|(rect, cell)| rect.width >= NAMED && cell.load.flag != NodeFlag::Absent)
        {
            let deep = cell.lit && (cell.load.booked > 68 || cell.load.flag != NodeFlag::None);
            let [strong, plain] = match deep {
                true => ["small strong middle inverse", "small middle inverse"],
                false => ["small strong middle", "small middle"],
            };
            // Hosts of one cluster share their domain.
            let name = text::fit_name(cell.name.split('.').next().unwrap_or_default(), 10, rect.width);
            let (x, y) = (rect.width / 2, rect.height / 2);
            let item = Item::new(format!("tile:{}", cell.node), rect, Layer::Detail).text(x, y - 2, strong, name);
            scene.add(item.text(x, y + 11, plain, format!("{}%", cell.load.booked)));
        }
        scene
    }
}

#[cfg(test)]
pub(super) mod tests {
    use yarnscope_view::{Group, NodeLoad};

    use super::*;

    pub fn heat(sizes: &[u32]) -> HeatMap {
        let mut ids = 0..;
        let cell = |node| Cell { node, name: format!("n{node}").into(), load: NodeLoad::default(), lit: true };
        let group = |&size| Group { name: "rack".into(), cells: ids.by_ref().take(size as usize).map(cell).collect() };
        let groups = sizes.iter().map(group).collect();
        HeatMap {
            time_ms: 0,
            resource: Default::default(),
            totals: Default::default(),
            groups,
            highlight: None,
            zoom: None,
        }
    }

    #[test]
    fn every_node_has_a_square_of_its_own_within_the_room() {
        for sizes in [&[40; 250][..], &[10_000], &[9000, 800, 200], &[1; 3000], &[25], &[37, 3, 41, 1, 19]] {
            for (width, height) in [(760, 440), (320, 300)] {
                let heat = heat(sizes);
                let map = HeatLayout::new(&heat, width, height);
                let mut taken = vec![false; (width * height) as usize];
                for (tile, _) in map.tiles(&heat) {
                    assert!(tile.width > 0 && Rect::new(0, 0, width, height).holds(tile), "{tile:?} of {sizes:?}");
                    for (x, y) in (tile.x..tile.right()).flat_map(|x| (tile.y..tile.bottom()).map(move |y| (x, y))) {
                        assert!(!std::mem::replace(&mut taken[(y * width + x) as usize], true));
                    }
                }
                assert_eq!(map.tiles(&heat).count(), heat.cells().count());
            }
        }
    }

    #[test]
    fn a_node_is_found_by_point_and_by_direction() {
        let heat = heat(&[40; 12]);
        let map = HeatLayout::new(&heat, 700, 400);
        let tile = map.tile_of(&heat, 41).unwrap();
        assert_eq!(map.node_at(&heat, tile.x, tile.bottom() - 1), Some(41));
        assert_eq!(map.node_at(&heat, -50, 0), None);
        assert_eq!([(1, 0), (-1, 0)].map(|way| map.neighbour(&heat, 41, way, false)), [Some(42), Some(40)]);
        assert_eq!((map.neighbour(&heat, 0, (1, 0), true), map.neighbour(&heat, 0, (0, -1), false)), (Some(40), None));
    }

    #[test]
    fn a_zoom_keeps_the_nodes_neighbours() {
        let heat = HeatMap { zoom: Some(150), ..heat(&[40, 500]) };
        let nodes: Vec<_> = HeatLayout::new(&heat, 700, 130).tiles(&heat).map(|(_, cell)| cell.node).collect();
        assert_eq!(nodes, (136..184).collect::<Vec<_>>());
    }
}
