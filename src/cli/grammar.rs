//! The commands and their flags. Those of `bridge` are made from the tool table.

use clap::{Args, Parser, Subcommand};

use super::{job::JobCommand, secret::SecretCommand};
use crate::{settings::Flags, setup};

const EXAMPLES: &str = "Examples:
  edge-profile-mcp setup --download-dir ~/Downloads   Register with the MCP clients found
  edge-profile-mcp doctor                             Check that everything works
  edge-profile-mcp login https://example.com          Sign in once, by hand
  edge-profile-mcp fetch get https://example.com      Print a page's text
  edge-profile-mcp search 高血压防治指南              Search trusted sites

Exit codes: 0 done, 1 an operation failed, 2 browser or daemon unreachable, 3 wrong usage.";

const JOB_EXAMPLES: &str = "Examples:
  edge-profile-mcp job run add-customer customers.xlsx --dry-run --limit 3
  edge-profile-mcp job run add-customer customers.xlsx
  edge-profile-mcp job run add-customer customers.xlsx --retry 7,12";

/// Lets an AI agent use Microsoft Edge. With no command, serves MCP on standard input and output.
#[derive(Parser)]
#[command(name = env!("CARGO_PKG_NAME"), version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print one JSON value a line, failures included
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Register the server with the MCP clients found, and link the other command names
    #[command(
        after_help = "Examples:\n  edge-profile-mcp setup --dry-run\n  edge-profile-mcp setup --download-dir ~/Downloads\n  edge-profile-mcp setup --print cursor"
    )]
    Setup(setup::Options),
    /// Launch the browser and check the installation; each fault comes with its remedy
    Doctor,
    /// Open the private profile as a plain browser, to sign in or pass a challenge
    Login { url: Option<String> },
    /// Call tools by hand: one `NAME [JSON object]` a line
    #[command(
        after_help = "Example:\n  navigate {\"url\": \"https://example.com\"}\n  snapshot\n  screenshot {\"path\": \"page.png\"}\n  exit"
    )]
    Cli,
    /// Run a saved job for each row of a spreadsheet
    #[command(subcommand, after_help = JOB_EXAMPLES)]
    Job(JobCommand),
    /// Store a password that an agent can use, and never sees
    #[command(
        subcommand,
        after_help = "Examples:\n  edge-profile-mcp secret set crm --site https://crm.example\n  edge-profile-mcp secret set crm-code --site https://crm.example --totp"
    )]
    Secret(SecretCommand),
    /// Write an action log as one HTML page, and print its path
    Report { folder: String },
    /// Read the text or links of pages
    #[command(
        subcommand,
        after_help = "Examples:\n  edge-fetch get --markdown https://example.com\n  edge-fetch file urls.txt"
    )]
    Fetch(Fetch),
    /// Search the web, in the browser
    #[command(after_help = "Example:\n  edge-search --all \"measles vaccine\" 高血压防治指南")]
    Search(Search),
    /// Search Bing's RSS feed, with no browser (Bing allows it for personal, non-commercial use)
    SearchRss(Search),
    /// Ask each search engine once, and say how it answers from this network
    Probe {
        #[arg(default_value = "高血压 防治 指南")]
        query: String,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the tool reference as Markdown
    Reference,
}

#[derive(Subcommand)]
pub enum Fetch {
    /// Print each page's text
    Get {
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
        #[command(flatten)]
        style: Style,
    },
    /// Save each page's text to the cache, and print the path
    Text {
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
        #[command(flatten)]
        style: Style,
    },
    /// Do `text` for each line of a file; `#` starts a comment
    File {
        #[arg(value_name = "URLS.txt")]
        list: String,
        #[command(flatten)]
        style: Style,
    },
    /// Print each page's links as JSON
    Links {
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
        #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..=2000))]
        limit: u16,
        /// Only links whose text or address holds this; may be repeated
        #[arg(long, value_name = "TEXT")]
        find: Vec<String>,
        /// Only links in the main content
        #[arg(long)]
        main: bool,
        /// Read this many pages of a list
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=20))]
        pages: u8,
    },
}

#[derive(Args)]
pub struct Style {
    /// Only the passages that hold this; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub find: Vec<String>,
    /// Also read each page's next pages and attachments
    #[arg(long)]
    pub follow: bool,
    /// Keep headings and links
    #[arg(long)]
    pub markdown: bool,
    /// All the text, not only the article
    #[arg(long)]
    pub whole: bool,
    /// The longest wait for the text to settle
    #[arg(long, default_value_t = 2500, value_parser = clap::value_parser!(u64).range(..=30_000))]
    pub wait_ms: u64,
}

#[derive(Args)]
pub struct Search {
    /// Each is a search of its own
    #[arg(required = true, value_name = "QUERY")]
    pub queries: Vec<String>,
    /// Keep results outside the trusted domains
    #[arg(long)]
    pub all: bool,
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u8).range(1..=50))]
    pub limit: u8,
}
