//! Values and lives along the steps of a history.

use std::ops::Range;

use super::{NEVER, Step};

/// A value that changes at some steps.
#[derive(Clone, Debug)]
pub struct Timeline<T>(Vec<(Step, T)>);

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Timeline<T> {
    pub fn at(&self, step: Step) -> Option<&T> {
        self.entry_at(step).map(|(_, value)| value)
    }

    /// With the step at which it was set.
    pub fn entry_at(&self, step: Step) -> Option<&(Step, T)> {
        self.0[..self.0.partition_point(|&(since, _)| since <= step)].last()
    }

    pub fn last(&self) -> Option<&T> {
        self.at(NEVER)
    }

    pub fn changes(&self) -> &[(Step, T)] {
        &self.0
    }

    pub(super) fn last_mut(&mut self) -> Option<&mut (Step, T)> {
        self.0.last_mut()
    }

    /// `step` is not before that of the last change.
    pub(super) fn set(&mut self, step: Step, value: T) {
        self.0.pop_if(|(since, _)| *since == step);
        self.0.push((step, value));
    }

    pub(super) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Timeline<U> {
        Timeline(self.0.into_iter().map(|(step, value)| (step, convert(value))).collect())
    }
}

/// The start or the end of a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub step: Step,
    pub is_start: bool,
    /// The span's place among those given.
    pub index: u32,
}

/// In order of their steps.
pub fn edges(spans: impl Iterator<Item = Range<Step>>) -> Vec<Edge> {
    let both = |(index, span): (u32, Range<Step>)| {
        [Edge { step: span.start, is_start: true, index }, Edge { step: span.end, is_start: false, index }]
    };
    let spans = (0..).zip(spans).filter(|(_, span)| !span.is_empty());
    let mut edges: Vec<Edge> = spans.flat_map(both).filter(|edge| edge.step != NEVER).collect();
    edges.sort_unstable();
    edges
}

/// Finds the spans that hold a step, in time proportional to their number.
#[derive(Default)]
pub(super) struct SpanIndex {
    /// Each with its place among those given, in order of their starts.
    spans: Vec<(Range<Step>, u32)>,
    /// A place in `spans`, with the places before it whose spans are still open when that one starts.
    marks: Vec<(usize, Vec<u32>)>,
}

impl SpanIndex {
    pub fn new(spans: impl Iterator<Item = Range<Step>>) -> Self {
        const LEAST_STRIDE: usize = 256;
        let mut spans: Vec<_> = spans.zip(0..).collect();
        spans.sort_unstable_by_key(|(span, index)| (span.start, *index));
        let (mut marks, mut open, mut next) = (Vec::new(), Vec::<u32>::new(), 0);
        while let Some((first, _)) = spans.get(next) {
            open.retain(|&place| spans[place as usize].0.end > first.start);
            marks.push((next, open.clone()));
            // A stride as long as the list keeps all the lists together no longer than `spans`.
            let end = spans.len().min(next + open.len().max(LEAST_STRIDE));
            open.extend(next as u32..end as u32);
            next = end;
        }
        Self { spans, marks }
    }

    /// Those that started first come first.
    pub fn at(&self, step: Step) -> impl Iterator<Item = u32> {
        let passed = self.marks.partition_point(|&(place, _)| self.spans[place].0.start <= step);
        self.marks[..passed].last().into_iter().flat_map(move |(place, open)| {
            let earlier = open.iter().map(|&place| &self.spans[place as usize]);
            let later = self.spans[*place..].iter().take_while(move |(span, _)| span.start <= step);
            earlier.chain(later).filter(move |(span, _)| span.end > step).map(|&(_, index)| index)
        })
    }
}
