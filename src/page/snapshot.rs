//! The page as a caller reads it: a snapshot, or plain text.

use serde_json::{Value, json};

use super::{
    Driver, Home,
    capture::Effort,
    op::{SnapshotRequest, Target},
    tree,
};
use crate::{error::Result, text};

impl Driver<'_> {
    pub(super) async fn snapshot(&self, request: &SnapshotRequest) -> Result<Value> {
        // A later page of an unchanged snapshot needs no new walk.
        let lines =
            self.capture(if request.offset > 0 { Effort::Quick } else { Effort::Survey }, request.frames).await?;
        if let Some(root) = request.subtree {
            self.world_of(root)?;
        }
        let (url, title) = (self.page.url(), self.page.title());
        let (title, address) = (text::quote(&title), text::shorten(&url, 500));
        let header = match self.page.home {
            Home::Private { .. } => format!("page {title} url={address}"),
            Home::Everyday => format!("tab {} {title} {address}", self.page.id),
        };
        let view = tree::view(&header, &lines, request, self.limits.max_snapshot_chars)?;
        let mut result = json!({"url": url, "text": view.text, "truncated": view.next_offset.is_some()});
        if let Some(next) = view.next_offset {
            result["next_offset"] = json!(next);
        }
        Ok(result)
    }

    pub(super) async fn text(&self, target: Option<&Target>) -> Result<Value> {
        let limit = self.limits.max_snapshot_chars;
        let request = |id| json!({"id": id, "limit": 2 * limit + 2});
        let whole: String = match target {
            Some(target) => {
                self.on_target(
                    target,
                    |found, _| async move { self.ask(&found.world, "text", request(found.id)).await },
                )
                .await?
                .1
            }
            None => self.ask(&*self.main_world().await?, "text", request(0)).await?,
        };
        let kept = text::prefix(&whole, limit);
        Ok(json!({"text": kept, "truncated": kept.len() < whole.len()}))
    }
}
