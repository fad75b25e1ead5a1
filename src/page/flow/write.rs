//! A write, verified after the page has had its say.

use std::time::Duration;

use super::settle::settle;
use crate::{
    error::Result,
    page::{
        input::{Chord, Driver, keyboard, write},
        op::Write,
        report::Deed,
    },
};

/// How long a page's scripts get to undo a write before it is read back.
const READBACK_DELAY: Duration = Duration::from_millis(100);

pub async fn write(driver: Driver<'_>, wanted: &Write) -> Result<Deed> {
    let started = tokio::time::Instant::now();
    let mut written = write::write(driver, wanted).await?;
    loop {
        written.holds(driver).await?;
        tokio::time::sleep(READBACK_DELAY).await;
        if written.holds(driver).await? {
            if written.then_enter {
                keyboard::send_chord(driver, &Chord::typing('\n')).await?;
            }
            settle(driver, Some(&written.found.script)).await;
            // A second look catches a slower undoing.
            if written.then_enter || written.holds(driver).await? {
                return Ok(written.done().deed);
            }
            // The page may have sent the value off, and a second write would send it twice.
            if driver.tab.state.lock().requests.last_redrawing_at() >= Some(started) {
                return Err(written.mismatch());
            }
        }
        if written.attempts > 1 {
            return Err(written.mismatch());
        }
        written = written.write_again(driver).await?;
    }
}
