//! What a tab's snapshots leave behind: each document's refs and latest lines.

use std::{
    collections::{HashMap, VecDeque},
    mem::take,
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    changes,
    refs::{RefCounter, RefRanges},
    tree::{EncodedLine, Lines},
};
use crate::{
    error::{Code, Result},
    page::{
        ids::{DocumentId, ElementId, Ref},
        script::FrameScript,
        watch::{Mark, TabWatch},
    },
    sync::Shared,
};

const REMEMBERED_RANGES: usize = 10_000;
/// A job's steps are calls of their own, and follow each other within this time.
const JUST_NOW: Duration = Duration::from_millis(3);

pub struct Snapshots {
    tab: Arc<TabWatch>,
    counter: Arc<RefCounter>,
    documents: Shared<HashMap<DocumentId, Document>>,
    latest: Shared<Option<Latest>>,
    /// The refs of an earlier attachment, by the key of their script.
    inherited: Shared<HashMap<String, RefRanges>>,
    /// The numbers that this tab has given out, which tell a ref that has gone from one that never was.
    given: Shared<VecDeque<Range<u64>>>,
}

struct Document {
    script: Arc<FrameScript>,
    refs: RefRanges,
    lines: Arc<Lines>,
    /// The script's number for those lines: 0 before the first.
    serial: u64,
}

/// The last look at all frames together.
struct Latest {
    lines: Arc<Lines>,
    /// While a dialog hides the page, the last look before it opened.
    behind_dialog: Option<Arc<Lines>>,
    main_document: DocumentId,
    /// The serial of the call that took it.
    call: u64,
    taken_at: Instant,
    mark: Mark,
}

impl Snapshots {
    pub fn new(tab: Arc<TabWatch>, counter: Arc<RefCounter>) -> Self {
        Self {
            tab,
            counter,
            documents: Shared::default(),
            latest: Shared::default(),
            inherited: Shared::default(),
            given: Shared::default(),
        }
    }

    pub fn inherit(&self, former: &Self) {
        let mut inherited = take(&mut *former.inherited.lock());
        inherited
            .extend(former.documents.lock().drain().map(|(_, document)| (document.script.key.clone(), document.refs)));
        *self.inherited.lock() = inherited;
        *self.given.lock() = take(&mut former.given.lock());
    }

    pub fn has_inherited_refs(&self) -> bool {
        !self.inherited.lock().is_empty()
    }

    pub fn keep_inherited_refs_of(&self, keys: &[String]) {
        self.inherited.lock().retain(|key, _| keys.contains(key));
    }

    /// For a ref that leads to no document: whether it is known to have been in one that has gone.
    pub fn went_with_its_document(&self, reference: Ref) -> bool {
        self.given.lock().iter().any(|range| range.contains(&reference.number))
            && self.inherited.lock().values().all(|refs| refs.id_of(reference.number).is_none())
    }

    fn is_current(&self, script: &FrameScript) -> bool {
        self.tab.state.lock().frames.shows(&script.frame, script.document)
    }

    fn with_document<T>(&self, script: &Arc<FrameScript>, work: impl FnOnce(&mut Document) -> T) -> T {
        let mut documents = self.documents.lock();
        if !documents.contains_key(&script.document) {
            documents.retain(|_, document| self.is_current(&document.script));
        }
        let fresh = || {
            let refs = self.inherited.lock().remove(&script.key).unwrap_or_default();
            Document { script: script.clone(), refs, lines: Arc::default(), serial: 0 }
        };
        work(documents.entry(script.document).or_insert_with(fresh))
    }

    async fn number_up_to(&self, script: &Arc<FrameScript>, highest: ElementId) {
        let count = self.with_document(script, |document| document.refs.missing_up_to(highest));
        if count > 0 {
            let first = self.counter.take(count).await;
            self.with_document(script, |document| document.refs.extend(first, count));
            let mut given = self.given.lock();
            given.push_front(first..first + count);
            given.truncate(REMEMBERED_RANGES);
        }
    }

    pub async fn ref_of(&self, script: &Arc<FrameScript>, id: ElementId) -> Option<Ref> {
        self.number_up_to(script, id).await;
        Some(Ref { frame: script.number, number: self.with_document(script, |document| document.refs.number_of(id))? })
    }

    pub fn element_of(&self, reference: Ref) -> Result<(Arc<FrameScript>, ElementId)> {
        let owner = |document: &Document| Some((document.script.clone(), document.refs.id_of(reference.number)?));
        let found = self.documents.lock().values().find_map(owner);
        found.filter(|(script, _)| self.is_current(script)).ok_or_else(|| {
            let problem = match self.went_with_its_document(reference) {
                true => "is from an earlier document",
                false => "is not known here: it is mistyped, from another tab, or from before a restart",
            };
            Code::StaleSnapshot.because(format!("The ref {reference} {problem}. Take a new snapshot."))
        })
    }

    /// Reads lines that the script encoded, giving each element its ref.
    pub async fn decode(&self, script: &Arc<FrameScript>, encoded: &str) -> Lines {
        let parsed: Vec<_> = encoded.split('\n').filter_map(EncodedLine::parse).collect();
        if let Some(highest) = parsed.iter().filter_map(|line| line.id).max() {
            self.number_up_to(script, highest).await;
        }
        self.with_document(script, |document| {
            parsed.into_iter().map(|line| line.with_ref(script.number, &document.refs)).collect()
        })
    }

    /// A document's own lines, and their serial.
    pub(super) fn lines_of(&self, script: &Arc<FrameScript>) -> (Arc<Lines>, u64) {
        self.with_document(script, |document| (document.lines.clone(), document.serial))
    }

    pub fn line_of(&self, script: &Arc<FrameScript>, reference: Ref) -> Option<String> {
        self.lines_of(script).0.iter().find(|line| line.reference == Some(reference)).map(|line| line.text.to_string())
    }

    pub(super) fn keep_lines(&self, script: &Arc<FrameScript>, lines: Lines, serial: u64) {
        self.with_document(script, |document| (document.lines, document.serial) = (Arc::new(lines), serial));
    }

    /// The scripts of the documents that have been read, the main frame's first.
    pub fn scripts(&self) -> Vec<Arc<FrameScript>> {
        let mut scripts: Vec<_> = self.documents.lock().values().map(|document| document.script.clone()).collect();
        scripts.retain(|script| self.is_current(script));
        scripts.sort_by_key(|script| script.number);
        scripts
    }

    pub(super) fn keep_latest(&self, main: &FrameScript, lines: Arc<Lines>, call: u64) {
        let (mark, latest) = (self.tab.mark(), &mut *self.latest.lock());
        let behind_dialog = latest
            .take()
            .filter(|former| former.main_document == main.document && changes::is_behind_dialog(&lines))
            .and_then(|former| {
                former.behind_dialog.or(Some(former.lines).filter(|lines| !changes::is_behind_dialog(lines)))
            });
        *latest =
            Some(Latest { lines, behind_dialog, main_document: main.document, call, taken_at: Instant::now(), mark });
    }

    pub fn behind_dialog(&self) -> Option<Arc<Lines>> {
        self.latest.lock().as_ref()?.behind_dialog.clone()
    }

    /// The last look, if it was at the current document.
    pub fn latest(&self) -> Option<Arc<Lines>> {
        let latest = self.latest.lock();
        let Latest { lines, main_document, .. } = latest.as_ref()?;
        self.tab.state.lock().frames.shows(&self.tab.main_frame, *main_document).then(|| lines.clone())
    }

    /// The last look, if it was taken in this call or just now, and the tab has not moved since.
    pub fn latest_in_call(&self, call: u64) -> Option<Arc<Lines>> {
        let mark = self.tab.mark();
        let is_recent = |latest: &Latest| latest.call == call || latest.taken_at.elapsed() < JUST_NOW;
        let is_fresh = self.latest.lock().as_ref().is_some_and(|latest| is_recent(latest) && latest.mark == mark);
        self.latest().filter(|_| is_fresh)
    }
}
