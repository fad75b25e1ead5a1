//! One tab with all that is kept about it. Every operation on it begins here.

use std::sync::Arc;

use futures::FutureExt;

use super::{
    act, dialog, download, eval,
    interrupt::{self, TabUse},
    navigate, page_tool, pdf_viewer,
    picture::picture,
    question::{self, Sightings},
    save, sites, table, wait,
};
use crate::{
    cdp::Session,
    error::{Error, Result},
    page::{
        ids::TabId,
        input::{Driver, target, watched::WatchedWrites},
        op::{Limits, Navigation, Op, Pace, Readiness, TextRequest},
        read::{Look, Reader, RefCounter, Snapshots, across_navigations, network, snapshot, text},
        report::{Failed, LastingTarget, PageText, Report},
        script::{PageCall, STARTUP, Scripts},
        watch::{BrowserKind, TabWatch, TargetInfo},
    },
    progress::Progress,
};

pub struct Page {
    pub tab: Arc<TabWatch>,
    scripts: Scripts,
    snapshots: Snapshots,
    writes: WatchedWrites,
    sightings: Sightings,
}

impl Page {
    pub fn attach(
        id: TabId,
        session: Session,
        target: &TargetInfo,
        kind: BrowserKind,
        refs: Arc<RefCounter>,
    ) -> Arc<Self> {
        let tab = TabWatch::attach(id, session, target, kind, (kind != BrowserKind::Everyday).then_some(STARTUP));
        Arc::new(Self {
            scripts: Scripts::default(),
            snapshots: Snapshots::new(tab.clone(), refs),
            writes: WatchedWrites::default(),
            sightings: Sightings::default(),
            tab,
        })
    }

    pub(super) fn driver<'a>(&'a self, progress: &'a Progress, limits: Limits) -> Driver<'a> {
        let call = PageCall { tab: &self.tab, scripts: &self.scripts, progress, limits };
        Driver {
            tab: &self.tab,
            call,
            reader: Reader { call, snapshots: &self.snapshots },
            writes: &self.writes,
            pace: Pace::Last,
            is_compared: false,
        }
    }

    /// Goes on where an earlier attachment to the same tab stopped, so that its refs keep working.
    pub fn inherit(&self, former: &Page) {
        self.tab.inherit(&former.tab);
        self.scripts.inherit(&former.scripts);
        self.snapshots.inherit(&former.snapshots);
        self.writes.inherit(&former.writes);
    }

    /// Finds the documents that inherited refs and writes are in.
    async fn resume(&self, driver: Driver<'_>) -> Result<()> {
        interrupt::run(&self.tab, TabUse::Read, driver.reader.all_frames(Look::IfChanged)).await?;
        self.snapshots.keep_inherited_refs_of(&self.scripts.unsought(&self.tab));
        self.writes.reconnect(&self.snapshots.scripts());
        Ok(())
    }

    pub async fn run(&self, op: Op, limits: Limits, progress: &Progress) -> Result<Report, Failed> {
        let driver = self.driver(progress, limits);
        sites::admit(driver, &op).boxed().await?;
        if op.looks_into_page() && self.snapshots.has_inherited_refs() {
            self.resume(driver).boxed().await?;
        }
        let leaves_tab_as_it_is = matches!(op, Op::Navigate(Navigation { until: Readiness::None, .. }));
        let (mark, is_navigation, acts) = (self.tab.mark(), matches!(op, Op::Navigate(_)), matches!(op, Op::Act(..)));
        if acts {
            self.writes.turn_to(driver.call).boxed().await;
        }
        let mut result = dispatch(driver, &self.sightings, op).boxed().await;
        if (is_navigation || acts) && self.tab.mark().documents > mark.documents && self.tab.shows_pdf() {
            result = pdf_viewer::opened(&self.tab, is_navigation, result).boxed().await;
        }
        if !leaves_tab_as_it_is {
            sites::require_still_allowed(&self.tab)?;
        }
        result
    }

    /// For the targets of the latest operation that a job could not use as they were.
    pub fn take_lasting_targets(&self) -> Vec<LastingTarget> {
        std::mem::take(&mut self.tab.state.lock().input.lasting)
    }

    /// Resolves when the tab is gone or a dialog holds it. Until then, a dialog counts as the agent's doing.
    pub async fn interruption_while_acting(&self) -> Error {
        let never = async {
            self.tab.state.lock().note_input();
            std::future::pending::<Result<std::convert::Infallible>>().await
        };
        let Err(error) = interrupt::run(&self.tab, TabUse::Revive, never).await;
        error
    }
}

async fn dispatch(driver: Driver<'_>, sightings: &Sightings, op: Op) -> Result<Report, Failed> {
    let tab = driver.tab;
    let (tab_use, work) = match &op {
        Op::Act(action, pace) => {
            let is_compared = action.given_text().is_some_and(|text| tab.will_compare(text));
            return act::act(Driver { is_compared, ..driver.at(*pace) }, action).await.map(Report::from);
        }
        Op::Dialog { answer, prompt_text } => return Ok(dialog::answer(driver, *answer, prompt_text.clone()).await?),
        Op::Console { clear } => {
            let mut state = tab.state.lock();
            let report = state.console.report(&state.sites);
            if *clear {
                state.console.clear();
            }
            return Ok(Report::Console(report));
        }
        Op::Navigate(navigation) => (
            if tab.state.lock().has_crashed() { TabUse::Revive } else { TabUse::Act },
            async { navigate::navigate(driver, navigation).await.map(Report::Navigated) }.boxed(),
        ),
        Op::Snapshot(request) => {
            (TabUse::Read, async { snapshot::snapshot(driver.reader, request).await.map(Report::Snapshot) }.boxed())
        }
        Op::Screenshot(request) => {
            (TabUse::Read, async { across_navigations(|| picture(driver, request)).await.map(Report::Image) }.boxed())
        }
        Op::Text(request) => {
            (TabUse::Read, async { across_navigations(|| read_text(driver, request)).await.map(Report::Text) }.boxed())
        }
        Op::Download { target, timeout } => (
            TabUse::Act,
            async { download::click_and_wait(driver, target, *timeout).await.map(Report::Download) }.boxed(),
        ),
        Op::Table(request) => (TabUse::Act, async { table::table(driver, request).await.map(Report::Table) }.boxed()),
        Op::Network(request) => return Ok(network::network(driver.call, request).await?),
        Op::Save { subject, file } => {
            (TabUse::Read, async { save::save(driver, subject, file).await.map(Report::Saved) }.boxed())
        }
        Op::Wait(wait) => (TabUse::Act, async { wait::wait(driver, wait).await.map(Report::from) }.boxed()),
        // A dialog that opens while a sign is awaited is the doing of the commit before it.
        Op::Ask(asked) => (TabUse::Act, question::answer(driver, sightings, asked).boxed()),
        Op::ListPageTools => (TabUse::Read, async { page_tool::list(driver).await.map(Report::PageTools) }.boxed()),
        Op::Eval(code) => (TabUse::Act, async { eval::eval(driver, code).await.map(Report::from) }.boxed()),
    };
    Ok(interrupt::run(tab, tab_use, work).await?)
}

async fn read_text(driver: Driver<'_>, request: &TextRequest) -> Result<PageText> {
    let reader = driver.reader;
    let whole = match &request.target {
        Some(target) => {
            reader.main_frame(Look::IfChanged).await?;
            let read = |found: target::Found, _| async move { text::of_element(reader, &found.script, found.id).await };
            target::retry(driver, target, read).await?.1
        }
        None => text::of_page(reader).await?,
    };
    // Masked before it is cut, so that no part of a password is left over.
    let whole = driver.tab.secrets().mask(&whole);
    text::part(whole, request, driver.call.limits.max_snapshot_chars).await
}
