//! The `job` commands, which `bridge` has too.

use std::{
    ops::RangeInclusive,
    path::PathBuf,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use clap::{Args, Subcommand};
use futures::FutureExt;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{
    print::{self, Exit, Printer},
    record::{self, RecordFlags},
};
use crate::{
    client::Client,
    error::Result,
    jobs::{JobManager, RunHandle},
    output::job::{JobOutput, ListedJob, Status, Summary},
    platform::{self, Stop},
    request::{HiddenRows, JobRequest, RunOptions},
    sync::off_thread,
    text,
};

const REDRAW_GAP: Duration = Duration::from_millis(200);
/// For the browser, of the five seconds that Windows gives a closing console. The results are written first.
const CLOSING_TIME: Duration = Duration::from_secs(2);
const LAST_SHEET_ROW: usize = 1 << 20;

#[derive(Subcommand)]
pub enum JobCommand {
    /// Run a job for each row of a spreadsheet. Ctrl+C lets the row in hand finish
    Run(RunFlags),
    /// Enter the first row by hand in a window, and get a job for the others
    Record(RecordFlags),
    /// List the saved jobs
    List,
    /// Show how a job's latest run stands
    Status { name: String },
}

#[derive(Args)]
pub struct RunFlags {
    /// A saved job, or the path of a job's file
    name: String,
    /// A .csv, .xlsx, .xls or .json file
    rows: PathBuf,
    /// The workbook's sheet [default: the first that has the job's columns]
    #[arg(long)]
    sheet: Option<String>,
    /// Leave out the rows above this one
    #[arg(long, value_name = "ROW")]
    from_row: Option<usize>,
    /// Try no more than this many rows
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Stop each row before its commit
    #[arg(long)]
    dry_run: bool,
    /// Send these rows again, such as 7,12-15
    #[arg(long, value_name = "ROWS", value_delimiter = ',', value_parser = row_range)]
    retry: Vec<RangeInclusive<usize>>,
    /// Settle these rows by hand, so that they are never sent, such as 2-40,77
    #[arg(long, value_name = "ROWS", value_delimiter = ',', value_parser = row_range)]
    skip: Vec<RangeInclusive<usize>>,
    /// What to do with hidden and filtered-out rows [default: refuse the run]
    #[arg(long, value_name = "WHAT")]
    hidden: Option<HiddenRows>,
    /// It is the same job as its ledger's, though its site or its file's folder has changed
    #[arg(long)]
    moved: bool,
    /// Run this many records side by side
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=8))]
    tabs: u8,
    /// A new name starts a new round, in which every row is sent [default: the job's name]
    #[arg(long, value_name = "NAME")]
    ledger: Option<String>,
}

fn row_range(text: &str) -> std::result::Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let range = first
        .trim()
        .parse()
        .ok()
        .zip(last.trim().parse().ok())
        .filter(|(first, last)| first <= last && *last <= LAST_SHEET_ROW);
    range.map(|(first, last)| first..=last).ok_or("must be row numbers or ranges, such as 2-40,77".into())
}

fn counts_for_people(summary: &Summary) -> String {
    let count = |status: Status| {
        Some(summary.counts.of(status)).filter(|&count| count > 0).map(|count| format!("{count} {}", status.name()))
    };
    Status::ALL.into_iter().filter_map(count).collect::<Vec<_>>().join(", ")
}

fn for_people(output: &JobOutput) -> String {
    let listed = |ListedJob { name, about, columns, error }: &ListedJob| match error {
        Some(error) => format!("{name}: cannot be run. {error}"),
        None => format!("{name}: {} (columns: {})", text::squeeze(about), columns.join(", ")),
    };
    let summary = match output {
        JobOutput::Summary(summary) => summary,
        JobOutput::List { jobs } if jobs.is_empty() => return "No job is saved.".into(),
        JobOutput::List { jobs } => return jobs.iter().map(listed).collect::<Vec<_>>().join("\n"),
        other => return json!(other).to_string(),
    };
    let running = if summary.running { " (running)" } else { "" };
    let mut lines = vec![format!("{} rows: {}{running}", summary.total, counts_for_people(summary))];
    lines.extend(summary.rehearsed.map(|count| format!("dry run: {count} got as far as the commit")));
    lines.extend(
        summary
            .problems
            .iter()
            .map(|each| format!("row {} {}: {}", each.row, each.status.name(), text::squeeze(&each.message))),
    );
    let unchecked = summary.unchecked.as_ref().filter(|columns| !columns.is_empty()).map(|columns| columns.join(", "));
    for (name, value) in [
        ("asking", &summary.asking),
        ("unchecked in the request", &unchecked),
        ("stopped", &summary.stopped),
        ("results", &summary.results),
        ("report", &summary.report),
    ] {
        lines.extend(value.as_ref().map(|value| format!("{name}: {value}")));
    }
    lines.join("\n")
}

enum Shown {
    Progress(Box<Summary>),
    Remark(String),
}

/// On a thread of its own, since a console with selected text blocks whoever writes to it.
fn draw(news: mpsc::Receiver<Shown>) {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}").unwrap_or(ProgressStyle::default_bar());
    let (bar, mut asked) = (ProgressBar::new(0).with_style(style), None);
    for shown in news {
        match shown {
            Shown::Remark(remark) => bar.suspend(|| print::remark(&remark)),
            Shown::Progress(summary) => {
                summary
                    .asking
                    .iter()
                    .filter(|_| summary.asking != asked)
                    .for_each(|text| bar.suspend(|| print::remark(text)));
                bar.set_length(summary.total as u64);
                bar.set_position((summary.total - summary.counts.of(Status::Waiting)) as u64);
                bar.set_message(counts_for_people(&summary));
                asked = summary.asking;
            }
        }
    }
    bar.finish_and_clear();
}

/// Gives the last summary, and whether the console is closing.
async fn watch(
    run: &RunHandle,
    stop: impl Future<Output = Stop> + 'static,
    shown: mpsc::SyncSender<Shown>,
) -> (Summary, bool) {
    let (mut stop, mut is_stopping, mut is_closing) = (stop.boxed_local(), false, false);
    loop {
        tokio::select! {
            biased;
            signal = &mut stop => {
                (stop, is_closing) = (platform::stop_signal().boxed_local(), is_closing || signal == Stop::ConsoleClosed);
                if std::mem::replace(&mut is_stopping, true) || is_closing {
                    run.halt();
                } else {
                    run.stop();
                    shown.try_send(Shown::Remark("Stopping after the row in hand. Press Ctrl+C again to stop at once.".into())).ok();
                }
            }
            summary = run.summary_within(REDRAW_GAP) => match summary.running {
                true => drop(shown.try_send(Shown::Progress(Box::new(summary)))),
                false => return (summary, is_closing),
            },
        }
    }
}

async fn run_rows(manager: &JobManager, flags: RunFlags) -> Result<Summary> {
    let RunFlags { name, rows, sheet, from_row, limit, dry_run, retry, skip, hidden, moved, tabs, ledger } = flags;
    let [retry, skip] = [retry, skip].map(|ranges| ranges.into_iter().flatten().collect());
    let (limit, tabs) = (limit.map(|limit| limit as usize), tabs.into());
    let stop = platform::stop_signal();
    let run = manager
        .run_files(
            &name,
            &rows,
            RunOptions { sheet, from_row, limit, dry_run, retry, skip, hidden, ledger, moved, tabs },
        )
        .await?;
    let (shown, news) = mpsc::sync_channel(8);
    let drawing = thread::spawn(|| draw(news));
    let (summary, is_closing) = watch(&run, stop, shown).await;
    if is_closing {
        tokio::time::timeout(CLOSING_TIME, manager.finish()).await.ok();
        std::process::exit(Exit::Failed as i32);
    }
    manager.finish().await;
    off_thread(|| drawing.join().ok()).await;
    Ok(summary)
}

pub async fn run(command: JobCommand, client: Arc<Client>, printer: Printer) -> Result<Exit> {
    let (manager, is_run) = (JobManager::new(client), matches!(command, JobCommand::Run(_)));
    let output = match command {
        JobCommand::Run(flags) => run_rows(&manager, flags).await.map(JobOutput::Summary),
        JobCommand::Record(flags) => {
            let exit = record::record(&manager, flags, printer).await;
            manager.finish().await;
            return exit;
        }
        JobCommand::List => manager.job(JobRequest::List).await,
        JobCommand::Status { name } => manager.job(JobRequest::Status { name, wait: Duration::ZERO }).await,
    };
    manager.finish().await;
    let output = output?;
    let is_finished = |all: &Summary| {
        [Status::Done, Status::Duplicate, Status::Skipped].map(|status| all.counts.of(status)).iter().sum::<usize>()
            == all.total
    };
    Ok(match (printer.result(&json!(output), || for_people(&output)), &output) {
        (_, JobOutput::Summary(summary)) if is_run && !is_finished(summary) => Exit::Failed,
        (exit, _) => exit,
    })
}
