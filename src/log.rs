//! Where log lines go: standard error, or the daemon's file.

use std::{
    fs::File,
    io::{self, Seek, Write},
    path::Path,
    sync::{Mutex, OnceLock},
};

use tracing::{Level, Metadata};
use tracing_subscriber::{
    filter::{Targets, filter_fn},
    fmt,
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Reads a filter such as `debug` or `cdp=trace`. What it does not name is logged from `usual` up.
pub fn filter(setting: Option<&str>, usual: Level) -> Result<Targets> {
    let targets = setting.map_or(Ok(Targets::new()), str::parse::<Targets>).map_err(|cause| {
        Error::invalid("EDGE_AUTOMATION_LOG", format!("{cause}. Give a filter such as debug or cdp=trace."))
    })?;
    Ok(if targets.default_level().is_some() { targets } else { targets.with_default(usual) })
}

type Mask = Box<dyn Fn(&str) -> String + Send + Sync>;

static MASK: OnceLock<Mask> = OnceLock::new();

/// Every later line passes through it.
pub fn mask_with(mask: impl Fn(&str) -> String + Send + Sync + 'static) {
    MASK.set(Box::new(mask)).ok();
}

/// It is given one whole line at a time.
struct Masked<W>(W);

impl<W: Write> Write for Masked<W> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(line);
        self.0.write_all(MASK.get().map_or(text.to_string(), |mask| mask(&text)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A library's lines may quote a whole request, with a password that nobody yet knows to be one.
fn is_ours(line: &Metadata) -> bool {
    line.target() == "cdp" || line.target().starts_with(env!("CARGO_CRATE_NAME"))
}

pub fn to_stderr(setting: Option<&str>) -> Result<()> {
    let registry = tracing_subscriber::registry().with(filter(setting, Level::WARN)?).with(filter_fn(is_ours));
    let lines = fmt::layer().with_writer(|| Masked(io::stderr())).with_target(false);
    match setting {
        Some(_) => registry.with(lines.with_timer(fmt::time::uptime())).try_init().ok(),
        None => registry.with(lines.without_time()).try_init().ok(),
    };
    Ok(())
}

/// A log file that starts again when it is full.
struct CappedFile(File);

impl Write for CappedFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.0.seek(io::SeekFrom::End(0))? > MAX_FILE_BYTES {
            self.0.set_len(0)?;
            self.0.rewind()?;
        }
        self.0.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn to_file(path: &Path, setting: Option<&str>) -> Result<()> {
    let filter = filter(setting, Level::INFO)?;
    if let Ok(file) = File::options().create(true).write(true).truncate(false).open(path) {
        let lines = fmt::layer().with_writer(Mutex::new(Masked(CappedFile(file)))).with_target(false);
        tracing_subscriber::registry().with(filter).with(filter_fn(is_ours)).with(lines).try_init().ok();
    }
    Ok(())
}
