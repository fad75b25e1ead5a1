//! What research needs of a page: to know when it has come to rest, and what it then shows.

use std::{sync::Arc, time::Duration};

use chromiumoxide::cdp::browser_protocol::page::NavigateParams;
use futures::future::{join_all, try_join};
use tokio::time::{Instant, timeout, timeout_at};

use super::{
    Page,
    interrupt::{self, TabUse},
};
use crate::{
    error::{Code, Result},
    page::{
        ids::ElementId,
        input::Driver,
        op::{Limits, TextRequest},
        read::{across_navigations, text},
        report::PageText,
        script::FrameScript,
        script::answers::Anchor,
        watch::{Mark, TabState},
    },
    progress::Progress,
};

const FRAMES_PATIENCE: Duration = Duration::from_secs(2);
const FRAME_RETRY: Duration = Duration::from_millis(50);
/// Stands in drawn HTML for a large frame that had not loaded.
pub const UNREAD_FRAME: &str = "<!--unread frame-->";
/// A feed has no end.
const MAX_SCROLLS: usize = 5;

pub struct PageReader<'a>(Driver<'a>);

impl Page {
    pub fn reader<'a>(&'a self, progress: &'a Progress, limits: Limits) -> PageReader<'a> {
        PageReader(self.driver(progress, limits))
    }

    /// Leaves the page, and forgets its news.
    pub async fn blank(&self) {
        let mark = self.tab.mark();
        self.tab.session.send(NavigateParams::new("about:blank"));
        let is_blank = |state: &TabState| state.has_parsed_after(mark) && state.address.location().url == "about:blank";
        self.tab.state.until(|state| is_blank(state).then_some(())).await;
        self.tab.state.lock().journal = Default::default();
    }
}

impl PageReader<'_> {
    /// Ends `work` where the tab closes or crashes.
    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        interrupt::run(self.0.tab, TabUse::Read, work).await
    }

    /// Whether the tab shows a document later than `mark`'s, parsed to its end.
    pub fn shows_page_after(&self, mark: Mark) -> bool {
        let state = self.0.tab.state.lock();
        state.has_parsed_after(mark) && state.address.location().error.is_none() && !state.has_crashed()
    }

    pub async fn parsed_after(&self, mark: Mark) {
        self.0.tab.state.until(|state| state.has_parsed_after(mark).then_some(())).await;
    }

    pub async fn frames_parsed(&self) {
        self.0.tab.state.until(|state| state.frames.navigations().next().is_none().then_some(())).await;
    }

    /// Resolves once a document later than `mark`'s has stopped loading data and changing its text.
    pub async fn text_settles(&self, mark: Mark, deadline: Instant) -> Result<()> {
        let Driver { tab, call, .. } = self.0;
        let last_activity = |state: &mut TabState| {
            let is_quiet = state.has_parsed_after(mark) && state.requests.redrawing().next().is_none();
            is_quiet.then_some((state.address.mark().documents, state.requests.last_redrawing_at()))
        };
        loop {
            let before = tab.state.until(last_activity).await;
            let budget = deadline.saturating_duration_since(Instant::now()).as_millis();
            match async { call.unless_stalled(call.main_script().await?.text_settles(budget)).await }.await {
                Ok(true) if last_activity(&mut tab.state.lock()) == Some(before) => return Ok(()),
                Err(error) if !error.transient => return Err(error),
                _ => {}
            }
        }
    }

    pub async fn source(&self) -> Result<String> {
        let call = self.0.call;
        self.unless_interrupted(async { call.unless_stalled(call.main_script().await?.page_source()).await }).await
    }

    /// The drawn page as plain HTML, with shadow roots flattened and hidden parts marked.
    pub async fn drawn_html(&self) -> Result<String> {
        let call = self.0.call;
        let main = self.unless_interrupted(call.main_script()).await?;
        let html = self.unless_interrupted(call.unless_stalled(main.drawn_html())).await?;
        let mut pieces = html.split("<!--frame ");
        let mut whole = pieces.next().unwrap_or_default().to_owned();
        let deadline = Instant::now() + FRAMES_PATIENCE;
        for (id, rest) in pieces.filter_map(|piece| piece.split_once("-->")) {
            let Some(id) = id.parse().ok().and_then(ElementId::new) else { continue };
            let framed = timeout_at(deadline, self.body_of_frame(&main, id, deadline)).await;
            whole += &format!("<div>{}</div>{rest}", framed.as_deref().unwrap_or(UNREAD_FRAME));
        }
        Ok(whole)
    }

    /// Until its document has come, a frame has a blank one, or none that answers.
    async fn body_of_frame(&self, main: &Arc<FrameScript>, frame: ElementId, deadline: Instant) -> String {
        let call = self.0.call;
        let read = async || {
            let script = call.child_script(main, frame).await.ok()?;
            script.text_settles((deadline.saturating_duration_since(Instant::now()) / 2).as_millis()).await.ok()?;
            let html = script.drawn_html().await.ok()?;
            Some(html[html.find("<body")?..].to_owned()).filter(|body| !body.starts_with("<body></body>"))
        };
        let mut ticks = tokio::time::interval(FRAME_RETRY);
        loop {
            ticks.tick().await;
            if let Some(body) = read().await {
                return body;
            }
        }
    }

    /// Scrolls to the end, again while that brings more text, which then gets until `deadline` to settle.
    pub async fn load_on_scrolling(&self, mark: Mark, deadline: Instant) -> Result<()> {
        let Driver { tab, call, .. } = self.0;
        let last_request = || tab.state.lock().requests.last_redrawing_at();
        for _ in 0..MAX_SCROLLS {
            let before = last_request();
            if !call.main_script().await?.scroll_to_end().await? && last_request() == before {
                break;
            }
            self.text_settles(mark, deadline).await?;
        }
        Ok(())
    }

    /// Where the tab shows a PDF, its bytes as Base64.
    pub async fn shown_pdf(&self, max_bytes: usize) -> Result<Option<String>> {
        let call = self.0.call;
        let read = async {
            let script = call.main_script().await?;
            if !call.unless_stalled(script.shows_pdf()).await? {
                return Ok(None);
            }
            let file = call.unless_stalled(script.shown_file(max_bytes)).await?;
            file.map(Some).ok_or_else(|| Code::TooLarge.because("The PDF is too large to read. Save it instead."))
        };
        self.unless_interrupted(read).await
    }

    /// The part of a text that `request` asks for.
    pub async fn part_of(&self, whole: &str, request: &TextRequest) -> Result<PageText> {
        text::part(self.without_passwords(whole), request, self.0.call.limits.max_snapshot_chars).await
    }

    pub fn without_passwords(&self, text: &str) -> String {
        self.0.tab.secrets().mask(text)
    }

    /// We saw this page load, so its frames are known. Without any it needs no walk, only a scan for shadow roots.
    async fn scripts(&self) -> Result<Vec<Arc<FrameScript>>> {
        let Driver { tab, call, reader, .. } = self.0;
        if tab.state.lock().frames.has_children() {
            return Ok(reader.scripts().await?.0);
        }
        let main = call.main_script().await?;
        let (_, title) = call.unless_stalled(try_join(main.scan(), main.page_title())).await?;
        tab.set_title(&title);
        Ok(vec![main])
    }

    /// The links of every frame that answers within `patience`.
    pub async fn drawn_links(&self, patience: Duration) -> Result<Vec<Anchor>> {
        let scripts = self.unless_interrupted(across_navigations(|| self.scripts())).await?;
        let lists = join_all(scripts.iter().map(|script| timeout(patience, script.drawn_links()))).await;
        Ok(lists.into_iter().flatten().flatten().flatten().collect())
    }
}
