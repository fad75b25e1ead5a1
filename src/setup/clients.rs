//! Where each MCP client keeps its servers, and in what form.

use std::path::{Path, PathBuf};

use super::{
    entry::{Edit, Entry},
    json_config::{self, Layout},
    toml_config,
};
use crate::{
    files,
    platform::{Os, places::Places},
};

const MAX_LOOKED_BYTES: u64 = 20_000_000;

#[derive(Clone, Copy)]
pub enum Dialect {
    Json(Layout),
    Toml,
}

#[derive(Clone, Copy)]
enum Base {
    Home,
    /// `%APPDATA%`, `Application Support` or `~/.config`.
    Config,
    /// `%APPDATA%` on Windows, and `~/.config` elsewhere.
    DotConfig,
    /// A Windows package's own copy of `%APPDATA%`.
    Package,
    /// It has no file, and imports what `--print` gives.
    Nowhere,
}

struct Row {
    name: &'static str,
    base: Base,
    /// It shows that the client is installed, even before it has a file.
    folder: &'static str,
    /// The first that is there, or else the first. Each is in the folder, unless it begins with `../`.
    files: &'static [&'static str],
    /// A variable that names another folder.
    moved_by: Option<&'static str>,
    /// A variable that names another base, and the folder in that.
    based_in: Option<(&'static str, &'static str)>,
    /// A file in the base that the client reads only while its own lists no server, which ours would therefore hide.
    fallback: Option<&'static str>,
    is_never_made: bool,
    dialect: Dialect,
}

const USUAL: Layout =
    Layout { servers: &["mcpServers"], kind: None, has_command_list: false, lists_tools: false, timeout_field: None };
const TYPED: Layout = Layout { kind: Some("stdio"), ..USUAL };

const fn row(
    name: &'static str,
    base: Base,
    folder: &'static str,
    files: &'static [&'static str],
    layout: Layout,
) -> Row {
    Row {
        name,
        base,
        folder,
        files,
        moved_by: None,
        based_in: None,
        fallback: None,
        is_never_made: false,
        dialect: Dialect::Json(layout),
    }
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row { moved_by: Some("CLAUDE_CONFIG_DIR"), ..row("claude-code", Base::Home, ".claude", &["../.claude.json"], TYPED) },
    row("claude-desktop", Base::Config, "Claude", &["claude_desktop_config.json"], USUAL),
    row("claude-desktop", Base::Package, "Claude", &["claude_desktop_config.json"], USUAL),
    row("cursor", Base::Home, ".cursor", &["mcp.json"], USUAL),
    row("vscode", Base::Config, "Code/User", &["mcp.json"], Layout { servers: &["servers"], ..TYPED }),
    row("windsurf", Base::Home, ".codeium/windsurf", &["mcp_config.json"], USUAL),
    row("devin", Base::DotConfig, "devin", &["mcp_config.json"], USUAL),
    Row { based_in: Some(("GEMINI_CLI_HOME", ".gemini")), ..row("gemini", Base::Home, ".gemini", &["settings.json"], USUAL) },
    Row { moved_by: Some("CODEX_HOME"), dialect: Dialect::Toml, ..row("codex", Base::Home, ".codex", &["config.toml"], USUAL) },
    row("trae", Base::Config, "Trae/User", &["mcp.json"], USUAL),
    row("trae-cn", Base::Config, "Trae CN/User", &["mcp.json"], USUAL),
    // Its editor reads `mcp.json`. Its command reads only the first that is there of `.mcp.json`, that and `.codebuddy.json`.
    row("codebuddy", Base::Home, ".codebuddy", &["mcp.json", ".mcp.json", "../.codebuddy.json"], TYPED),
    Row { is_never_made: true, ..row("codebuddy", Base::Home, ".codebuddy", &[".mcp.json"], TYPED) },
    Row { moved_by: Some("QWEN_HOME"), ..row("qwen", Base::Home, ".qwen", &["settings.json"], USUAL) },
    Row { moved_by: Some("KIMI_CODE_HOME"), ..row("kimi", Base::Home, ".kimi-code", &["mcp.json"],
        Layout { timeout_field: Some("toolTimeoutMs"), ..USUAL }) },
    Row { fallback: Some(".agents/mcp.json"), ..row("zcode", Base::Home, ".zcode/cli", &["config.json"],
        Layout { servers: &["mcp", "servers"], timeout_field: Some("timeoutMs"), ..TYPED }) },
    Row { based_in: Some(("XDG_CONFIG_HOME", "opencode")), ..row("opencode", Base::Home, ".config/opencode", &["opencode.json", "opencode.jsonc"],
        Layout { servers: &["mcp"], kind: Some("local"), has_command_list: true, ..USUAL }) },
    row("cline", Base::Config, "Code/User/globalStorage/saoudrizwan.claude-dev/settings", &["cline_mcp_settings.json"], USUAL),
    row("cline", Base::Home, ".cline/data/settings", &["cline_mcp_settings.json"], USUAL),
    Row { moved_by: Some("COPILOT_HOME"), ..row("copilot", Base::Home, ".copilot", &["mcp-config.json"],
        Layout { kind: Some("local"), lists_tools: true, ..USUAL }) },
    row("zed", Base::DotConfig, "zed", &["settings.json"], Layout { servers: &["context_servers"], ..USUAL }),
    row("cherry-studio", Base::Nowhere, "", &[], USUAL),
];

pub struct Client {
    pub name: &'static str,
    pub file: PathBuf,
    pub dialect: Dialect,
}

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = ROWS.iter().map(|row| row.name).collect();
    names.dedup();
    names
}

pub fn dialect_of(name: &str) -> Option<Dialect> {
    ROWS.iter().find(|row| row.name.eq_ignore_ascii_case(name)).map(|row| row.dialect)
}

impl Row {
    fn base(&self, places: &Places) -> Option<PathBuf> {
        match self.base {
            Base::Home => Some(places.home.clone()),
            Base::DotConfig if places.os == Os::Mac => Some(places.home.join(".config")),
            Base::Config | Base::DotConfig => Some(places.config.clone()),
            Base::Package => {
                places.package_caches().into_iter().map(|cache| cache.join("Roaming")).find(|base| base.is_dir())
            }
            Base::Nowhere => None,
        }
    }

    fn installed(&self, places: &Places) -> Option<Client> {
        let base = self.base(places)?;
        let named_by = |variable| std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let moved = self
            .moved_by
            .and_then(named_by)
            .or_else(|| self.based_in.and_then(|(variable, folder)| Some(named_by(variable)?.join(folder))));
        let folder = moved
            .clone()
            .unwrap_or_else(|| self.folder.split('/').fold(base.clone(), |outer, inner| outer.join(inner)));
        let place = |file: &&str| match file.strip_prefix("../") {
            Some(file) => moved.as_ref().unwrap_or(&base).join(file),
            None => folder.join(file),
        };
        let existing = self.files.iter().map(place).find(|file| file.exists());
        let file =
            existing.or_else(|| self.files.first().map(place).filter(|_| folder.is_dir() && !self.is_never_made))?;
        let has_servers = |file: &Path, layout| {
            files::read_text(file, MAX_LOOKED_BYTES).is_ok_and(|text| json_config::has_servers(&text, layout))
        };
        Some(match (self.fallback.map(|fallback| base.join(fallback)), self.dialect) {
            (Some(fallback), Dialect::Json(own)) if !has_servers(&file, own) && has_servers(&fallback, USUAL) => {
                Client { name: self.name, file: fallback, dialect: Dialect::Json(USUAL) }
            }
            _ => Client { name: self.name, file, dialect: self.dialect },
        })
    }
}

pub fn installed(places: &Places) -> Vec<Client> {
    let mut clients: Vec<_> = ROWS.iter().filter_map(|row| row.installed(places)).collect();
    clients.dedup_by(|one, other| one.file == other.file);
    clients
}

impl Dialect {
    pub fn add(self, text: &str, entry: &Entry) -> Edit<String> {
        match self {
            Dialect::Json(layout) => json_config::add(text, layout, entry),
            Dialect::Toml => toml_config::add(text, entry),
        }
    }

    pub fn remove(self, text: &str, entry: &Entry, backups: impl Iterator<Item = String>) -> Edit<String> {
        match self {
            Dialect::Json(layout) => json_config::remove(text, layout, entry, backups),
            Dialect::Toml => toml_config::remove(text, entry, backups),
        }
    }
}
