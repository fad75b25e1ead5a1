//! The tools that get data out of a page: tables, requests and files.

use super::{
    args::{Args, TAB, URL},
    param::{
        COUNT,
        Kind::{Flag, List, Text, Whole},
        Mode, Role, SHORT_TEXT, param,
    },
    targets::TARGET,
    tool::{
        Effect::{Harmless, ReadOnly},
        Tool, tool,
    },
};
use crate::{
    error::{Code, Error, Result},
    files::{NewFile, folders, names, sheet},
    page::op::{Action, Area, ImageFormat, NetworkRequest, Op, Screen, ScreenshotRequest, Subject, TableRequest},
    request::Request,
    research::ResearchRequest,
};

const USUAL_ROWS: usize = 200;
const MAX_ROWS: usize = 100_000;

pub const TOOLS: &[Tool] = &[
    tool(Harmless, "Collect the rows of a table, grid or list of cards: the target's, or the page's main one.", table)
        .private("table")
        .bridge("edge_table", "table", &["target"])
        .taking(&[
            TARGET,
            &[
                param("all", Flag, "Through every page, load more and virtual scrolling"),
                param("max_rows", Whole(1, MAX_ROWS as u64), "200, or with file 100000"),
                param("columns", List(&SHORT_TEXT), "Names to keep"),
                param("links", Flag, "Add links' addresses as columns"),
                param("file", Text(200), "A name ending in .csv, .xlsx or .json").with_role(Role::FileName),
                param("timeout_ms", Whole(1, 120_000), "").or("45000"),
            ],
            TAB,
        ]),
    tool(
        ReadOnly,
        "List the tab's latest requests or, by id, read one's headers and bodies. They are untrusted.",
        network,
    )
    .private("network")
    .bridge("edge_network", "network", &[])
    .taking(&[
        &[
            param("find", SHORT_TEXT, "Part of the URL").with_role(Role::Phrase),
            param("failed", Flag, ""),
            param("id", COUNT, ""),
            param("offset", COUNT, ""),
            param("clear", Flag, ""),
        ],
        TAB,
    ]),
    tool(Harmless, "Save the page as .pdf, .png, .jpg or .md, a target as a picture, or a url's own bytes.", save)
        .private("save")
        .bridge("edge_save", "save", &["file"])
        .taking(&[&[param("file", Text(200), "A bare name").with_role(Role::FileName).required(), URL], TARGET, TAB]),
    tool(Harmless, "Set the tab's size in pixels. With no parameter, reset it.", viewport).private("viewport").taking(
        &[
            &[param("width", Whole(50, 10_000), ""), param("height", Whole(50, 10_000), ""), param("mobile", Flag, "")],
            TAB,
        ],
    ),
];

fn new_file(args: &Args, name: String) -> Result<NewFile> {
    if names::legal(&name) != name {
        return Err(Error::invalid("file", "must be a bare name that is legal on Windows, such as orders.csv."));
    }
    let settings = args.settings;
    let folder = settings.download_dir.as_ref().unwrap_or(&settings.cache_dir);
    Ok(NewFile { folder: folders::outside_daily_profiles("download_dir", folder, &settings.places)?, name })
}

fn table(args: &Args) -> Result<Request> {
    let file = args.text("file").map(|name| new_file(args, name)).transpose()?;
    if file.as_ref().is_some_and(|file| !sheet::EXTENSIONS.contains(&file.extension().as_str())) {
        return Err(Error::invalid("file", "must end in .csv, .xlsx or .json."));
    }
    args.page(Op::Table(TableRequest {
        target: args.optional_target()?,
        all: args.flag("all"),
        max_rows: args.optional("max_rows").unwrap_or(if file.is_some() { MAX_ROWS } else { USUAL_ROWS }),
        columns: args.optional("columns").unwrap_or_default(),
        links: args.flag("links"),
        file,
        timeout: args.millis("timeout_ms")?,
    }))
}

fn network(args: &Args) -> Result<Request> {
    args.page(Op::Network(NetworkRequest {
        find: args.text("find"),
        only_failed: args.flag("failed"),
        id: args.optional("id"),
        offset: args.optional("offset").unwrap_or(0),
        clear: args.flag("clear"),
    }))
}

fn save(args: &Args) -> Result<Request> {
    let file = new_file(args, args.get("file")?)?;
    let picture = |area, format| Subject::Picture(ScreenshotRequest { area, format, quality: 90, marks: false });
    let subject = match (args.optional_url()?, args.optional_target()?, file.extension().as_str()) {
        (Some(_), Some(_), _) => return Err(Error::invalid("url", "cannot be given with a target.")),
        (Some(url), None, _) if args.mode == Mode::Private => {
            return Ok(Request::Research(ResearchRequest::Save { url, file }));
        }
        (Some(_), None, _) if args.settings.download_dir.is_none() => {
            return Err(Code::DownloadRefused
                .because("Saving a URL needs a download folder. Ask the user to set EDGE_AUTOMATION_DOWNLOAD_DIR."));
        }
        (Some(url), None, _) => Subject::Url(url),
        (None, target, "png") => picture(target.map_or(Area::FullPage, Area::Element), ImageFormat::Png),
        (None, target, "jpg" | "jpeg") => picture(target.map_or(Area::FullPage, Area::Element), ImageFormat::Jpeg),
        (None, Some(_), _) => return Err(Error::invalid("file", "must end in .png or .jpg for a target.")),
        (None, None, "pdf") => Subject::Pdf,
        (None, None, "md") => Subject::Markdown,
        (None, None, _) => return Err(Error::invalid("file", "must end in .pdf, .png, .jpg or .md.")),
    };
    args.page(Op::Save { subject, file })
}

fn viewport(args: &Args) -> Result<Request> {
    let screen = Screen { width: args.optional("width"), height: args.optional("height"), mobile: args.flag("mobile") };
    let is_given = screen.width.is_some() || screen.height.is_some() || screen.mobile;
    args.act(Action::Resize(is_given.then_some(screen)))
}
