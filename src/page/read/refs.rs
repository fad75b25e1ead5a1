//! Ref numbers, which are never given out twice: not in another tab, nor after a restart.

use std::path::{Path, PathBuf};

use tokio::sync::Mutex;

use crate::{files, page::ids::ElementId, sync::off_thread};

/// Numbers are reserved on disk ahead of use, this many at a time.
const RESERVE: u64 = 500;
/// A restart begins at 1 again past this, which keeps refs short.
const WRAP_AFTER: u64 = 10_000_000;

#[derive(Clone, Default)]
struct Counter {
    last: u64,
    reserved: u64,
    file: Option<PathBuf>,
}

#[derive(Default)]
pub struct RefCounter(Mutex<Counter>);

fn reserved_in(file: &Path) -> u64 {
    std::fs::read_to_string(file)
        .ok()
        .and_then(|text| text.trim().parse().ok())
        .filter(|&reserved| reserved < WRAP_AFTER)
        .unwrap_or(0)
}

impl Counter {
    fn reserve(mut self, file: &Path, count: u64) -> Self {
        // Daemons of two browser profiles share one file, so the other may have reserved since.
        let on_disk = reserved_in(file);
        if on_disk > self.reserved {
            self.last = self.last.max(on_disk);
        }
        self.reserved = self.last + count + RESERVE;
        if let Err(error) = files::write_atomically(file, self.reserved.to_string().as_bytes()) {
            tracing::warn!("{error}");
        }
        self
    }
}

impl RefCounter {
    /// Goes on from where earlier users of `file` stopped.
    pub async fn keep_in(&self, file: PathBuf) {
        let mut counter = self.0.lock().await;
        (counter.reserved, counter.file) = (0, Some(file));
    }

    /// The first of `count` fresh numbers.
    pub async fn take(&self, count: u64) -> u64 {
        let mut counter = self.0.lock().await;
        if let Some(file) = counter.file.clone().filter(|_| counter.last + count > counter.reserved) {
            let before = counter.clone();
            *counter = off_thread(move || before.reserve(&file, count)).await;
        }
        counter.last += count;
        counter.last - count + 1
    }
}

/// Maps a document's element ids, which count up from 1, to ref numbers.
#[derive(Default)]
pub struct RefRanges(Vec<Range>);

struct Range {
    first_id: u64,
    first_number: u64,
    count: u64,
}

impl RefRanges {
    fn next_id(&self) -> u64 {
        self.0.last().map_or(1, |range| range.first_id + range.count)
    }

    /// How many ids up to `highest` have no number yet.
    pub fn missing_up_to(&self, highest: ElementId) -> u64 {
        (highest.get() + 1).saturating_sub(self.next_id())
    }

    /// Gives the next `count` ids the numbers from `first_number` on.
    pub fn extend(&mut self, first_number: u64, count: u64) {
        let first_id = self.next_id();
        match self.0.last_mut() {
            Some(range) if range.first_number + range.count == first_number => range.count += count,
            _ => self.0.push(Range { first_id, first_number, count }),
        }
    }

    pub fn number_of(&self, id: ElementId) -> Option<u64> {
        let id = id.get();
        let range = &self.0[self.0.partition_point(|range| range.first_id <= id).checked_sub(1)?];
        (id < range.first_id + range.count).then(|| range.first_number + id - range.first_id)
    }

    pub fn id_of(&self, number: u64) -> Option<ElementId> {
        let range =
            self.0.iter().find(|range| (range.first_number..range.first_number + range.count).contains(&number))?;
        ElementId::new(range.first_id + number - range.first_number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn documents_never_share_a_number() {
        let (counter, mut documents) = (RefCounter::default(), [RefRanges::default(), RefRanges::default()]);
        let id = |id| ElementId::new(id).unwrap();
        for (document, highest) in [(0, 2), (1, 3), (0, 4)] {
            let count = documents[document].missing_up_to(id(highest));
            documents[document].extend(counter.take(count).await, count);
        }
        let [first, second] = documents;
        assert_eq!([1, 2, 3, 4, 5].map(|n| first.number_of(id(n))), [Some(1), Some(2), Some(6), Some(7), None]);
        assert_eq!((first.id_of(3), second.id_of(3), first.id_of(7)), (None, Some(id(1)), Some(id(4))));
    }
}
