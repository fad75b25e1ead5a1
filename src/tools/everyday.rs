//! The tools for the everyday browser's history and tab groups.

use super::{
    args::{Args, URL},
    param::{
        COUNT,
        Kind::{Choice, List, Whole},
        Param, SHORT_TEXT, param,
    },
    tool::{
        Effect::{Destructive, Harmless, ReadOnly},
        Tool, tool,
    },
};
use crate::{
    error::Result,
    request::{GroupLook, HistoryQuery, Organize, Request},
};

const TABS: Param = param("tabIds", List(&COUNT), "").required();
const COLORS: &[&str] = &["grey", "blue", "red", "yellow", "green", "pink", "purple", "cyan", "orange"];

pub const TOOLS: &[Tool] = &[
    tool(ReadOnly, "Search the browsing history.", search_history)
        .bridge("edge_history_search", "history search", &["text"])
        .taking(&[&[
            param("text", SHORT_TEXT, "").or(""),
            param("maxResults", Whole(1, 1000), "").or("20"),
            param("startTime", COUNT, "ms since the epoch").or("0"),
            param("endTime", COUNT, "ms since the epoch"),
        ]]),
    tool(Destructive, "Delete every visit to one address from the history.", delete_history)
        .bridge("edge_history_delete", "history delete", &["url"])
        .taking(&[&[URL.required()]]),
    tool(ReadOnly, "List the tab groups.", list_groups)
        .bridge("edge_group_list", "group list", &[])
        .taking(&[&[param("windowId", COUNT, "")]]),
    tool(Harmless, "Put tabs into a group, or into a new one.", group)
        .bridge("edge_group_move", "group move", &["tabIds"])
        .taking(&[&[
            TABS,
            param("groupId", COUNT, ""),
            param("title", SHORT_TEXT, "").may_be_empty(),
            param("color", Choice(COLORS), ""),
        ]]),
    tool(Harmless, "Take tabs out of their groups.", ungroup)
        .bridge("edge_group_ungroup", "group ungroup", &["tabIds"])
        .taking(&[&[TABS]]),
];

fn search_history(args: &Args) -> Result<Request> {
    Ok(Request::Organize(Organize::SearchHistory(HistoryQuery {
        text: args.get("text")?,
        max_results: args.get("maxResults")?,
        start_time: args.get("startTime")?,
        end_time: args.optional("endTime"),
    })))
}

fn delete_history(args: &Args) -> Result<Request> {
    Ok(Request::Organize(Organize::DeleteHistory(args.url()?)))
}

fn list_groups(args: &Args) -> Result<Request> {
    Ok(Request::Organize(Organize::ListGroups { window: args.optional("windowId") }))
}

fn group(args: &Args) -> Result<Request> {
    let look = GroupLook { title: args.optional("title"), color: args.optional("color") };
    Ok(Request::Organize(Organize::Group { tabs: args.get("tabIds")?, group: args.optional("groupId"), look }))
}

fn ungroup(args: &Args) -> Result<Request> {
    Ok(Request::Organize(Organize::Ungroup(args.get("tabIds")?)))
}
