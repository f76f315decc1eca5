//! Amounts of resources, by the names that a source gives them.

use std::collections::BTreeSet;

use yarnscope_formats::format_size;
use yarnscope_formats::yaml::Map;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Size {
    pub memory: i64,
    pub vcores: i64,
    pub further: Vec<(String, i64)>,
}

impl Size {
    pub fn new(memory: i64, vcores: i64) -> Self {
        Self { memory, vcores, further: Vec::new() }
    }

    pub fn write(&self, map: Map, default_vcores: i64) -> Map {
        let further = self.further.iter().fold(Map::new(), |further, (name, amount)| further.with(name, amount));
        map.with("memory", format_size(self.memory))
            .with_some("vcores", Some(self.vcores).filter(|&vcores| vcores != default_vcores))
            .with_nonempty("resources", further.node())
    }

    /// The amount of a type other than memory and vcores.
    pub fn amount(&self, name: &str) -> i64 {
        self.further.iter().find(|(own, _)| own == name).map_or(0, |&(_, amount)| amount)
    }

    fn zip(&self, other: &Self, join: impl Fn(i64, i64) -> i64) -> Self {
        let names: BTreeSet<_> = self.further.iter().chain(&other.further).map(|(name, _)| name).collect();
        let further = names.into_iter().map(|name| (name.clone(), join(self.amount(name), other.amount(name))));
        Self {
            memory: join(self.memory, other.memory),
            vcores: join(self.vcores, other.vcores),
            further: further.filter(|&(_, amount)| amount > 0).collect(),
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.zip(other, i64::saturating_add)
    }

    /// The difference, with no amount below zero.
    pub fn minus(&self, other: &Self) -> Self {
        self.zip(other, |own, other| (own - other).max(0))
    }

    pub fn at_least(&self, other: &Self) -> Self {
        self.zip(other, i64::max)
    }

    pub fn divided_by(&self, parts: i64) -> Self {
        self.zip(self, |own, _| own / parts)
    }

    pub fn fits_in(&self, other: &Self) -> bool {
        self.minus(other) == Self::default()
    }

    /// The most memory, up to Hadoop's default minimum allocation, of which all the sizes are multiples.
    pub fn common_step<'a>(sizes: impl Iterator<Item = &'a Self>) -> i64 {
        sizes.fold(1024, |step, size| if size.memory > 0 { step.min(1 << size.memory.trailing_zeros()) } else { step })
    }

    /// Parts that add up to this size, as equal as its rounding allows, the larger ones first.
    pub fn split(&self, parts: i64) -> Vec<Self> {
        let mut step = Self::common_step([self].into_iter());
        while step > 1 && self.memory / step < parts {
            step /= 2;
        }
        let part = |index| {
            let share = |total: i64| total / parts + i64::from(index < total % parts);
            Self { memory: share(self.memory / step) * step, ..self.zip(self, |total, _| share(total)) }
        };
        (0..parts).map(part).collect()
    }
}
