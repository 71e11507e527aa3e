//! The first half of a counting sort.

/// Where each of `count` buckets ends, given the bucket of every item, and then the end of all.
/// Taking one off a bucket's end gives its next item's place, and leaves its start in the end.
pub fn bucket_ends(count: usize, buckets: impl Iterator<Item = usize>) -> Vec<u32> {
    let mut ends = vec![0; count + 1];
    buckets.for_each(|bucket| ends[bucket] += 1);
    let mut total = 0;
    for end in &mut ends {
        total += *end;
        *end = total;
    }
    ends
}
