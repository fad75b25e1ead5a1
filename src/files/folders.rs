//! Which folders may be a profile, take downloads or give uploads.

use std::path::{Path, PathBuf};

use super::{
    names,
    paths::{self, is_within, may_be_within, resolve},
};
use crate::{
    error::{Code, Error, Result},
    platform::{Os, places::Places},
};

/// Marks a profile as ours, and is locked while it is in use.
pub const PROFILE_LOCK: &str = "edge-profile-mcp.lock";

fn resolved(folders: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    folders.into_iter().flat_map(|folder| [resolve(&folder).ok(), Some(folder)]).flatten()
}

fn rejected(parameter: &str, path: &Path, daily: &Path) -> Error {
    Code::ProfileRejected.because(format!(
        "{parameter}: {} overlaps the daily browser profile at {}, which is never touched. Choose a folder of its own.",
        path.display(),
        daily.display()
    ))
}

/// Resolves a profile folder, refusing a daily profile and anything inside or above one.
pub fn profile(path: &Path, places: &Places) -> Result<PathBuf> {
    let path = outside_daily_profiles("profile_dir", path, places)?;
    match resolved(places.daily_profiles()).find(|daily| may_be_within(daily, &path, places.os)) {
        Some(daily) => Err(rejected("profile_dir", &path, &daily)),
        None => Ok(path),
    }
}

pub fn outside_daily_profiles(parameter: &str, path: &Path, places: &Places) -> Result<PathBuf> {
    let path = resolve(path)?;
    match resolved(places.daily_profiles()).find(|daily| may_be_within(&path, daily, places.os)) {
        Some(daily) => Err(rejected(parameter, &path, &daily)),
        None => Ok(path),
    }
}

fn has_dot_part(path: &Path) -> bool {
    path.iter().any(|part| part.to_string_lossy().starts_with('.'))
}

/// The harder checks for a folder that a model names, since a page may have talked it into doing so.
/// Dot-folders are allowed only as far as they lead to `configured`, the user's own choice.
pub fn from_caller(parameter: &str, path: &Path, configured: Option<&Path>, places: &Places) -> Result<PathBuf> {
    let refuse = |problem: &str| {
        Err(Error::invalid(parameter, format!("{} {problem}. Choose an ordinary local folder.", path.display())))
    };
    if paths::is_network(path) {
        return refuse("is a network path");
    }
    if path.as_os_str().is_empty() || path.to_string_lossy().chars().any(char::is_control) {
        return refuse("is empty or has control characters");
    }
    if places.os == Os::Windows && path.iter().any(|part| names::is_reserved(&part.to_string_lossy())) {
        return refuse("has a name that Windows reserves");
    }
    let real = outside_daily_profiles(parameter, path, places)?;
    let configured = configured.and_then(|folder| resolve(folder).ok());
    let below_configured = configured.and_then(|folder| real.strip_prefix(folder).ok());
    if has_dot_part(below_configured.unwrap_or(&real)) {
        return refuse("is in a dot-folder");
    }
    let in_programs = resolved(places.program_folders()).any(|folder| may_be_within(&real, &folder, places.os));
    if below_configured.is_none() && (in_programs || real.parent().is_none()) {
        return refuse("is a start-up, program or system folder");
    }
    if real.exists() && !real.is_dir() {
        return refuse("is a file");
    }
    Ok(real)
}

fn is_browser_profile(folder: &Path) -> bool {
    [PROFILE_LOCK, "Local State", "cookies.sqlite"].iter().any(|sign| folder.join(sign).is_file())
}

pub fn require_new_or_profile(folder: &Path) -> Result<()> {
    let has_files = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if has_files && !is_browser_profile(folder) {
        return Err(Error::invalid(
            "profile_dir",
            format!("{} holds other files. It must be new, empty or a profile already.", folder.display()),
        ));
    }
    Ok(())
}

/// A file may be read where it could be uploaded, or where we put it: directly in one of `own_folders`.
pub fn require_readable(
    file: &Path,
    own_folders: &[PathBuf],
    upload_dir: Option<&Path>,
    places: &Places,
) -> Result<()> {
    if upload_dir.is_some() && upload(file, upload_dir, places).is_ok() {
        return Ok(());
    }
    let refusal = || {
        Error::invalid(
            "path",
            "must be a file that was downloaded or saved, as its result gave it, or one in the upload folder.",
        )
    };
    if paths::is_network(file) && !own_folders.iter().any(|folder| is_within(file, folder, places.os)) {
        return Err(refusal());
    }
    let real = resolve(file)?;
    let is_own = |folder: PathBuf| {
        real.parent()
            .is_some_and(|parent| is_within(parent, &folder, places.os) && is_within(&folder, parent, places.os))
    };
    let is_dot_file = real.file_name().is_some_and(|name| has_dot_part(Path::new(name)));
    (own_folders.iter().filter_map(|folder| resolve(folder).ok()).any(is_own) && !is_dot_file)
        .then_some(())
        .ok_or_else(refusal)
}

fn is_application_data(file: &Path, places: &Places) -> bool {
    resolved(places.application_data()).any(|folder| may_be_within(file, &folder, places.os))
        && !resolved(Vec::from_iter(places.temporary_files())).any(|folder| is_within(file, &folder, places.os))
}

/// Resolves a file that may be given to a page.
pub fn upload(file: &Path, upload_dir: Option<&Path>, places: &Places) -> Result<PathBuf> {
    let refuse = |problem: String| Err(Code::UploadRefused.because(format!("files: {} {problem}.", file.display())));
    let root = upload_dir.map(resolve).transpose()?;
    if paths::is_network(file) && !upload_dir.is_some_and(|folder| is_within(file, folder, places.os)) {
        return refuse("is a network path".into());
    }
    if root.is_none() && !file.is_absolute() {
        return Err(Error::invalid("files", format!("{} is not an absolute path.", file.display())));
    }
    let real = resolve(&root.as_ref().map_or_else(|| file.to_owned(), |root| root.join(file)))?;
    if let Some(root) = root.as_ref().filter(|root| !is_within(&real, root, places.os)) {
        return refuse(format!("is outside the upload folder {}. Ask the user to put it there", root.display()));
    }
    if root.is_none() && is_application_data(&real, places) {
        return refuse(
            "is where programs keep their own data, which is never uploaded. Ask the user to copy it elsewhere".into(),
        );
    }
    if has_dot_part(root.and_then(|root| real.strip_prefix(root).ok()).unwrap_or(&real)) {
        return refuse("is a dot-file or in a dot-folder, which are never uploaded".into());
    }
    if outside_daily_profiles("files", &real, places).is_err() || real.ancestors().any(is_browser_profile) {
        return refuse("is in a browser profile, which is never uploaded".into());
    }
    if !real.is_file() {
        return Err(Error::invalid("files", format!("{} is not an existing file.", real.display())));
    }
    Ok(real)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scratch() -> (tempfile::TempDir, Places) {
        let folder = tempfile::Builder::new().prefix("home").tempdir().unwrap();
        let home = resolve(folder.path()).unwrap();
        (
            folder,
            Places {
                os: Os::CURRENT,
                local_data: home.join("local"),
                config: home.join("config"),
                documents: home.join("OneDrive/文档"),
                system: vec![home.join("programs")],
                home,
            },
        )
    }

    #[test]
    fn daily_profiles_are_refused_inside_and_above() {
        let (_folder, places) = scratch();
        for daily in places.daily_profiles() {
            let shouted = PathBuf::from(daily.to_string_lossy().to_uppercase());
            for spelling in [daily.join("Default"), daily.join("x/.."), daily.parent().unwrap().into(), shouted, daily]
            {
                assert_eq!(profile(&spelling, &places).unwrap_err().code, Code::ProfileRejected, "{spelling:?}");
            }
        }
        assert!(profile(&places.local_data.join("edge-automation-mcp/profile"), &places).is_ok());
    }

    #[test]
    fn powershells_folders_are_refused_where_onedrive_has_moved_them() {
        let (_folder, places) = scratch();
        let places = Places { os: Os::Windows, ..places };
        let is_allowed = |path: &str| from_caller("download_dir", &places.home.join(path), None, &places).is_ok();
        let folders = ["OneDrive/文档/PowerShell", "OneDrive/文档/windowspowershell/Modules", "OneDrive/文档/报告"];
        assert_eq!(folders.map(is_allowed), [false, false, true]);
    }

    #[test]
    fn programs_own_data_is_uploaded_only_from_the_upload_folder() {
        let (_folder, places) = scratch();
        for (os, name, is_allowed) in [
            (Os::Windows, "config/GitHub CLI/hosts.yml", false),
            (Os::Windows, "AppData/LocalLow/a/token", false),
            (Os::Windows, "local/Temporary/token", false),
            (Os::Windows, "local/Temp/scan.pdf", true),
            #[cfg(unix)]
            (Os::Mac, "Library/Keychains/login", false),
            #[cfg(unix)]
            (Os::Mac, "Documents/Library/a.pdf", true),
        ] {
            let (places, file) = (Places { os, ..places.clone() }, places.home.join(name));
            std::fs::create_dir_all(file.parent().unwrap()).and_then(|()| std::fs::write(&file, "")).unwrap();
            assert_eq!(upload(&file, None, &places).is_ok(), is_allowed, "{name}");
            assert!(upload(&file, file.parent(), &places).is_ok(), "{name}");
        }
    }

    #[test]
    fn a_callers_folders_are_checked_harder() {
        let (_folder, places) = scratch();
        let check = |path: PathBuf| from_caller("download_dir", &path, Some(&places.home.join(".mine")), &places);
        for bad in [
            places.home.join(".ssh"),
            places.home.join("programs/x"),
            places.program_folders().remove(0),
            "//host/share".into(),
            "".into(),
        ] {
            assert_eq!(check(bad.clone()).unwrap_err().code, Code::InvalidArgument, "{bad:?}");
        }
        assert!(check(places.home.join("下载 2026")).is_ok() && check(places.home.join(".mine/sub")).is_ok());
        assert_eq!(check(places.home.join("aux")).is_err(), cfg!(windows));
    }
}
