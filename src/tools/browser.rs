//! The tools for the browser, its tabs and their addresses.

use std::path::Path;

use super::{
    args::{Args, TAB, URL},
    param::{
        COUNT,
        Kind::{Choice, Flag, Whole},
        Param, SHORT_TEXT, param,
    },
    tool::{
        Effect::{Destructive, Harmless, ReadOnly},
        Tool, tool,
    },
};
use crate::{
    error::{Error, Result},
    files::{folders, paths},
    page::op::{Destination, Limits, Navigation, Op, Readiness},
    request::{ClientOptions, Placement, Request, Start},
    settings,
};

const NAMED_TAB: &[Param] =
    &[TAB[0].required(), param("tabId", COUNT, "").required().bridge().read_as("tab").by_common_flag("tab")];

pub const TOOLS: &[Tool] = &[
    tool(Harmless, "Start the browser with other settings. Returns the first tab's id.", start)
        .private("start")
        .never_a_step()
        .taking(&[&[
            param("headless", Flag, ""),
            param("profile_dir", SHORT_TEXT, "New, empty, or a profile already"),
            param("download_dir", SHORT_TEXT, "Without one, downloads are refused"),
            param("cache_dir", SHORT_TEXT, ""),
            param("timeout_ms", Whole(1, 60_000), "Wait for a target or a page").or("10000"),
            param("max_tabs", Whole(1, 100), "").or("20"),
            param("max_snapshot_chars", Whole(1, 200_000), "").or("30000"),
            param("max_screenshot_bytes", Whole(1, 20_000_000), "").or("5000000"),
        ]]),
    tool(Destructive, "Close the browser and its tabs. Logins are kept.", |_| Ok(Request::Close))
        .private("close")
        .never_a_step(),
    tool(
        ReadOnly,
        "Show the connection, the pinned tab and the browser profiles, and what to do about a fault.",
        status,
    )
    .bridge("edge_status", "status", &[])
    .taking(&[&[param("profile", SHORT_TEXT, "Use this browser profile from now on").by_common_flag("profile")]]),
    tool(ReadOnly, "List the tabs.", |_| Ok(Request::ListTabs)).private("list_tabs").bridge("edge_tabs", "tabs", &[]),
    tool(Harmless, "Open a tab. Later calls go to it, unless they name another.", new_tab)
        .private("new_tab")
        .bridge("edge_tab_new", "new", &["url"])
        .taking(&[&[
            URL,
            param("group", SHORT_TEXT, "Title of a tab group to put it in").bridge(),
            param("window", Flag, "In a new window").bridge(),
            param("active", Flag, "Bring it to the front").bridge(),
        ]]),
    tool(Harmless, "Pin a tab. Later calls go to it, whatever the user looks at.", switch_tab)
        .bridge("edge_tab_switch", "switch", &["tabId"])
        .taking(&[NAMED_TAB, &[param("active", Flag, "Show it in its window").or("true")]]),
    tool(Destructive, "Close a tab, even a frozen one.", |args| Ok(Request::CloseTab(args.get("tab")?)))
        .private("close_tab")
        .bridge("edge_tab_close", "close", &["tabId"])
        .taking(&[NAMED_TAB]),
    tool(Destructive, "Go to a page; returns at DOMContentLoaded. Unsaved input is lost.", navigate)
        .private("navigate")
        .bridge("edge_navigate", "nav", &["url"])
        .taking(&[
            &[
                URL.private(),
                URL.required().bridge(),
                param("history", Choice(&["back", "forward", "reload"]), "In place of url").private(),
                param("wait", Choice(&["load", "domcontentloaded", "none"]), "").bridge(),
            ],
            TAB,
        ]),
    tool(Destructive, "Go back.", |args| go(args, Destination::Back)).bridge("edge_back", "back", &[]).taking(&[TAB]),
    tool(Destructive, "Go forward.", |args| go(args, Destination::Forward))
        .bridge("edge_forward", "forward", &[])
        .taking(&[TAB]),
    tool(Destructive, "Reload the page.", |args| go(args, Destination::Reload))
        .bridge("edge_reload", "reload", &[])
        .taking(&[TAB]),
];

fn start(args: &Args) -> Result<Request> {
    let (settings, places) = (args.settings, &args.settings.places);
    let named = |name| args.text(name).map(|text| settings::expand(&text, places));
    let folder = |name, configured: Option<&Path>| {
        named(name).map(|path| folders::from_caller(name, &path, configured, places)).transpose()
    };
    if let Some(profile) = named("profile_dir").filter(|path| !paths::is_network(path)) {
        folders::profile(&profile, places)?;
    }
    let profile_dir = folder("profile_dir", Some(&settings.profile_dir))?;
    profile_dir.as_deref().map_or(Ok(()), folders::require_new_or_profile)?;
    let download_dir = folder("download_dir", settings.download_dir.as_deref())?;
    if let (Some(asked), Some(configured)) = (&download_dir, &settings.download_dir)
        && !paths::is_within(asked, &paths::resolve(configured)?, places.os)
    {
        return Err(Error::invalid(
            "download_dir",
            format!("must lie within the configured download folder, {}.", configured.display()),
        ));
    }
    let limits = Limits {
        timeout: args.millis("timeout_ms")?,
        max_snapshot_chars: args.get("max_snapshot_chars")?,
        max_screenshot_bytes: args.get("max_screenshot_bytes")?,
    };
    Ok(Request::Start(Start {
        headless: args.optional("headless").or(settings.headless),
        profile_dir: profile_dir.unwrap_or_else(|| settings.profile_dir.clone()),
        cache_dir: folder("cache_dir", Some(&settings.cache_dir))?.unwrap_or_else(|| settings.cache_dir.clone()),
        options: ClientOptions {
            limits,
            sites: settings.sites.clone(),
            max_tabs: args.get("max_tabs")?,
            download_dir: download_dir.or_else(|| settings.download_dir.clone()),
        },
    }))
}

fn status(args: &Args) -> Result<Request> {
    Ok(Request::Status { profile: args.text("profile") })
}

fn new_tab(args: &Args) -> Result<Request> {
    let placement =
        Placement { group: args.text("group"), own_window: args.flag("window"), active: args.flag("active") };
    Ok(Request::NewTab { url: args.optional_url()?, placement })
}

fn switch_tab(args: &Args) -> Result<Request> {
    Ok(Request::SwitchTab { tab: args.get("tab")?, show: args.flag("active") })
}

fn go(args: &Args, to: Destination) -> Result<Request> {
    args.page(Op::Navigate(Navigation { to, until: args.optional("wait").unwrap_or(Readiness::DomContentLoaded) }))
}

fn navigate(args: &Args) -> Result<Request> {
    match (args.text("url"), args.optional("history")) {
        (_, None) => go(args, Destination::Url(args.url()?)),
        (None, Some(step)) => go(args, step),
        _ => Err(Error::invalid("url, history", "give exactly one of them.")),
    }
}
