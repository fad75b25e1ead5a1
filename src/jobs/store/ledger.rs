//! The events of each record that a job has met, as lines of JSON. `docs/ledger.md` gives the format.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::lines::Lines;
use crate::{
    error::{Error, Result},
    jobs::{
        definition::template::Kept,
        input::key::{Fingerprint, Spellings},
        state::{
            event::{Event, Progress},
            learning::Learned,
            machine,
            plan::{Former, History},
            reason::Cause,
        },
    },
    output::job::Status,
    sync::off_thread,
};

const FORMAT: u64 = 2;

/// Whose records a ledger holds. A later one takes the place of an earlier one.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Header {
    format: u64,
    #[serde(default)]
    key: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    site: Option<String>,
    /// The folder of each job's file. The ledger's own is blank, so that it can be moved whole.
    #[serde(default)]
    jobs: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// After the event, for a person who reads the file.
    pub status: Status,
    /// As it was numbered then.
    pub row: usize,
    pub job: String,
    pub at: String,
    pub key: String,
    pub spellings: Spellings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_key: Option<String>,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Deserialize)]
struct EntryOfFormat1 {
    status: Status,
    #[serde(default)]
    step: String,
    #[serde(default)]
    message: String,
    #[serde(default)]
    kept: Kept,
    row: usize,
    job: String,
    key: String,
    cells: Fingerprint,
}

#[derive(Serialize, Deserialize)]
struct Lesson {
    /// A digest of the stage's steps.
    steps: String,
    learned: Learned,
}

/// The job that asks for a ledger.
pub struct Claim {
    pub name: String,
    pub folder: String,
    pub key: Vec<String>,
    pub site: Option<String>,
    pub is_moved: bool,
    /// Otherwise only its failures are kept.
    pub keeps_records: bool,
}

/// It is this run's alone for as long as it is open.
pub struct Ledger {
    lines: Arc<Lines>,
    /// Written with the first entry.
    unwritten_header: Option<Header>,
    pub learned: HashMap<String, Learned>,
}

#[derive(Default)]
struct Contents {
    header: Option<Header>,
    history: History,
    learned: HashMap<String, Learned>,
}

impl From<EntryOfFormat1> for Former {
    fn from(EntryOfFormat1 { status, step, message, kept, row, job, cells, .. }: EntryOfFormat1) -> Self {
        let progress = match status {
            Status::Done => Progress::Done,
            Status::Rejected => Progress::Refused,
            Status::NotSent => Progress::Unsent,
            _ => Progress::Sent,
        };
        let reasons = Vec::from_iter((!message.is_empty()).then(|| Cause::Worded(message).at(&step)));
        Self { progress, row, job, cells, reasons, kept }
    }
}

impl Contents {
    fn add(&mut self, Entry { row, job, key, spellings, former_key, event, .. }: Entry) {
        let former = former_key.and_then(|key| self.history.former.remove(&key));
        let known = self.history.known.entry(key).or_default();
        if matches!(event, Event::CommitBegan { .. } | Event::CarriedOver { .. } | Event::Read { .. } | Event::SetAside)
        {
            known.job = former.map_or(job, |former| former.job);
        }
        (known.row, known.spellings) = (row, spellings);
        known.state = machine::apply(std::mem::take(&mut known.state), event);
    }

    /// False where the line is not whole.
    fn take(&mut self, line: &[u8], path: &Path) -> Result<bool> {
        let format = self.header.as_ref().map(|header| header.format);
        if let (Some(FORMAT), Ok(entry)) = (format, serde_json::from_slice(line)) {
            self.add(entry);
        } else if let Some(entry) = serde_json::from_slice::<EntryOfFormat1>(line).ok().filter(|_| format == Some(1)) {
            self.history.former.insert(entry.key.clone(), entry.into());
        } else if let Ok(Lesson { steps, learned }) = serde_json::from_slice(line) {
            self.learned.insert(steps, learned);
        } else if let Ok(header) = serde_json::from_slice::<Header>(line) {
            if !(1..=FORMAT).contains(&header.format) {
                return Err(Error::io(
                    "read",
                    path,
                    format!("its format is {}, from a later version. Update this program", header.format),
                ));
            }
            self.header = Some(header);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// A ledger that has sent nothing fixes no key and no site.
    fn is_bound(&self) -> bool {
        !self.history.former.is_empty()
            || self.history.known.values().any(|known| known.state.is_set_aside || !known.state.stages.is_empty())
    }
}

fn require_same_job(header: &Header, claim: &Claim, path: &Path) -> Result<()> {
    let shown = path.display();
    if header.key != claim.key {
        let key = json!(header.key);
        return Err(Error::invalid(
            "key",
            format!(
                "the ledger {shown} knows its rows by {key}, and by another key they would be sent again. Give the job that key, or the run a new ledger."
            ),
        ));
    }
    let other_site = header.site.as_ref().zip(claim.site.as_ref()).filter(|(then, now)| then != now);
    let other_folder = header.jobs.get(&claim.name).filter(|folder| **folder != claim.folder);
    let owner = match (other_site, other_folder) {
        _ if claim.is_moved => return Ok(()),
        (Some((then, now)), _) => format!("for {then}, and this job goes to {now}"),
        (_, Some(folder)) => {
            format!("by a job file of the same name in {}", if folder.is_empty() { "the jobs folder" } else { folder })
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(
        "ledger",
        format!(
            "{shown} was written {owner}. To send every row, give ledger a new name. If it is the same job with the same records, give moved."
        ),
    ))
}

impl Ledger {
    pub fn open(path: PathBuf, claim: &Claim) -> Result<(Self, History)> {
        let mut contents = Contents::default();
        let lines = Arc::new(Lines::open(path.clone(), |line| contents.take(line, &path))?);
        let bound = contents.header.clone().filter(|_| contents.is_bound());
        let Contents { header: written, mut history, learned } = contents;
        let mut header = bound.clone().unwrap_or_default();
        if claim.keeps_records || bound.is_none() {
            bound.iter().try_for_each(|header| require_same_job(header, claim, &path))?;
            (header.key, header.site) = (claim.key.clone(), claim.site.clone().or(header.site));
            header.jobs.insert(claim.name.clone(), claim.folder.clone());
        }
        if !claim.keeps_records {
            history.former.clear();
            history.known.retain(|_, known| known.state.stages.is_empty() && !known.state.is_set_aside);
        }
        header.format = FORMAT;
        let unwritten_header = Some(header).filter(|header| Some(header) != written.as_ref());
        Ok((Self { lines, unwritten_header, learned }, history))
    }

    async fn append(&mut self, lines: impl Iterator<Item = serde_json::Value>, syncs: bool) -> Result<()> {
        let all = self.unwritten_header.iter().map(|header| json!(header)).chain(lines);
        let (text, file): (String, _) = (all.map(|line| format!("{line}\n")).collect(), self.lines.clone());
        off_thread(move || file.append(&text, syncs)).await?;
        self.unwritten_header = None;
        Ok(())
    }

    /// With `syncs`, it returns once these and all earlier entries are on the disk.
    pub async fn record(&mut self, entries: &[Entry], syncs: bool) -> Result<()> {
        self.append(entries.iter().map(|entry| json!(entry)), syncs).await
    }

    pub async fn learn(&mut self, steps: String, learned: Learned) -> Result<()> {
        if self.learned.insert(steps.clone(), learned.clone()).as_ref() == Some(&learned) {
            return Ok(());
        }
        self.append([json!(Lesson { steps, learned })].into_iter(), false).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{error::Code, jobs::definition::stage::StageId};

    fn claim(key: &str, site: &str, folder: &str) -> Claim {
        Claim {
            name: "add".into(),
            folder: folder.into(),
            key: vec![key.into()],
            site: Some(site.into()),
            is_moved: false,
            keeps_records: true,
        }
    }

    fn open(path: &Path, key: &str) -> Result<(Ledger, History)> {
        Ledger::open(path.into(), &claim(key, "http://a.test", ""))
    }

    fn entry(key: &str, status: Status) -> [Entry; 1] {
        let (stage, cells) = (StageId::First, Fingerprint::default());
        let event = match status {
            Status::Done => Event::Read { stage, cells, kept: Kept::from([("字".into(), "字".into())]) },
            _ => Event::CommitBegan { stage, cells, has_lookup: false },
        };
        [Entry {
            status,
            row: 2,
            job: "add".into(),
            at: String::new(),
            key: key.into(),
            spellings: Spellings::default(),
            former_key: None,
            event,
        }]
    }

    #[tokio::test]
    async fn a_ledger_cut_at_any_byte_keeps_its_whole_lines_and_takes_more() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ledger");
        let mut ledger = open(&path, "code").unwrap().0;
        ledger.record(&entry("a", Status::Unknown), true).await.unwrap();
        let first_ends = std::fs::metadata(&path).unwrap().len() as usize - 1;
        ledger.record(&entry("a", Status::Done), true).await.unwrap();
        assert_eq!(open(&path, "code").err().unwrap().code, Code::JobRunning);
        drop(ledger);
        let whole = std::fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            std::fs::write(&path, &whole[..cut]).unwrap();
            open(&path, "code").unwrap().0.record(&entry("b", Status::Done), false).await.unwrap();
            let known = open(&path, "code").unwrap().1.known;
            let expected = if cut >= whole.len() - 1 {
                Some(Progress::Done)
            } else {
                (cut >= first_ends).then_some(Progress::Sent)
            };
            assert_eq!(known.get("a").map(|known| known.state.progress(&StageId::First)), expected, "{cut}");
            assert!(known.contains_key("b"));
        }
        assert!(open(&path, "name").err().unwrap().message.contains("would be sent again"));
        std::fs::write(&path, String::from_utf8(whole).unwrap().replacen("unknown", "unk", 1)).unwrap();
        assert!(open(&path, "code").err().unwrap().message.contains("line 2 is damaged"));
    }
}
