//! Internal to yarnscope: packs a state into a small part of its size, for checkpoints.
//!
//! A state is a long row of numbers, and most equal the last one in the same *slot*: the same field of the list's
//! previous item or, for a container, of its application's previous container. So only the differences are written,
//! each after a count of the numbers that had none. Values behind an `Arc` are shared and not written, so the bytes
//! cannot leave the process.

mod predictor;
mod types;

use std::any::Any;
use std::sync::Arc;

pub use yarnscope_pack_derive::Pack;

pub use self::predictor::DeltaPredictor;
use self::predictor::SLOTS_PER_APP;

type Name = Arc<str>;
type Shared = Arc<dyn Any + Send + Sync>;

pub trait Pack: Sized {
    fn pack(&self, to: &mut Packer);
    fn unpack(from: &mut Unpacker) -> Self;
}

/// A packed value. What the value shared with others, this shares too.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    bytes: Vec<u8>,
    names: Vec<Name>,
    shared: Vec<Shared>,
    /// The size of the values in `shared` that were copied for it.
    copied_bytes: usize,
    slots: usize,
}

impl Packed {
    /// `apps` is about how many applications the value knows, and bears only on the size.
    pub fn new(apps: usize, pack: impl FnOnce(&mut Packer)) -> Self {
        let slots = apps.clamp(64, 1 << 14).next_power_of_two() * SLOTS_PER_APP;
        let mut packer =
            Packer { packed: Self { slots, ..Self::default() }, predictor: DeltaPredictor::new(slots), repeats: 0 };
        pack(&mut packer);
        packer.write(packer.repeats);
        let mut packed = packer.packed;
        packed.bytes.shrink_to_fit();
        packed.names.shrink_to_fit();
        packed.shared.shrink_to_fit();
        packed
    }

    /// The same types must be taken from it as were packed, in the same order.
    pub fn unpacker(&self) -> Unpacker<'_> {
        let (bytes, names, shared) = (self.bytes.iter(), self.names.iter(), self.shared.iter());
        let mut unpacker = Unpacker { bytes, names, shared, predictor: DeltaPredictor::new(self.slots), repeats: 0 };
        unpacker.repeats = unpacker.read();
        unpacker
    }

    pub fn size_in_bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.names) + size_of_val(&*self.shared) + self.copied_bytes
    }
}

pub struct Packer {
    packed: Packed,
    pub predictor: DeltaPredictor,
    /// Numbers without a difference since the last that had one.
    repeats: u64,
}

impl Packer {
    #[inline]
    pub fn number(&mut self, number: u64) {
        let last = std::mem::replace(self.predictor.advance(), number);
        self.change(number.wrapping_sub(last) as i64);
    }

    #[inline]
    fn change(&mut self, difference: i64) {
        if difference == 0 {
            self.repeats += 1;
        } else {
            self.differ(difference);
        }
    }

    fn differ(&mut self, difference: i64) {
        let repeats = std::mem::take(&mut self.repeats);
        self.write(repeats);
        // The sign goes last, so that a small negative difference is short too.
        self.write(((difference << 1) ^ (difference >> 63)) as u64);
    }

    /// LEB128.
    fn write(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.packed.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.packed.bytes.push(number as u8);
    }

    pub fn list<'a, T: Pack + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.list_with(items.len(), items, T::pack);
    }

    pub fn list_with<T>(&mut self, len: usize, items: impl Iterator<Item = T>, mut pack: impl FnMut(T, &mut Self)) {
        self.number(len as u64);
        let (inside, after) = self.predictor.list_slots();
        for item in items {
            self.predictor.next = inside;
            pack(item, self);
        }
        self.predictor.next = after;
    }

    /// A node's id, as its difference from the predicted node.
    #[inline]
    pub fn node(&mut self, node: u32) {
        let predicted = std::mem::replace(&mut self.predictor.node, node);
        self.change(i64::from(node) - i64::from(predicted));
    }

    /// Keeps a plain copy, of a value too small or too rare to be worth packing.
    pub fn copy<T: Clone + Send + Sync + 'static>(&mut self, value: &T) {
        self.packed.copied_bytes += size_of::<T>() + size_of::<Shared>();
        self.packed.shared.push(Arc::new(value.clone()));
    }
}

pub struct Unpacker<'a> {
    bytes: std::slice::Iter<'a, u8>,
    names: std::slice::Iter<'a, Name>,
    shared: std::slice::Iter<'a, Shared>,
    pub predictor: DeltaPredictor,
    /// Numbers without a difference before the next that has one.
    repeats: u64,
}

impl Unpacker<'_> {
    #[inline]
    pub fn number(&mut self) -> u64 {
        let difference = self.change();
        let last = self.predictor.advance();
        *last = last.wrapping_add(difference);
        *last
    }

    #[inline]
    fn change(&mut self) -> u64 {
        match self.repeats.checked_sub(1) {
            Some(repeats) => {
                self.repeats = repeats;
                0
            }
            None => self.difference(),
        }
    }

    fn difference(&mut self) -> u64 {
        let folded = self.read();
        self.repeats = self.read();
        (folded >> 1) ^ (folded & 1).wrapping_neg()
    }

    fn read(&mut self) -> u64 {
        let mut number = 0;
        for (place, &byte) in self.bytes.by_ref().enumerate() {
            number |= u64::from(byte & 0x7f) << (7 * place);
            if byte < 0x80 {
                break;
            }
        }
        number
    }

    pub fn list<T: Pack>(&mut self) -> Vec<T> {
        self.list_with(T::unpack)
    }

    pub fn list_with<T>(&mut self, mut unpack: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let (count, (inside, after)) = (self.number(), self.predictor.list_slots());
        let item = |_| {
            self.predictor.next = inside;
            unpack(self)
        };
        let items = (0..count).map(item).collect();
        self.predictor.next = after;
        items
    }

    #[inline]
    pub fn node(&mut self) -> u32 {
        self.predictor.node = self.predictor.node.wrapping_add(self.change() as u32);
        self.predictor.node
    }

    pub fn copy<T: Clone + Send + Sync + 'static>(&mut self) -> T {
        T::clone(&Arc::<T>::unpack(self))
    }
}

/// Implements [`Pack`] by [`Packer::copy`].
#[macro_export]
macro_rules! pack_by_copy {
    ($($type:ty),*) => {$(
        impl $crate::Pack for $type {
            #[inline]
            fn pack(&self, to: &mut $crate::Packer) {
                to.copy(self);
            }

            #[inline]
            fn unpack(from: &mut $crate::Unpacker) -> Self {
                from.copy()
            }
        }
    )*};
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_numbers_come_back() {
        let numbers = vec![0, i64::MAX, i64::MIN, -1, -1, 127, 128, i64::MIN, 0, 0];
        assert_eq!(Packed::new(0, |to| numbers.pack(to)).unpacker().list::<i64>(), numbers);
    }

    #[test]
    fn what_repeats_from_item_to_item_takes_no_room() {
        let rows: Vec<_> = (0..1000_u32).map(|serial| (serial, [2048_i64, 1], true)).collect();
        let packed = Packed::new(0, |to| rows.pack(to));
        assert!(packed.size_in_bytes() < 2 * rows.len() + 20, "{}", packed.size_in_bytes());
        assert_eq!(packed.unpacker().list::<(u32, [i64; 2], bool)>(), rows);
    }
}
