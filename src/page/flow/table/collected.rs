//! The rows that have been read so far.

#[derive(Default)]
pub struct Collected {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Collected {
    /// Gives every row the same cells, leaves out the columns that hold no text, and names the unnamed.
    pub fn tidy(&mut self) {
        let width = self.rows.iter().map(Vec::len).fold(self.columns.len(), usize::max);
        let has_text = |at: usize| {
            self.rows.iter().chain([&self.columns]).any(|row| row.get(at).is_some_and(|cell| !cell.is_empty()))
        };
        let kept: Vec<bool> = (0..width).map(has_text).collect();
        for row in self.rows.iter_mut().chain([&mut self.columns]) {
            row.resize(width, String::new());
            let mut is_kept = kept.iter();
            row.retain(|_| is_kept.next() == Some(&true));
        }
        for (at, name) in self.columns.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("column {}", at + 1);
        }
    }
}
