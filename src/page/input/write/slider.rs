//! Moves a slider by real keys, measuring what each kind of key does.

use super::Written;
use crate::{
    error::Result,
    page::input::{Chord, Driver, keyboard},
};

/// The keys that may raise and lower it, from fine to coarse.
const FINE: [[&str; 2]; 2] = [["ArrowRight", "ArrowLeft"], ["ArrowUp", "ArrowDown"]];
const COARSE: [&str; 2] = ["PageUp", "PageDown"];
/// Further than this many fine steps, the coarse keys are tried.
const FAR: f64 = 30.0;
const MAX_PRESSES: f64 = 2000.0;
const MAX_ROUNDS: usize = 6;

struct Slider<'a> {
    driver: Driver<'a>,
    written: &'a Written,
    goal: f64,
    value: f64,
}

impl Slider<'_> {
    fn has_arrived(&self) -> bool {
        (self.goal - self.value).abs() <= self.goal.abs().max(1.0) * 1e-9
    }

    /// Holds a key for so many repeats, and gives how far each moved the value.
    async fn hold(&mut self, key: &str, times: u32) -> Result<f64> {
        let (call, script) = (self.driver.call, &self.written.found.script);
        if !call.unless_stalled(script.check_focus(0, false)).await?.focused {
            return Ok(0.0);
        }
        keyboard::repeat_chord(self.driver, &Chord::parse(key)?, times).await?;
        call.unless_stalled(script.next_frame()).await?;
        let now = call.unless_stalled(script.read_field()).await?.and_then(|value| value.parse().ok());
        let before = std::mem::replace(&mut self.value, now.unwrap_or(f64::NAN));
        Ok((self.value - before) / f64::from(times))
    }

    /// Tries one key of a pair, and gives how far the first of them moves the value: 0 where they do nothing.
    async fn measure(&mut self, [raise, lower]: [&str; 2]) -> Result<f64> {
        let rises = self.goal > self.value;
        for is_raise in [rises, !rises] {
            let moved = self.hold(if is_raise { raise } else { lower }, 1).await?;
            if moved.is_normal() {
                return Ok(if is_raise { moved } else { -moved });
            }
        }
        Ok(0.0)
    }

    /// Goes as near to the goal as keys of this step can.
    async fn approach(&mut self, [raise, lower]: [&str; 2], step: f64) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            let steps = ((self.goal - self.value) / step).round();
            let times = steps.abs().min(MAX_PRESSES) as u32;
            if times == 0 || !self.hold(if steps > 0.0 { raise } else { lower }, times).await?.is_normal() {
                break;
            }
        }
        Ok(())
    }
}

/// Reading back tells whether it arrived.
pub async fn slide(driver: Driver<'_>, written: &Written) -> Result<()> {
    let number = |text: &str| text.parse::<f64>().ok();
    let (Some(goal), Some(value)) = (number(written.text()), written.previous().as_deref().and_then(number)) else {
        return Ok(());
    };
    let mut slider = Slider { driver, written, goal, value };
    if !slider.has_arrived()
        && let Some(rises) = driver.call.unless_stalled(written.found.script.approach_slider(goal)).await?
    {
        slider.hold(if rises { "ArrowUp" } else { "ArrowDown" }, 1).await?;
    }
    for keys in FINE {
        if slider.has_arrived() {
            break;
        }
        let step = slider.measure(keys).await?;
        if step == 0.0 {
            continue;
        }
        if ((goal - slider.value) / step).abs() > FAR {
            let stride = slider.measure(COARSE).await?;
            if stride.abs() > step.abs() {
                slider.approach(COARSE, stride).await?;
            }
        }
        return slider.approach(keys, step).await;
    }
    Ok(())
}
