//! Turning every spelling of a path into one.

use std::path::{Component, Path, PathBuf};

use crate::{
    error::{Error, Result},
    platform::Os,
};

const MAX_LINKS: usize = 40;

/// Expands a leading `~` and every `%VAR%` that is set.
pub fn expand(text: &str, home: &Path, variable: impl Fn(&str) -> Option<String>) -> PathBuf {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('%') {
        expanded.push_str(before);
        let known = after
            .split_once('%')
            .filter(|(name, _)| !name.is_empty())
            .and_then(|(name, tail)| Some((variable(name)?, tail)));
        let (value, tail) = known.unwrap_or(("%".into(), after));
        expanded.push_str(&value);
        rest = tail;
    }
    expanded.push_str(rest);
    match expanded.strip_prefix('~') {
        Some("") => home.to_owned(),
        Some(tail) if tail.starts_with(['/', '\\']) => home.join(tail.trim_start_matches(['/', '\\'])),
        _ => expanded.into(),
    }
}

/// The real place that `path` names, with links, `..` and short names resolved, whether or not it exists yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(|cause| Error::io("resolve", path, cause))?;
    follow(&absolute, &mut 0).ok_or_else(|| Error::io("resolve", path, "its links form a loop"))
}

fn follow(path: &Path, links: &mut usize) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::Prefix(_) | Component::RootDir => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                if let Ok(real) = dunce::canonicalize(&resolved) {
                    resolved = real;
                } else if let Ok(target) = resolved.read_link() {
                    // A link to something that does not exist yet still decides where a write would go.
                    *links += 1;
                    resolved.pop();
                    resolved = (*links <= MAX_LINKS).then(|| follow(&resolved.join(target), links))??;
                }
            }
        }
    }
    Some(resolved)
}

/// The parts by which two resolved paths are compared.
fn parts(path: &Path, os: Os, fold_case: bool) -> Vec<String> {
    let text = path.to_string_lossy();
    let text = if fold_case || os != Os::Linux { text.to_lowercase() } else { text.into_owned() };
    if os != Os::Windows {
        return text.split('/').filter(|part| !part.is_empty()).map(str::to_owned).collect();
    }
    let text = text.replace('/', r"\");
    let plain = [r"\\?\unc\", r"\\?\", r"\\.\"].iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(&text);
    // Windows ignores trailing dots and spaces, and a stream name after a colon.
    let bare = |part: &str| part.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']).to_owned();
    plain.split('\\').map(bare).filter(|part| !part.is_empty()).collect()
}

/// For confining: certainly `outer` or inside it.
pub fn is_within(inner: &Path, outer: &Path, os: Os) -> bool {
    parts(inner, os, false).starts_with(&parts(outer, os, false))
}

/// For refusing: also where only the case differs, since any system may mount a case-blind disk.
pub fn may_be_within(inner: &Path, outer: &Path, os: Os) -> bool {
    parts(inner, os, true).starts_with(&parts(outer, os, true))
}

/// Judged by its spelling, because merely opening a share sends it the user's credentials.
pub fn is_network(path: &Path) -> bool {
    let text = path.to_string_lossy().replace('/', r"\");
    let is_drive = |rest: &str| matches!(rest.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    (text.starts_with(r"\\") || text.starts_with(r"\??\")) && !text.strip_prefix(r"\\?\").is_some_and(is_drive)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn home_and_variables_expand() {
        let expand = |text| expand(text, Path::new("/home/li"), |name| (name == "DATA").then(|| "/数据".into()));
        assert_eq!(expand("~/a b"), Path::new("/home/li/a b"));
        assert_eq!(expand("%DATA%/100%/%NONE%%DATA%"), Path::new("/数据/100%/%NONE%/数据"));
        assert_eq!(expand("~other/%%"), Path::new("~other/%%"));
    }

    #[test]
    fn windows_spellings_are_one_place() {
        let edge = Path::new(r"C:\Users\Li\Edge\User Data");
        for spelling in [
            r"c:/users/LI/edge/user data/Default",
            r"\\?\C:\Users\Li\Edge\User Data",
            r"C:\Users\Li\Edge.\User Data \",
            r"C:\Users\Li\Edge\User Data::$INDEX_ALLOCATION",
        ] {
            assert!(is_within(Path::new(spelling), edge, Os::Windows), "{spelling}");
        }
        assert!(!is_within(Path::new(r"C:\Users\Li\Edge\User Data 2"), edge, Os::Windows));
        assert!(
            !is_within(Path::new("/A/b"), Path::new("/a"), Os::Linux)
                && may_be_within(Path::new("/A/b"), Path::new("/a"), Os::Linux)
        );
    }

    #[test]
    fn network_paths_are_known_by_spelling() {
        for remote in [r"\\host\share", "//host/share", r"\\?\UNC\host\share", r"\\.\pipe\x", r"\??\UNC\host"] {
            assert!(is_network(Path::new(remote)), "{remote}");
        }
        assert!(!is_network(Path::new(r"\\?\C:\a")) && !is_network(Path::new("/a")));
    }

    #[cfg(unix)]
    #[test]
    fn dangling_links_and_loops_are_followed() {
        let scratch = tempfile::tempdir().unwrap();
        let root = resolve(scratch.path()).unwrap();
        std::os::unix::fs::symlink("deep/unmade", root.join("link")).unwrap();
        std::os::unix::fs::symlink("loop", root.join("loop")).unwrap();
        assert_eq!(resolve(&root.join("none/../link/../x")).unwrap(), root.join("deep/x"));
        assert!(resolve(&root.join("loop")).is_err());
    }

    #[cfg(windows)]
    #[test]
    fn short_and_verbatim_names_resolve_to_the_long_one() {
        use std::os::windows::ffi::{OsStrExt, OsStringExt};
        let scratch = tempfile::tempdir().unwrap();
        let long = resolve(scratch.path()).unwrap().join("A long folder name");
        std::fs::create_dir(&long).unwrap();
        let wide: Vec<u16> = long.as_os_str().encode_wide().chain([0]).collect();
        let mut short = [0; 512];
        let length = unsafe {
            windows_sys::Win32::Storage::FileSystem::GetShortPathNameW(wide.as_ptr(), short.as_mut_ptr(), 512)
        };
        let short = PathBuf::from(std::ffi::OsString::from_wide(&short[..length as usize]));
        for spelling in [short, format!(r"\\?\{}", long.display()).into(), long.to_string_lossy().to_uppercase().into()]
        {
            assert!(is_within(&resolve(&spelling.join("new")).unwrap(), &long, Os::Windows), "{spelling:?}");
        }
    }
}
