//! What has become of each record that a job began to send: lines of JSON that are only ever added to.
//! `docs/jobs.md` gives the format. The last line about a key is the one that counts.

use std::{
    collections::{BTreeMap, HashMap},
    fs::{File, TryLockError},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::cells;
use crate::{
    error::{Code, Error, Result},
    output::job::Status,
    sync::off_thread,
    text,
};

const FORMAT: u64 = 1;
const MAX_LINE_BYTES: u64 = 64 << 20;
/// `status` in another process holds the lock for a moment, to see whether a run does.
const LOCK_TRIES: u32 = 10;
const LOCK_GAP: Duration = Duration::from_millis(20);

/// Where a row stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowState {
    pub status: Status,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub step: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<String, String>,
}

impl RowState {
    pub fn new(status: Status, step: &str, message: impl Into<String>) -> Self {
        Self { status, step: step.into(), message: message.into(), kept: BTreeMap::new() }
    }

    pub fn message_with_step(&self) -> String {
        if self.step.is_empty() { self.message.clone() } else { format!("{}: {}", self.step, self.message) }
    }
}

/// A row as the ledger knows it. It holds digests and no cell, since a cell may be confidential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub key: String,
    /// For each column, digests of its name and of its cell.
    cells: Vec<(u32, u32)>,
}

fn digest(parts: &[&str]) -> [u8; 32] {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize().into()
}

fn short_digest(parts: &[&str]) -> u32 {
    let [a, b, c, d, ..] = digest(parts);
    u32::from_le_bytes([a, b, c, d])
}

/// The key's cells are in the order of their columns' names, so that a job's columns may move.
pub fn key_of(cells: &[&str]) -> String {
    let lasting: Vec<_> = cells.iter().map(|cell| cells::lasting(cell)).collect();
    text::hex(&digest(&lasting.iter().map(String::as_str).collect::<Vec<_>>())[..16])
}

impl Identity {
    pub fn new(key: String, columns: &[String], row: &[&str]) -> Self {
        let digests = |(column, cell): (&String, &&str)| {
            (short_digest(&[&cells::folded(column)]), short_digest(&[&key, &cells::lasting(cell)]))
        };
        Self { cells: columns.iter().zip(row).map(digests).collect(), key }
    }

    /// Which of its columns `earlier` had too, with another cell.
    pub fn changed_since(&self, earlier: &Self) -> Vec<usize> {
        let differs =
            |&(column, cell): &(u32, u32)| earlier.cells.iter().any(|then| then.0 == column && then.1 != cell);
        (0..self.cells.len()).filter(|&at| differs(&self.cells[at])).collect()
    }

    pub fn has_news_since(&self, earlier: &Self) -> bool {
        self.cells.iter().any(|cell| !earlier.cells.contains(cell))
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    #[serde(default)]
    key: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub state: RowState,
    /// As it was numbered then.
    pub row: usize,
    pub job: String,
    pub at: String,
    #[serde(flatten)]
    pub identity: Identity,
}

/// It is this run's alone for as long as it is open.
pub struct Ledger {
    path: PathBuf,
    file: Arc<File>,
    /// Written with the first entry, so that a run which sent nothing fixes no key.
    unwritten_header: Option<Header>,
}

pub fn is_in_use(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn lock(file: &File, path: &Path) -> Result<()> {
    for _ in 0..LOCK_TRIES {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_GAP),
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock", path, cause)),
        }
    }
    Err(Code::JobRunning
        .because(format!("Another run holds the ledger {}. Wait for it with status, or stop it.", path.display())))
}

fn require_same_key(header: &Header, key: &[String], path: &Path) -> Result<()> {
    if header.format != FORMAT {
        return Err(Error::io(
            "read",
            path,
            format!("its format is {}, from a later version. Update this program", header.format),
        ));
    }
    if header.key != key {
        return Err(Error::invalid(
            "key",
            format!(
                "the ledger {} knows its rows by {}, and by another key they would be sent again. Give the job that key, or the run a new ledger.",
                path.display(),
                serde_json::json!(header.key)
            ),
        ));
    }
    Ok(())
}

impl Ledger {
    /// Gives the latest entry for each key. `key` is the folded names of its columns, or None for a job that only reads.
    pub fn open(path: PathBuf, key: Option<Vec<String>>) -> Result<(Self, HashMap<String, Entry>)> {
        let failed = |cause| Error::io("read", &path, cause);
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(|cause| Error::io("write", &path, cause))?;
        lock(&file, &path)?;
        let (mut entries, mut whole_bytes, mut reader) = (HashMap::new(), 0, BufReader::new(&file));
        let mut lacks_line_end = false;
        for number in (1..).take_while(|_| key.is_some()) {
            let mut line = Vec::new();
            reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(failed)?;
            let is_last = reader.fill_buf().map_err(failed)?.is_empty();
            let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            let is_whole = if whole_bytes == 0 {
                let header = serde_json::from_slice::<Header>(json).ok();
                header
                    .map(|header| require_same_key(&header, key.as_deref().unwrap_or_default(), &path))
                    .transpose()?
                    .is_some()
            } else {
                let entry = serde_json::from_slice::<Entry>(json).ok();
                entry.map(|entry| entries.insert(entry.identity.key.clone(), entry)).is_some()
                    || json.trim_ascii().is_empty()
            };
            if is_whole {
                whole_bytes += line.len() as u64;
                lacks_line_end = !line.ends_with(b"\n");
            } else if !is_last || line.ends_with(b"\n") {
                let problem = format!(
                    "line {number} is damaged, so nobody can say which rows were sent. Restore it, or give the run a new ledger"
                );
                return Err(Error::io("read", &path, problem));
            }
            if is_last {
                // A line that was cut short was never synced, so its row's commit had not begun.
                let mend = || {
                    file.set_len(whole_bytes)?;
                    (&file).seek(SeekFrom::End(0))?;
                    (&file).write_all(if lacks_line_end { b"\n" } else { b"" })
                };
                mend().map_err(|cause| Error::io("write", &path, cause))?;
                break;
            }
        }
        let unwritten_header = key.filter(|_| whole_bytes == 0).map(|key| Header { format: FORMAT, key });
        Ok((Self { path, file: Arc::new(file), unwritten_header }, entries))
    }

    /// Returns once the entry is on the disk.
    pub async fn record(&mut self, entry: &Entry) -> Result<()> {
        let header = self.unwritten_header.as_ref().map(|header| format!("{}\n", serde_json::json!(header)));
        let folder = self.path.parent().filter(|_| header.is_some()).map(Path::to_owned);
        let (file, lines) =
            (self.file.clone(), format!("{}{}\n", header.unwrap_or_default(), serde_json::json!(entry)));
        let append = move || -> io::Result<()> {
            let end = (&*file).seek(SeekFrom::End(0))?;
            (&*file)
                .write_all(lines.as_bytes())
                .and_then(|()| file.sync_data())
                .inspect_err(|_| drop(file.set_len(end)))?;
            // A new file's name must outlast a power cut too. Windows sees to that itself, and opens no folder.
            folder.and_then(|folder| File::open(folder).ok()).map(|folder| folder.sync_all());
            Ok(())
        };
        off_thread(append).await.map_err(|cause| Error::io("write", &self.path, cause))?;
        self.unwritten_header = None;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(path: &Path, key: &str) -> Result<(Ledger, HashMap<String, Entry>)> {
        Ledger::open(path.into(), Some(vec![key.into()]))
    }

    fn entry(code: &str, status: Status) -> Entry {
        let identity = Identity::new(code.into(), &["Code".into()], &[code]);
        Entry { state: RowState::new(status, "", "字"), row: 2, job: "add".into(), at: String::new(), identity }
    }

    #[tokio::test]
    async fn a_ledger_cut_at_any_byte_keeps_its_whole_lines_and_takes_more() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ledger");
        let mut ledger = open(&path, "code").unwrap().0;
        ledger.record(&entry("a", Status::Unknown)).await.unwrap();
        let first_ends = std::fs::metadata(&path).unwrap().len() as usize - 1;
        ledger.record(&entry("a", Status::Done)).await.unwrap();
        assert_eq!(open(&path, "code").err().unwrap().code, Code::JobRunning);
        drop(ledger);
        let whole = std::fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            std::fs::write(&path, &whole[..cut]).unwrap();
            open(&path, "code").unwrap().0.record(&entry("b", Status::Done)).await.unwrap();
            let entries = open(&path, "code").unwrap().1;
            let expected = if cut >= whole.len() - 1 {
                Some(Status::Done)
            } else {
                (cut >= first_ends).then_some(Status::Unknown)
            };
            assert_eq!(entries.get("a").map(|entry| entry.state.status), expected, "{cut}");
            assert!(entries.contains_key("b"));
        }
        assert!(open(&path, "name").err().unwrap().message.contains("would be sent again"));
        std::fs::write(&path, String::from_utf8(whole).unwrap().replacen("unknown", "unk", 1)).unwrap();
        assert!(open(&path, "code").err().unwrap().message.contains("line 2 is damaged"));
    }

    #[test]
    fn keys_are_told_apart_and_never_change() {
        assert_ne!(key_of(&["ab", "c"]), key_of(&["a", "bc"]));
        assert_eq!(key_of(&["C001", "2026/3/9"]), "634ddb9dc0e8c486df31ef56ce332982");
    }
}
