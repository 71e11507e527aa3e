//! Lines a frame's roots up with the places that could hold them.
//!
//! A dump lists a frame's references in slot order but skips the nulls, so the roots are a
//! subsequence of the places. Every way to line them up counts: none is preferred.

use fixedbitset::FixedBitSet;

/// Each `(place, root)` pair that is part of some complete alignment; none if there is no alignment.
///
/// A place that is `required` holds a root in every alignment.
pub fn pairs(
    required: &[bool],
    roots: usize,
    fits: impl Fn(usize, usize) -> bool,
) -> Option<Vec<(usize, usize)>> {
    let places = required.len();
    if roots > places {
        return None;
    }
    // Bit `root` of row `place`: the places from there on can hold the roots from there on.
    let mut rest = vec![FixedBitSet::with_capacity(roots + 1); places + 1];
    rest[places].insert(roots);
    for place in (0..places).rev() {
        let (row, next) = rest[place..].split_first_mut()?;
        row.extend(
            next[0]
                .ones()
                .filter_map(|root| root.checked_sub(1))
                .filter(|&root| fits(place, root)),
        );
        if !required[place] {
            row.union_with(&next[0]);
        }
    }
    if !rest[0].contains(0) {
        return None;
    }

    let mut pairs = Vec::new();
    let mut reached = vec![0];
    for (place, next) in rest[1..].iter().enumerate() {
        let mut onward = Vec::new();
        for root in reached {
            if !required[place] && next.contains(root) {
                onward.push(root);
            }
            if next.contains(root + 1) && fits(place, root) {
                pairs.push((place, root));
                onward.push(root + 1);
            }
        }
        onward.dedup();
        reached = onward;
    }
    Some(pairs)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_trying_every_subset_of_the_places() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let required: Vec<_> = (0..random.usize(..7))
                .map(|_| random.u8(..4) == 0)
                .collect();
            let (roots, table) = (random.usize(..5), random.u64(..) | random.u64(..));
            let fits = |place: usize, root: usize| table >> (place * 8 + root) & 1 == 1;

            let mut expected: Option<BTreeSet<_>> = None;
            for subset in (0u32..1 << required.len()).filter(|it| it.count_ones() == roots as u32) {
                let taken = |place: &usize| subset >> place & 1 == 1;
                let alignment: Vec<_> = (0..required.len()).filter(taken).zip(0..).collect();
                if alignment.iter().all(|&(place, root)| fits(place, root))
                    && (0..required.len()).all(|place| taken(&place) || !required[place])
                {
                    expected.get_or_insert_default().extend(alignment);
                }
            }
            assert_eq!(pairs(&required, roots, fits), expected.map(Vec::from_iter));
        }
    }
}
