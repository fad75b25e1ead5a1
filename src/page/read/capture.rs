//! Gathers the lines of every frame into one tree.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, StreamExt, future::BoxFuture, stream};
use tokio::time::Instant;

use super::{
    Snapshots,
    tree::{self, Kind, Line, Lines},
};
use crate::{
    error::{Code, Error, Result},
    page::{
        ids::Ref,
        script::{
            FrameScript, PageCall,
            answers::{Capture, NewLines},
        },
    },
};

const MAX_FRAME_DEPTH: usize = 10;
const MAX_FRAMES_IN_ONE: usize = 300;
const FRAMES_AT_ONCE: usize = 8;
/// Frames that are still waiting after this many times one frame's patience are left unread.
const SLOW_ROUNDS: u32 = 2;
const READ_TRIES: usize = 5;

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// Trusts that a large page is as it was, unless it has mutated.
    IfChanged,
    /// Walks it anyway: hovering and scrolling change styles alone.
    Walk,
    /// Also scans again for listeners and shadow roots.
    Scan,
}

#[derive(Clone, Copy, PartialEq)]
enum Freshness {
    Current,
    /// With the number of parts that are new, where only some are.
    NeedsScan(Option<usize>),
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub call: PageCall<'a>,
    pub snapshots: &'a Snapshots,
}

/// Reading changes nothing, so it starts again where the document was replaced under it.
pub async fn across_navigations<T, F: Future<Output = Result<T>>>(read: impl Fn() -> F) -> Result<T> {
    for _ in 1..READ_TRIES {
        match read().await {
            Err(error) if error.transient => {}
            result => return result,
        }
    }
    read().await
}

fn frames_among(lines: &[Line]) -> Vec<u32> {
    lines.iter().filter_map(|line| if let Kind::ReadFrame(number) = line.kind { Some(number) } else { None }).collect()
}

impl Reader<'_> {
    async fn refresh(&self, script: &Arc<FrameScript>, look: Look, scanned: bool) -> Result<Freshness> {
        let (former, known) = self.snapshots.lines_of(script);
        let (title, serial, lines) = match script.capture(known, look != Look::IfChanged, scanned).await? {
            Capture::Taken { title, serial, lines } => (title, serial, lines),
            Capture::Grown { parts } => return Ok(Freshness::NeedsScan(parts)),
        };
        if script.parent.is_none() {
            self.call.tab.set_title(&title);
        }
        if let Some(NewLines { head, middle, tail }) = lines {
            let middle = self.snapshots.decode(script, &middle).await;
            let (first, last) = (former.iter().take(head), former.iter().skip(former.len().saturating_sub(tail)));
            self.snapshots.keep_lines(script, first.cloned().chain(middle).chain(last.cloned()).collect(), serial);
        }
        Ok(Freshness::Current)
    }

    async fn own_lines(&self, script: &Arc<FrameScript>, look: Look) -> Result<Arc<Lines>> {
        let is_known = self.snapshots.lines_of(script).1 > 0;
        // A scan seldom finds anything new in a page that has not grown, so the walk does not wait for it.
        let scan = (look == Look::Scan).then(|| script.scan());
        let freshness = if is_known { self.refresh(script, look, false).await? } else { Freshness::NeedsScan(None) };
        let has_learnt = match (scan, freshness) {
            (Some(scan), _) => scan.await?,
            (None, Freshness::NeedsScan(parts)) => script.scan_growth(parts).await?,
            (None, Freshness::Current) => false,
        };
        if has_learnt || freshness != Freshness::Current {
            self.refresh(script, look, true).await?;
        }
        Ok(self.snapshots.lines_of(script).0)
    }

    fn lines_with_frames(&self, script: Arc<FrameScript>, look: Look) -> BoxFuture<'_, Result<Arc<Lines>>> {
        async move {
            let own = self.call.unless_stalled(self.own_lines(&script, look)).await?;
            let owners: Vec<_> = own
                .iter()
                .filter_map(|line| if let Kind::Frame(owner) = line.kind { Some(owner) } else { None })
                .collect();
            if owners.is_empty() {
                return Ok(own);
            }
            let level = script.and_ancestors().count();
            // A frozen frame must not hold up the page around it, and an inner one gives up first.
            let patience = Duration::from_secs(if look == Look::Scan { 3 } else { 1 })
                * (MAX_FRAME_DEPTH + 1 - level) as u32
                / MAX_FRAME_DEPTH as u32;
            let (script, last_start) = (&script, Instant::now() + patience * SLOW_ROUNDS);
            let inside = |owner| {
                tokio::time::timeout(patience, async move {
                    if Instant::now() > last_start {
                        return Err(Code::Timeout.because("The frames before this one took too long."));
                    }
                    let child = self.call.child_script(script, owner).await?;
                    Ok::<_, Error>((child.number, self.lines_with_frames(child, look).await?))
                })
            };
            let readable = if level < MAX_FRAME_DEPTH { MAX_FRAMES_IN_ONE } else { 0 };
            let mut children = stream::iter(owners).take(readable).map(inside).buffered(FRAMES_AT_ONCE);
            let mut lines = Vec::with_capacity(own.len());
            for line in own.iter() {
                if !matches!(line.kind, Kind::Frame(_)) {
                    lines.push(line.clone());
                    continue;
                }
                let marked = |mark| Line { text: format!("{} {mark}", line.text).into(), ..line.clone() };
                match children.next().await {
                    Some(Ok(Ok((number, inner)))) => {
                        lines.push(Line { kind: Kind::ReadFrame(number), ..line.clone() });
                        lines.extend(
                            inner.iter().map(|inner| Line { depth: line.depth + 1 + inner.depth, ..inner.clone() }),
                        );
                    }
                    Some(Ok(Err(error))) if error.code == Code::SiteBlocked => {
                        lines.push(Line { kind: Kind::BlockedFrame, ..marked("blocked") });
                    }
                    _ => lines.push(marked("unreadable")),
                }
            }
            Ok(Arc::new(lines))
        }
        .boxed()
    }

    pub fn all_frames(&self, look: Look) -> BoxFuture<'_, Result<Arc<Lines>>> {
        across_navigations(move || async move {
            let main = self.call.main_script().await?;
            let lines = self.lines_with_frames(main.clone(), look).await?;
            self.snapshots.keep_latest(&main, lines.clone(), self.call.progress.serial);
            Ok(lines)
        })
        .boxed()
    }

    pub fn main_frame(&self, look: Look) -> BoxFuture<'_, Result<Arc<Lines>>> {
        across_navigations(move || async move {
            self.call.unless_stalled(self.own_lines(&self.call.main_script().await?, look)).await
        })
        .boxed()
    }

    /// The lines that an action's changes are counted from. In a batch or a job, the look that ended a step begins the next.
    pub async fn baseline(&self) -> Result<Arc<Lines>> {
        match self.snapshots.latest_in_call(self.call.progress.serial) {
            Some(lines) => Ok(lines),
            None => self.all_frames(Look::IfChanged).await,
        }
    }

    pub async fn shows_blocked_frame(&self) -> Result<bool> {
        Ok(self.all_frames(Look::IfChanged).await?.iter().any(|line| line.kind == Kind::BlockedFrame))
    }

    /// The numbers of the frames inside a ref's element.
    pub async fn frames_under(&self, root: Ref) -> Result<Vec<u32>> {
        Ok(frames_among(tree::subtree(&self.all_frames(Look::IfChanged).await?, root).unwrap_or_default()))
    }

    /// The scripts of all frames that show something, the main frame's first, and how many frames could not be read.
    pub async fn scripts(&self) -> Result<(Vec<Arc<FrameScript>>, usize)> {
        let lines = self.all_frames(Look::IfChanged).await?;
        let shown = frames_among(&lines);
        let mut scripts = self.snapshots.scripts();
        scripts.retain(|script| script.parent.is_none() || shown.contains(&script.number));
        Ok((scripts, lines.iter().filter(|line| matches!(line.kind, Kind::Frame(_))).count()))
    }
}
