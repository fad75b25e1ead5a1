//! `job record`: a person shows one row, and is told in plain sentences what has become of it.

use std::{
    io::{IsTerminal, stdin},
    path::PathBuf,
    thread,
};

use clap::Args;
use serde_json::json;
use tokio::sync::mpsc;

use super::print::{self, Exit, Printer};
use crate::{
    error::Result,
    html::Language,
    jobs::{JobManager, Note, RecordOrder, RecordingOutcome},
    output::job::Summary,
    platform,
    request::{HiddenRows, JobRequest, RunOptions},
    tools::Mode,
    web_url,
};

#[derive(Args)]
pub struct RecordFlags {
    /// A name for the new job
    name: String,
    /// A .csv, .xlsx, .xls or .json file
    rows: PathBuf,
    /// The page on which a row is entered
    #[arg(long)]
    url: String,
    /// The workbook's sheet [default: the first]
    #[arg(long)]
    sheet: Option<String>,
    /// The row to enter [default: the first]
    #[arg(long, value_name = "ROW")]
    from_row: Option<usize>,
}

/// Reading a terminal cannot be cancelled, so it has a thread of its own.
fn typed_lines() -> mpsc::Receiver<String> {
    let (send, lines) = mpsc::channel(1);
    thread::spawn(move || stdin().lines().map_while(std::io::Result::ok).try_for_each(|line| send.blocking_send(line)));
    lines
}

/// Double quotes keep a word whole in every shell that Windows has, and in the others.
fn as_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "._-/:".contains(c) || (cfg!(windows) && c == '\\'));
    match () {
        () if is_plain => text.into(),
        () if cfg!(windows) => format!("\"{text}\""),
        () => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

impl RecordFlags {
    fn run_command(&self, mode: Mode) -> String {
        let bridge = if mode == Mode::Bridge { " bridge" } else { "" };
        let sheet = self.sheet.as_ref().map(|sheet| format!(" --sheet {}", as_word(sheet))).unwrap_or_default();
        let (name, rows) = (as_word(&self.name), as_word(&self.rows.to_string_lossy()));
        format!("{}{bridge} job run {name} {rows}{sheet}", env!("CARGO_PKG_NAME"))
    }

    /// Fills in the next row, and sends nothing.
    async fn rehearse(&self, manager: &JobManager, shown_row: usize) -> Result<Summary> {
        let (sheet, hidden) = (self.sheet.clone(), Some(HiddenRows::Skip));
        let options = RunOptions {
            sheet,
            hidden,
            from_row: Some(shown_row),
            limit: Some(1),
            dry_run: true,
            ..RunOptions::default()
        };
        let run = manager.run_files(&self.name, &self.rows, options).await?;
        tokio::select! {
            () = run.ended() => {}
            _ = platform::stop_signal() => run.halt(),
        }
        run.ended().await;
        Ok(run.summary_within(std::time::Duration::ZERO).await)
    }
}

/// Asks what shows that a row was saved, and saves the job with the answer.
async fn ask_for_sign(
    manager: &JobManager,
    name: &str,
    outcome: &mut RecordingOutcome,
    lines: &mut mpsc::Receiver<String>,
) -> Result<()> {
    let question = Note::NoSign.for_clerk(Language::of_system());
    print::remark(&question);
    let Some(sign) = lines.recv().await.filter(|sign| !sign.trim().is_empty()) else { return Ok(()) };
    outcome.job.insert("confirm".into(), json!([{"action": "wait", "text": sign.trim()}]));
    manager.job(JobRequest::Save { name: name.into(), job: outcome.job.clone() }).await?;
    outcome.notes.retain(|note| *note != Note::NoSign);
    outcome.recorded.notes.retain(|note| *note != question);
    Ok(())
}

pub async fn record(manager: &JobManager, flags: RecordFlags, printer: Printer) -> Result<Exit> {
    let language = Language::of_system();
    let RecordFlags { name, rows, url, sheet, from_row } = &flags;
    let order = RecordOrder {
        name: name.clone(),
        rows: rows.clone(),
        sheet: sheet.clone(),
        from_row: *from_row,
        url: web_url::parse("url", url)?,
    };
    let (stop, recording) = (platform::stop_signal(), manager.record(order).await?);
    print::remark(language.pick(
        "Enter the row that the panel shows, and save it. Then press Finish there, or Enter here.",
        "请录入面板中显示的那一行并保存，然后点击面板中的“完成”，或在这里按回车。",
    ));
    let mut lines = typed_lines();
    tokio::select! {
        _ = recording.ended() => {}
        Some(_) = lines.recv() => recording.finish(),
        _ = stop => recording.finish(),
    }
    let mut outcome = recording.ended().await?;
    if outcome.notes.contains(&Note::NoSign) && stdin().is_terminal() {
        ask_for_sign(manager, name, &mut outcome, &mut lines).await?;
    }
    let has = |note| outcome.notes.contains(&note);
    let can_run = !has(Note::NoSign) && !has(Note::NotSaved);
    let rehearsal = match can_run && !has(Note::SavesItself) {
        true => Some(flags.rehearse(manager, recording.row).await),
        false => None,
    };
    let failure = rehearsal.as_ref().and_then(|rehearsal| match rehearsal {
        Ok(summary) if summary.rehearsed > Some(0) => None,
        Ok(summary) => summary
            .problems
            .first()
            .map(|each| format!("{} {}: {}", language.pick("Row", "行"), each.row, each.message))
            .or(summary.stopped.clone()),
        Err(error) => Some(error.message.clone()),
    });
    let was_tried = matches!(rehearsal, Some(Ok(Summary { rehearsed: Some(1..), .. })));
    let verdict = match () {
        () if !can_run => language.pick("The job is not ready.", "任务还不能运行。"),
        () if failure.is_some() => language.pick(
            "The job is saved, but the next row could not be filled in. Once that is mended:",
            "任务已保存，但下一行没能试填。解决之后运行：",
        ),
        () if was_tried => language.pick(
            "The next row was filled in, and not sent. The job is ready. To run it:",
            "已试填下一行，没有提交。任务已就绪。运行：",
        ),
        () => language
            .pick("The job is saved. No further row was tried. To run it:", "任务已保存，没有试填其他行。运行："),
    };
    let is_ready = can_run && failure.is_none();
    let mut recorded = outcome.recorded;
    recorded.notes.extend(failure);
    let for_people = || {
        let file = format!("{}{}", language.pick("File: ", "文件："), recorded.path.as_deref().unwrap_or_default());
        let columns = format!("{}{}", language.pick("Columns used: ", "用到的列："), recorded.columns.join(", "));
        let last = [verdict.into()].into_iter().chain(can_run.then(|| flags.run_command(manager.client.mode())));
        [file, columns].into_iter().chain(recorded.notes.iter().cloned()).chain(last).collect::<Vec<_>>().join("\n")
    };
    let exit = printer.result(&json!(recorded), for_people);
    Ok(if is_ready { exit } else { Exit::Failed })
}
