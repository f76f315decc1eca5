//! [`Pack`] for the standard library's types.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use crate::{Name, Pack, Packer, Unpacker};

macro_rules! implement {
    ($([$($generics:tt)*] $type:ty: |$this:ident, $to:ident| $pack:expr, |$from:ident| $unpack:expr;)*) => {$(
        impl<$($generics)*> Pack for $type {
            #[inline]
            fn pack(&self, $to: &mut Packer) {
                let $this = self;
                $pack
            }

            #[inline]
            fn unpack($from: &mut Unpacker) -> Self {
                $unpack
            }
        }
    )*};
}

implement! {
    [] u64: |this, to| to.number(*this), |from| from.number();
    [] i64: |this, to| to.number(*this as u64), |from| from.number() as Self;
    [] u32: |this, to| to.number((*this).into()), |from| from.number() as Self;
    [] i32: |this, to| to.number(*this as u64), |from| from.number() as Self;
    [] usize: |this, to| to.number(*this as u64), |from| from.number() as Self;
    [] bool: |this, to| to.number((*this).into()), |from| from.number() != 0;
    [] f32: |this, to| to.number(this.to_bits().into()), |from| Self::from_bits(from.number() as u32);
    [] f64: |this, to| to.number(this.to_bits()), |from| Self::from_bits(from.number());

    [] Name: |this, to| to.packed.names.push(this.clone()), |from| from.names.next().expect("a name was packed").clone();
    [T: Send + Sync + 'static] Arc<T>:
        |this, to| to.packed.shared.push(this.clone()),
        |from| from.shared.next().and_then(|shared| shared.clone().downcast().ok()).expect("this type was packed");

    [T: Pack] Box<T>: |this, to| T::pack(this, to), |from| Self::new(T::unpack(from));
    [T: Pack] Option<T>:
        |this, to| { this.is_some().pack(to); this.iter().for_each(|value| value.pack(to)) },
        |from| bool::unpack(from).then(|| T::unpack(from));
    [A: Pack, B: Pack] (A, B):
        |this, to| { this.0.pack(to); this.1.pack(to) },
        |from| (A::unpack(from), B::unpack(from));
    [A: Pack, B: Pack, C: Pack] (A, B, C):
        |this, to| { this.0.pack(to); this.1.pack(to); this.2.pack(to) },
        |from| (A::unpack(from), B::unpack(from), C::unpack(from));
    [T: Pack, const N: usize] [T; N]:
        |this, to| this.iter().for_each(|item| item.pack(to)),
        |from| std::array::from_fn(|_| T::unpack(from));

    [T: Pack] Vec<T>: |this, to| to.list(this.iter()), |from| from.list();
    [T: Pack] VecDeque<T>: |this, to| to.list(this.iter()), |from| from.list().into();
    [T: Pack + Ord] BTreeSet<T>: |this, to| to.list(this.iter()), |from| extended(from.list::<T>());
    [K: Pack + Ord, V: Pack] BTreeMap<K, V>:
        |this, to| to.list_with(this.len(), this.iter(), |(key, value), to| { key.pack(to); value.pack(to) }),
        |from| extended(from.list::<(K, V)>());
}

/// `collect` would bring in a copy of the sort for each type.
fn extended<T, C: Default + Extend<T>>(items: Vec<T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}
