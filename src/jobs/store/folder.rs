//! The jobs folder: what its files are called, and saving and listing the jobs in it.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::screenshots::Screenshots;
use crate::{
    error::{Error, Result},
    files::{self, folders, names, paths},
    jobs::definition::{
        job::{self, Job},
        step::Setting,
    },
    output::job::{ListedJob, SavedJob},
    settings::Settings,
};

const JOB_SUFFIX: &str = ".job.json";
/// With its longest suffix, such a name in Chinese still fits a file's name.
const MAX_NAME_CHARS: usize = 50;
const MAX_LISTED: usize = 200;

#[derive(Clone)]
pub struct JobsFolder(PathBuf);

/// Of a job's file, wherever it is.
pub fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    names::legal(name.strip_suffix(JOB_SUFFIX).or(name.strip_suffix(".json")).unwrap_or(&name))
}

pub fn require_name(parameter: &str, name: &str) -> Result<()> {
    if names::legal(name) != name || name.chars().count() > MAX_NAME_CHARS {
        let problem = format!("must be a bare name of up to {MAX_NAME_CHARS} characters, such as add-customer.");
        return Err(Error::invalid(parameter, problem));
    }
    Ok(())
}

/// A list of steps has one on each line. All else is on the line of its name.
fn laid_out(value: &Value, indent: &str) -> String {
    let inner = format!("{indent}  ");
    let has_steps = |value: &Value| value.as_array().is_some_and(|items| items.iter().any(Value::is_object));
    match value {
        Value::Array(steps) if has_steps(value) => {
            let lines: Vec<_> = steps.iter().map(|step| format!("{inner}{}", laid_out(step, &inner))).collect();
            format!("[\n{}\n{indent}]", lines.join(",\n"))
        }
        Value::Object(parts) if parts.values().any(has_steps) => {
            let line = |(name, part): (&String, _)| format!("{inner}{}: {}", json!(name), laid_out(part, &inner));
            format!("{{\n{}\n{indent}}}", parts.iter().map(line).collect::<Vec<_>>().join(",\n"))
        }
        _ => on_one_line(value),
    }
}

fn on_one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(on_one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let field = |(name, value): (&String, _)| format!("{}: {}", json!(name), on_one_line(value));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

impl JobsFolder {
    pub fn of(settings: &Settings) -> Result<Self> {
        folders::outside_daily_profiles("EDGE_AUTOMATION_JOBS_DIR", &settings.jobs_dir, &settings.places).map(Self)
    }

    pub fn create(&self) -> Result<()> {
        files::create_private_dir(&self.0)
    }

    fn job_file(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}{JOB_SUFFIX}"))
    }

    pub fn ledger(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.ledger.jsonl"))
    }

    pub fn screenshots(&self, ledger: &str) -> Screenshots {
        Screenshots(self.0.join(format!("{ledger}.pictures")))
    }

    /// The folder that a job's file lies in. This one is blank.
    pub fn place_of(&self, file: &Path) -> String {
        let real = |folder: &Path| paths::resolve(folder).unwrap_or(folder.into());
        let folder = real(std::path::absolute(file).as_deref().unwrap_or(file)).with_file_name("");
        if folder == real(&self.0) { String::new() } else { folder.to_string_lossy().into_owned() }
    }

    pub fn summary(&self, job: &str) -> PathBuf {
        self.0.join(format!("{job}.summary.json"))
    }

    fn names(&self) -> Vec<String> {
        let entries = self.0.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> = entries
            .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(JOB_SUFFIX)?.to_owned()))
            .collect();
        names.sort();
        names.truncate(MAX_LISTED);
        names
    }

    pub fn existing(&self, name: &str) -> Result<PathBuf> {
        require_name("name", name)?;
        Some(self.job_file(name)).filter(|path| path.is_file()).ok_or_else(|| {
            let known = Some(self.names().join(", ")).filter(|known| !known.is_empty()).unwrap_or("none".into());
            Error::invalid("name", format!("there is no job {name} in {}. Saved jobs: {known}.", self.0.display()))
        })
    }

    /// A ledger that is left of an earlier job takes its name too.
    pub fn require_free(&self, name: &str) -> Result<()> {
        require_name("name", name)?;
        match [self.job_file(name), self.ledger(name)].iter().find(|path| path.exists()) {
            Some(path) => Err(Error::invalid("name", format!("{name} is taken, by {}. Give another.", path.display()))),
            None => Ok(()),
        }
    }

    fn write_to(&self, path: PathBuf, job: &Map<String, Value>) -> Result<PathBuf> {
        let mut parts = Map::from_iter([("format".into(), json!(job::FORMAT))]);
        parts.extend(job::PARTS.iter().filter_map(|part| Some((part.to_string(), job.get(*part)?.clone()))));
        let text = laid_out(&parts.into(), "") + "\n";
        if text.len() as u64 > job::MAX_BYTES {
            return Err(Error::invalid("job", format!("is over {} bytes.", job::MAX_BYTES)));
        }
        self.create()?;
        files::write_atomically(&path, text.as_bytes()).map(|()| path)
    }

    /// Whether it can be run or not.
    pub fn write(&self, name: &str, job: &Map<String, Value>) -> Result<PathBuf> {
        self.write_to(self.job_file(name), job)
    }

    /// Steps that store nothing yet. Under a job's name, they would be run as a job that only reads.
    pub fn write_unfinished(&self, name: &str, job: &Map<String, Value>) -> Result<PathBuf> {
        self.write_to(self.0.join(format!("{name}.unfinished.txt")), job)
    }

    pub fn save(&self, name: &str, job: Map<String, Value>, setting: Setting) -> Result<SavedJob> {
        require_name("name", name)?;
        let columns = Job::checked(&job.clone().into(), setting)?.columns;
        Ok(SavedJob { path: self.write(name, &job)?.to_string_lossy().into_owned(), columns })
    }

    pub fn list(&self, setting: Setting) -> Vec<ListedJob> {
        let describe = |name: String| match Job::load(&self.job_file(&name), setting) {
            Ok(Job { about, columns, .. }) => ListedJob { name, about, columns, error: None },
            Err(error) => ListedJob { name, about: String::new(), columns: Vec::new(), error: Some(error.message) },
        };
        self.names().into_iter().map(describe).collect()
    }
}
