//! A file of lines that is only ever added to, and that one run holds at a time.

use std::{
    fs::{File, TryLockError},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use crate::error::{Code, Error, Result};

const MAX_LINE_BYTES: u64 = 64 << 20;
/// `status` in another process holds the lock for a moment, to see whether a run does.
const LOCK_TRIES: u32 = 10;
const LOCK_GAP: Duration = Duration::from_millis(20);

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

pub struct Lines {
    path: PathBuf,
    file: File,
}

impl Lines {
    /// `take` is given each line, and says whether it is whole.
    pub fn open(path: PathBuf, mut take: impl FnMut(&[u8]) -> Result<bool>) -> Result<Self> {
        let failed = |cause| Error::io("read", &path, cause);
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(|cause| Error::io("write", &path, cause))?;
        lock(&file, &path)?;
        let (mut whole_bytes, mut lacks_line_end, mut reader) = (0, false, BufReader::new(&file));
        for number in 1.. {
            let mut line = Vec::new();
            reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(failed)?;
            let is_last = reader.fill_buf().map_err(failed)?.is_empty();
            let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            if json.trim_ascii().is_empty() || take(json)? {
                whole_bytes += line.len() as u64;
                lacks_line_end = !line.is_empty() && !line.ends_with(b"\n");
            } else if !is_last || line.ends_with(b"\n") {
                let problem = format!(
                    "line {number} is damaged, so nobody can say which rows were sent. Restore it, or give the run a new ledger"
                );
                return Err(Error::io("read", &path, problem));
            }
            if is_last {
                break;
            }
        }
        // A line that was cut short was never synced, so no commit followed it.
        let mend = || {
            file.set_len(whole_bytes)?;
            (&file).seek(SeekFrom::End(0))?;
            (&file).write_all(if lacks_line_end { b"\n" } else { b"" })
        };
        mend().map_err(|cause| Error::io("write", &path, cause))?;
        Ok(Self { path, file })
    }

    /// With `syncs`, it returns once all lines so far would outlast a power cut.
    pub fn append(&self, lines: &str, syncs: bool) -> Result<()> {
        let append = || -> io::Result<()> {
            let end = (&self.file).seek(SeekFrom::End(0))?;
            let written = (&self.file)
                .write_all(lines.as_bytes())
                .and_then(|()| if syncs { self.file.sync_data() } else { Ok(()) });
            written.inspect_err(|_| drop(self.file.set_len(end)))?;
            // A new file's name must outlast it too. Windows sees to that itself, and opens no folder.
            self.path
                .parent()
                .filter(|_| end == 0)
                .and_then(|folder| File::open(folder).ok())
                .map(|folder| folder.sync_all());
            Ok(())
        };
        append().map_err(|cause| Error::io("write", &self.path, cause))
    }
}
