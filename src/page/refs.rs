//! Ref numbers, which are never given out twice: not in another tab, nor after a restart.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use super::op::Ref;
use crate::{files, sync::Shared};

/// Numbers are reserved on disk ahead of use, this many at a time.
const RESERVE: u64 = 500;
/// A restart begins at 1 again past this, which keeps refs short.
const WRAP_AFTER: u64 = 10_000_000;

impl Ref {
    /// Also takes the brackets that a model copies from a snapshot.
    pub fn parse(text: &str) -> Option<Self> {
        let (frame, number) = text.trim().trim_matches(['[', ']', '@']).split_once('e')?;
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse::<u64>().ok())?;
        let frame = if frame.is_empty() { 0 } else { digits(frame.strip_prefix('f')?)?.try_into().ok()? };
        Some(Self { frame, number: digits(number)? })
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.frame {
            0 => write!(out, "e{}", self.number),
            frame => write!(out, "f{frame}e{}", self.number),
        }
    }
}

#[derive(Default)]
struct Counter {
    last: u64,
    reserved: u64,
    file: Option<PathBuf>,
}

#[derive(Default)]
pub struct RefCounter(Shared<Counter>);

fn reserved_in(file: &Path) -> u64 {
    std::fs::read_to_string(file)
        .ok()
        .and_then(|text| text.trim().parse().ok())
        .filter(|&reserved| reserved < WRAP_AFTER)
        .unwrap_or(0)
}

impl RefCounter {
    /// Goes on from where earlier users of `file` stopped.
    pub fn keep_in(&self, file: PathBuf) {
        let mut counter = self.0.lock();
        counter.last = counter.last.max(reserved_in(&file));
        (counter.reserved, counter.file) = (counter.last, Some(file));
    }

    /// The first of `count` fresh numbers.
    fn take(&self, count: u64) -> u64 {
        let Counter { last, reserved, file } = &mut *self.0.lock();
        if let Some(file) = file.as_ref().filter(|_| *last + count > *reserved) {
            // Daemons of two browser profiles share one file.
            *last = (*last).max(Some(reserved_in(file)).filter(|other| other > reserved).unwrap_or(0));
            *reserved = *last + count + RESERVE;
            if let Err(error) = files::write_atomically(file, reserved.to_string().as_bytes()) {
                tracing::warn!("{error}");
            }
        }
        *last += count;
        *last - count + 1
    }
}

/// Maps a document's own ids, which count up from 1, to ref numbers.
#[derive(Default)]
pub struct RefRanges(Vec<Range>);

struct Range {
    first_id: u64,
    first_number: u64,
    count: u64,
}

impl RefRanges {
    pub fn cover(&mut self, highest_id: u64, counter: &RefCounter) {
        let first_id = self.0.last().map_or(1, |range| range.first_id + range.count);
        let Some(count) = (highest_id + 1).checked_sub(first_id).filter(|&count| count > 0) else { return };
        let first_number = counter.take(count);
        match self.0.last_mut() {
            Some(range) if range.first_number + range.count == first_number => range.count += count,
            _ => self.0.push(Range { first_id, first_number, count }),
        }
    }

    pub fn number_of(&self, id: u64) -> Option<u64> {
        let range = &self.0[self.0.partition_point(|range| range.first_id <= id).checked_sub(1)?];
        Some(range.first_number + id - range.first_id)
    }

    pub fn id_of(&self, number: u64) -> Option<u64> {
        let range =
            self.0.iter().find(|range| (range.first_number..range.first_number + range.count).contains(&number))?;
        Some(range.first_id + number - range.first_number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refs_parse_and_print() {
        assert_eq!(["e7", "[f1e8]"].map(|text| Ref::parse(text).unwrap().to_string()), ["e7", "f1e8"]);
        for bad in ["", "e", "e+1", "fe1", "delete", "1e5", "e99999999999999999999"] {
            assert_eq!(Ref::parse(bad), None, "{bad}");
        }
    }

    #[test]
    fn documents_never_share_a_number() {
        let (counter, mut first, mut second) = (RefCounter::default(), RefRanges::default(), RefRanges::default());
        first.cover(2, &counter);
        second.cover(3, &counter);
        first.cover(4, &counter);
        assert_eq!([0, 1, 2, 3, 4].map(|id| first.number_of(id)), [None, Some(1), Some(2), Some(6), Some(7)]);
        assert_eq!((first.id_of(3), second.id_of(3), first.id_of(7)), (None, Some(1), Some(4)));
    }
}
