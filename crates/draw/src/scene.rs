//! A picture as plain data: keyed items made of a few shapes, styled by class.

/// In CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    pub const fn right(self) -> i32 {
        self.x + self.width
    }

    pub const fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub const fn holds(self, inner: Self) -> bool {
        self.x <= inner.x && self.y <= inner.y && inner.right() <= self.right() && inner.bottom() <= self.bottom()
    }

    /// The same size, at the origin.
    pub const fn local(self) -> Self {
        Self::new(0, 0, self.width, self.height)
    }

    pub const fn inset(self, by: i32) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)
    }

    /// This size, with the centre of `other`.
    pub const fn centred_on(self, other: Self) -> Self {
        Self { x: other.x + (other.width - self.width) / 2, y: other.y + (other.height - self.height) / 2, ..self }
    }
}

/// Relative to its item. The classes are those of [`STYLE`](crate::svg::STYLE).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Box { rect: Rect, radius: i32, class: &'static str },
    Text { x: i32, y: i32, text: String, class: &'static str },
    Path { data: String, class: &'static str },
}

/// Later layers are drawn over earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    Panel,
    Card,
    /// Lasts for one step.
    Glow,
    #[default]
    Detail,
    Block,
    Mark,
    /// Lasts for one step.
    Verdict,
    /// Is seen only on its way, so that it covers nothing once it has arrived.
    Message,
}

/// What an item offers when it is pressed or focused.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    SelectApp(u32),
    SelectContainer(String),
    /// Show this meaning of a term.
    Explain(&'static str),
    GoToStep(u64),
}

/// A stretch of a step's animation, in milliseconds from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeSpan {
    pub start: u32,
    pub end: u32,
}

impl TimeSpan {
    pub const fn new(start: u32, length: u32) -> Self {
        Self { start, end: start + length }
    }
}

/// One thing that keeps its identity from frame to frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub key: String,
    pub rect: Rect,
    pub layer: Layer,
    /// The class that sets `currentColor`: whose it is.
    pub colour: &'static str,
    pub shapes: Vec<Shape>,
    /// For tooltips and screen readers.
    pub title: String,
    pub action: Option<Action>,
    /// The places that it flies in by when it is new, evenly spread over its timing. Without any it fades in.
    pub route: Vec<Rect>,
    /// When it changes, if not with the rest of the scene.
    pub timing: Option<TimeSpan>,
}

impl Item {
    pub fn new(key: impl Into<String>, rect: Rect, layer: Layer) -> Self {
        Self { key: key.into(), rect, layer, ..Self::default() }
    }

    /// Adds a box of the item's own size.
    pub fn body(self, radius: i32, class: &'static str) -> Self {
        let rect = self.rect.local();
        self.boxed(rect, radius, class)
    }

    pub fn boxed(mut self, rect: Rect, radius: i32, class: &'static str) -> Self {
        let rect = Rect { width: rect.width.max(1), height: rect.height.max(1), ..rect };
        self.shapes.push(Shape::Box { rect, radius: radius.min(rect.width / 2).min(rect.height / 2), class });
        self
    }

    /// Adds a line of text with its baseline at `y`.
    pub fn text(mut self, x: i32, y: i32, class: &'static str, text: impl Into<String>) -> Self {
        let text = text.into();
        if !text.is_empty() {
            self.shapes.push(Shape::Text { x, y, text, class });
        }
        self
    }

    pub fn path(mut self, class: &'static str, data: String) -> Self {
        self.shapes.push(Shape::Path { data, class });
        self
    }

    pub fn coloured(self, colour: &'static str) -> Self {
        Self { colour, ..self }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    pub fn offering(self, action: Action) -> Self {
        Self { action: Some(action), ..self }
    }

    pub fn timed(self, timing: TimeSpan) -> Self {
        Self { timing: Some(timing), ..self }
    }

    pub fn flying_from(self, route: impl IntoIterator<Item = Rect>) -> Self {
        Self { route: route.into_iter().collect(), ..self }
    }

    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        self.colour == other.colour && self.shapes == other.shapes
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub width: i32,
    pub height: i32,
    pub items: Vec<Item>,
    /// When items without a timing of their own change. Its end is the end of the animation.
    pub settle: TimeSpan,
    /// When containers that have gone leave the picture, if that must come before the rest.
    pub exits: Option<TimeSpan>,
}

impl Scene {
    pub fn new(width: i32, height: i32) -> Self {
        Self { width, height, items: Vec::new(), settle: TimeSpan::new(0, 300), exits: None }
    }

    pub fn add(&mut self, item: Item) {
        self.items.push(item);
    }

    pub fn item(&self, key: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.key == key)
    }

    /// Takes in the items of `part`, moved by this much.
    pub fn include(&mut self, part: Scene, x: i32, y: i32) {
        for mut item in part.items {
            for rect in item.route.iter_mut().chain([&mut item.rect]) {
                (rect.x, rect.y) = (rect.x + x, rect.y + y);
            }
            self.add(item);
        }
    }
}
