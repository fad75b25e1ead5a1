//! Finds the posts of a forum thread, of which Readability would keep only one.

use std::collections::{BTreeMap, HashSet};

use dom_query::{Document, NodeRef};

use super::measure::{self, Amounts, is_named, is_within};

const BODY_NAMES: &str =
    "content body text txt message msg postmessage postbody cooked prose bb markdown rich post comment reply answer";
const FORUM_NAMES: &str =
    "forum forums bbs question answer answers discussion thread topic viewthread viewtopic postlist postmessage";
const POST_NAMES: &str = "post message comment reply answer";

/// Two people may well both say "Thanks".
const REPEATABLE: usize = 20;

struct Group<'a> {
    members: Vec<NodeRef<'a>>,
    text: usize,
    prose: usize,
}

/// Elements that share a class, or an id but for its number.
fn groups<'a>(page: &'a Document, amounts: &Amounts) -> Vec<Group<'a>> {
    let mut by_name = BTreeMap::<String, Vec<NodeRef>>::new();
    for node in page
        .select("body [class], body [id]")
        .nodes()
        .iter()
        .filter(|node| amounts.of(node).text > 0 && !node.has_name("p") && !node.has_name("a"))
    {
        let id = node.attr_or("id", "").replace(|c: char| c.is_ascii_digit(), "");
        let classes = node.attr_or("class", "");
        for name in classes
            .split_whitespace()
            .chain([id.as_str()])
            .filter(|name| measure::words_in(name).iter().any(|word| BODY_NAMES.split(' ').any(|known| known == word)))
            .collect::<HashSet<_>>()
        {
            by_name.entry(name.to_owned()).or_default().push(*node);
        }
    }
    let group = |all: Vec<NodeRef<'a>>| {
        let ids: HashSet<_> = all.iter().map(|node| node.id).collect();
        let members: Vec<_> =
            all.into_iter().filter(|node| !node.ancestors_it(None).any(|outer| ids.contains(&outer.id))).collect();
        let sum = |part: fn(measure::Amount) -> usize| members.iter().map(|node| part(amounts.of(node))).sum();
        Group { text: sum(|amount| amount.text), prose: sum(|amount| amount.prose), members }
    };
    by_name.into_values().map(group).filter(|group| group.members.len() > 1).collect()
}

/// The posts' bodies hold nearly all that the posts say, without their names, dates and buttons.
fn bodies(mut groups: Vec<Group>) -> Option<Group> {
    let most_prose = groups.iter().map(|group| group.prose).max()?;
    groups.retain(|group| group.prose * 10 >= most_prose * 7);
    let most_members = groups.iter().map(|group| group.members.len()).max()?;
    groups.retain(|group| group.members.len() * 10 >= most_members * 5);
    groups.into_iter().max_by_key(|group| (3 * group.prose) as i64 - group.text as i64)
}

/// Whether each body sits in a box of its own, beside something else: its author, its date.
fn are_signed(bodies: &[NodeRef], amounts: &Amounts) -> bool {
    let is_signed = |body: &&NodeRef| {
        let others = |outer: &NodeRef| bodies.iter().any(|other| other.id != body.id && is_within(other, outer));
        let boxes: Vec<_> = body.ancestors_it(Some(8)).take_while(|outer| !others(outer)).collect();
        boxes.iter().any(|outer| is_named(outer, POST_NAMES))
            && boxes.last().is_some_and(|post| amounts.of(post).links > amounts.of(body).links)
    };
    let sample = &bodies[..bodies.len().min(10)];
    sample.iter().filter(is_signed).count() * 10 >= sample.len() * 8
}

pub fn posts(page: &Document) -> Option<Vec<NodeRef<'_>>> {
    let amounts = Amounts::of_page(page);
    let opening = measure::main_block(page, &amounts, "comment comments reply")?;
    let Group { members: mut posts, .. } = bodies(groups(page, &amounts))?;
    let is_all_of_it =
        |post: &&NodeRef| is_within(post, &opening) && amounts.of(post).prose == amounts.of(&opening).prose;
    let opening = posts.iter().find(is_all_of_it).copied().unwrap_or(opening);
    let opens_the_group = posts.iter().any(|post| is_within(&opening, post));
    let is_in_forum =
        [opening].into_iter().chain(opening.ancestors_it(None)).any(|outer| is_named(&outer, FORUM_NAMES));
    if !(is_in_forum || (opens_the_group && are_signed(&posts, &amounts))) {
        return None;
    }
    let title = measure::headline(page, &amounts);
    for part in [Some(opening), title].into_iter().flatten() {
        if !posts.iter().any(|post| is_within(&part, post)) {
            posts.retain(|post| !is_within(post, &part));
            posts.push(part);
        }
    }
    // Some forums hold a second copy of each post, for browsers without scripts.
    let mut said = HashSet::new();
    posts.retain(|post| {
        amounts.of(post).text < REPEATABLE || said.insert(post.text().split_whitespace().collect::<String>())
    });
    let wanted: HashSet<_> = posts.iter().map(|post| post.id).collect();
    Some(page.root().descendants_it().filter(|node| wanted.contains(&node.id)).collect())
}
