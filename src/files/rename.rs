//! Gives a finished draft its name, also where the path is long or a scanner has the file open.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use tempfile::TempPath;

use super::names;
use crate::platform;

const MAX_SAME_NAME: u32 = 10_000;
/// A scanner opens each new file for a moment, and nothing tells when it lets go.
const BUSY_TRIES: u32 = 40;
const BUSY_GAP: Duration = Duration::from_millis(50);

/// The spelling of a folder in which Windows takes paths of over 260 characters. Drafts must be made under it.
pub fn long_form(folder: &Path) -> PathBuf {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    fs::canonicalize(folder).unwrap_or_else(|_| folder.into())
}

pub fn once_free<T>(mut work: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..BUSY_TRIES {
        match work() {
            Err(cause) if platform::is_held_open(&cause) => std::thread::sleep(BUSY_GAP),
            result => return result,
        }
    }
    work()
}

/// Puts the draft in the place of `path`.
pub fn replace(draft: TempPath, path: &Path) -> io::Result<()> {
    // The standard library replaces a file that a reader has open, and `persist` does not.
    let draft = draft.keep()?;
    once_free(|| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Gives a draft in `folder` its name, or that name with a number where it is taken.
pub fn publish(draft: TempPath, folder: &Path, name: &str) -> io::Result<PathBuf> {
    let (long_folder, mut unnamed) = (long_form(folder), Some(draft));
    for name in (0..MAX_SAME_NAME).map(|number| names::numbered(name, number)) {
        let named = once_free(|| {
            let draft = unnamed.take().ok_or(io::ErrorKind::NotFound)?;
            draft.persist_noclobber(long_folder.join(&name)).map_err(|failed| {
                unnamed = Some(failed.path);
                failed.error
            })
        });
        match named {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            named => return named.map(|()| folder.join(name)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::files::{NewFile, write_atomically};

    #[test]
    fn a_path_may_be_longer_than_260_characters() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = (0..3).fold(scratch.path().to_owned(), |folder, _| folder.join("folder".repeat(15)));
        let file = NewFile { folder, name: format!("{}.pdf", "notice".repeat(20)) };
        let (first, second) = (file.write(b"1").unwrap().path, file.write(b"2").unwrap().path);
        write_atomically(first.as_ref(), b"3").unwrap();
        assert_eq!([&first, &second].map(|path| fs::read_to_string(path).unwrap()), ["3", "2"]);
        assert!(second.ends_with("notice-1.pdf") && second.starts_with(scratch.path().to_str().unwrap()));
    }

    #[cfg(windows)]
    #[test]
    fn a_file_is_replaced_once_a_scanner_lets_go() {
        use std::os::windows::fs::OpenOptionsExt;
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("summary");
        fs::write(&path, "old").unwrap();
        let mut scanner = Some(fs::File::options().read(true).share_mode(1).open(&path).unwrap());
        let draft = scratch.path().join("draft");
        fs::write(&draft, "new").unwrap();
        let mut tries = 0;
        let rename = || {
            tries += 1;
            fs::rename(&draft, &path).inspect_err(|_| drop(scanner.take()))
        };
        super::once_free(rename).unwrap();
        assert_eq!((tries, fs::read_to_string(&path).unwrap().as_str()), (2, "new"));
    }
}
