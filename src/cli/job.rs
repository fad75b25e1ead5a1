//! The `job` commands, which `bridge` has too.

use std::{path::PathBuf, sync::Arc, time::Duration};

use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::print::{self, Exit, Printer};
use crate::{
    client::Client,
    error::Result,
    jobs::Desk,
    output::job::{JobOutput, ListedJob, Status, Summary},
    platform,
    request::{JobRequest, RunOptions},
    text,
};

const REDRAW_GAP: Duration = Duration::from_millis(200);

#[derive(Subcommand)]
pub enum JobCommand {
    /// Run a job for each row of a spreadsheet. Ctrl+C lets the row in hand finish
    Run(RunFlags),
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
    /// Send these unknown rows again, such as 7,12
    #[arg(long, value_name = "ROWS", value_delimiter = ',')]
    retry: Vec<usize>,
    /// A new name starts a new round, in which every row is sent [default: the job's name]
    #[arg(long, value_name = "NAME")]
    ledger: Option<String>,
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
    for (name, value) in [("stopped", &summary.stopped), ("results", &summary.results), ("report", &summary.report)] {
        lines.extend(value.as_ref().map(|value| format!("{name}: {value}")));
    }
    lines.join("\n")
}

async fn run_rows(desk: &Desk, flags: RunFlags) -> Result<Summary> {
    let RunFlags { name, rows, sheet, from_row, limit, dry_run, retry, ledger } = flags;
    let options = RunOptions { sheet, from_row, limit: limit.map(|limit| limit as usize), dry_run, retry, ledger };
    let mut stop = Box::pin(platform::stop_signal());
    let running = desk.run_files(&name, &rows, options).await?;
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}").unwrap_or(ProgressStyle::default_bar());
    let (bar, mut is_stopping) = (ProgressBar::new(0).with_style(style), false);
    loop {
        tokio::select! {
            biased;
            () = &mut stop => {
                stop = Box::pin(platform::stop_signal());
                running.stop();
                match std::mem::replace(&mut is_stopping, true) {
                    true => desk.finish().await,
                    false => bar.suspend(|| print::remark("Stopping after the row in hand. Press Ctrl+C again to stop at once.")),
                }
            }
            summary = running.summary_within(REDRAW_GAP) => {
                if !summary.running {
                    bar.finish_and_clear();
                    return Ok(summary);
                }
                bar.set_length(summary.total as u64);
                bar.set_position((summary.total - summary.counts.of(Status::Waiting)) as u64);
                bar.set_message(counts_for_people(&summary));
            }
        }
    }
}

pub async fn run(command: JobCommand, client: Arc<Client>, printer: Printer) -> Result<Exit> {
    let (desk, is_run) = (Desk::new(client), matches!(command, JobCommand::Run(_)));
    let output = match command {
        JobCommand::Run(flags) => run_rows(&desk, flags).await.map(JobOutput::Summary),
        JobCommand::List => desk.job(JobRequest::List).await,
        JobCommand::Status { name } => desk.job(JobRequest::Status { name, wait: Duration::ZERO }).await,
    };
    desk.finish().await;
    let output = output?;
    let is_finished = |all: &Summary| all.counts.of(Status::Done) + all.counts.of(Status::Duplicate) == all.total;
    Ok(match (printer.result(&json!(output), || for_people(&output)), &output) {
        (_, JobOutput::Summary(summary)) if is_run && !is_finished(summary) => Exit::Failed,
        (exit, _) => exit,
    })
}
