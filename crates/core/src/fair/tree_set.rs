//! The order of a `java.util.TreeSet` whose comparator is not transitive.

use std::cmp::Ordering;

type Tree<T> = Option<Box<Branch<T>>>;

struct Branch<T> {
    item: T,
    red: bool,
    sides: [Tree<T>; 2],
}

/// Inserts the items into a red-black tree, one by one, and reads it from left to right.
pub(super) fn tree_set_order<T>(items: impl Iterator<Item = T>, compare: impl Fn(&T, &T) -> Ordering) -> Vec<T> {
    let mut root = None;
    for item in items {
        let mut grown = insert(root, item, &compare);
        grown.red = false;
        root = Some(grown);
    }
    let mut sorted = Vec::new();
    flatten(root, &mut sorted);
    sorted
}

fn is_red<T>(tree: &Tree<T>) -> bool {
    tree.as_ref().is_some_and(|branch| branch.red)
}

fn insert<T>(tree: Tree<T>, item: T, compare: &impl Fn(&T, &T) -> Ordering) -> Box<Branch<T>> {
    let Some(mut top) = tree else { return Box::new(Branch { item, red: true, sides: [None, None] }) };
    let side = usize::from(compare(&item, &top.item).is_gt());
    let mut child = insert(top.sides[side].take(), item, compare);
    if !child.red || !child.sides.iter().any(is_red) {
        top.sides[side] = Some(child);
        return top;
    }
    top.red = true;
    if let Some(sibling) = top.sides[1 - side].as_mut().filter(|sibling| sibling.red) {
        (sibling.red, child.red) = (false, false);
        top.sides[side] = Some(child);
        return top;
    }
    if let Some(inner) = child.sides[1 - side].take_if(|inner| inner.red) {
        child = lift(inner, child, 1 - side);
    }
    child.red = false;
    lift(child, top, side)
}

/// Rotates `child`, which was on this `side` of `parent`, above it.
fn lift<T>(mut child: Box<Branch<T>>, mut parent: Box<Branch<T>>, side: usize) -> Box<Branch<T>> {
    parent.sides[side] = child.sides[1 - side].take();
    child.sides[1 - side] = Some(parent);
    child
}

fn flatten<T>(tree: Tree<T>, into: &mut Vec<T>) {
    if let Some(branch) = tree {
        let [left, right] = branch.sides;
        flatten(left, into);
        into.push(branch.item);
        flatten(right, into);
    }
}
