//! Finds the posts of a forum thread, of which Readability would keep only one. Whatever a forum calls them, posts are
//! like elements that each say something of their own, with a date or an author beside them.

use std::collections::{BTreeMap, HashMap, HashSet};

use dom_query::{Document, NodeId, NodeRef};

use super::{
    measure::{self, Amounts, is_named, is_within},
    voices::{Voice, Voices},
};

const FORUM_NAMES: &str =
    "forum forums bbs question answer answers discussion thread topic viewthread viewtopic postlist";
const FORUM_TITLES: [&str; 8] = ["forum", "community", "论坛", "論壇", "社区", "问答", "贴吧", "bbs"];
/// Outside a forum, a text this long that comes before the posts is an article, and they are its comments.
const ARTICLE: usize = 500;
/// What a byline may say besides its date and author.
const BYLINE_WORDS: usize = 20;
/// A date or an author inside a body counts against it as this much stray text does.
const SIGN_COST: usize = 30;
/// Two people may well both say "Thanks".
const REPEATABLE: usize = 20;

/// The bodies of some posts, and the box around each.
struct Group<'a> {
    bodies: Vec<NodeRef<'a>>,
    boxes: Vec<NodeRef<'a>>,
    voice: Voice,
}

/// Each class, the id but for its number, or else its place in its parent.
fn kinds_of(node: &NodeRef) -> HashSet<String> {
    let names = format!("{} {}", node.attr_or("class", ""), node.attr_or("id", "").replace(char::is_numeric, ""));
    let tag = node.node_name().unwrap_or_default();
    let named: HashSet<_> = names.split_whitespace().map(|name| format!("{tag}.{name}")).collect();
    match node.parent().and_then(|parent| parent.class()) {
        Some(outer) if named.is_empty() => HashSet::from([format!("{outer}>{tag}")]),
        _ => named,
    }
}

fn group<'a>(like: Vec<NodeRef<'a>>, voices: &Voices) -> Option<Group<'a>> {
    let ids: HashSet<_> = like.iter().map(|node| node.id).collect();
    let bodies: Vec<_> =
        like.into_iter().filter(|node| !node.ancestors_it(None).any(|outer| ids.contains(&outer.id))).collect();
    let mut held = HashMap::<NodeId, usize>::new();
    for outer in bodies.iter().flat_map(|body| body.ancestors_it(None)) {
        *held.entry(outer.id).or_default() += 1;
    }
    let box_of =
        |body: &NodeRef<'a>| body.ancestors_it(None).take_while(|outer| held[&outer.id] == 1).last().unwrap_or(*body);
    let boxes: Vec<_> = bodies.iter().map(box_of).collect();
    let is_post = |(body, around): &(&NodeRef, &NodeRef)| {
        let (own, all) = (voices.of(body), voices.of(around));
        // A byline may be a row of its own, just before its post.
        let heading = around.prev_element_sibling().filter(|row| !held.contains_key(&row.id) && !ids.contains(&row.id));
        let is_signed = all.signs > own.signs
            || heading.is_some_and(|row| voices.of(&row).signs > 0 && voices.of(&row).said < BYLINE_WORDS);
        is_signed && all.headlines == own.headlines && !voices.opens_with_headline(body)
    };
    let posts = bodies.iter().zip(&boxes).filter(is_post).count();
    let voice = bodies.iter().map(|body| voices.of(body)).sum();
    (posts > 1 && posts * 3 >= bodies.len() * 2).then_some(Group { bodies, boxes, voice })
}

/// The bodies of the posts, and of the remarks under them.
fn groups<'a>(page: &'a Document, voices: &Voices) -> Vec<Group<'a>> {
    let mut by_kind = BTreeMap::<String, Vec<NodeRef>>::new();
    let start = voices.headline.map_or(0, |headline| voices.span(&headline).start);
    let may_be_body = |node: &&NodeRef| voices.of(node).text > 0 && voices.span(node).end > start;
    for node in
        page.select("body :not(a, a *, pre *, li:not([class]), p:not([class]))").nodes().iter().filter(may_be_body)
    {
        kinds_of(node).into_iter().for_each(|kind| by_kind.entry(kind).or_default().push(*node));
    }
    let mut candidates: Vec<_> =
        by_kind.into_values().filter(|like| like.len() > 1).filter_map(|like| group(like, voices)).collect();
    candidates.retain(|group| group.voice.said * 3 > group.voice.text);
    // What is not said is buttons and bylines, so of two groups that say as much the barer one wins.
    candidates.sort_by_key(|group| {
        (SIGN_COST * group.voice.signs + group.voice.text) as i64 - 4 * (group.voice.said + group.bodies.len()) as i64
    });
    let (mut chosen, mut taken) = (Vec::<Group>::new(), HashSet::new());
    for candidate in candidates {
        let is_in_body =
            |node: &NodeRef| chosen.iter().flat_map(|group| &group.bodies).any(|body| is_within(node, body));
        if !candidate.boxes.iter().any(|around| taken.contains(&around.id)) && !is_in_body(&candidate.bodies[0]) {
            taken.extend(
                candidate.bodies.iter().flat_map(|body| body.ancestors_it(None).chain([*body])).map(|node| node.id),
            );
            chosen.push(candidate);
        }
    }
    chosen
}

/// A first post that is drawn unlike the replies: the innermost element with most of what is said before `replies`.
fn opening<'a>(within: NodeRef<'a>, replies: usize, voices: &Voices) -> Vec<NodeRef<'a>> {
    let said = |node: &NodeRef| voices.said_before(node, replies);
    let parts: Vec<_> = within.children_it(false).filter(|part| said(part) > 0).collect();
    let ends_before = |node: &NodeRef| voices.span(node).end <= replies;
    match parts.iter().find(|part| {
        said(part) * 4 >= said(&within) * 3
            && part.is("div, section, article, main, table, tbody, tr, td, form, body, html")
    }) {
        Some(inner) => opening(*inner, replies, voices),
        None if ends_before(&within) => vec![within],
        None => parts
            .into_iter()
            .flat_map(|part| if ends_before(&part) { vec![part] } else { opening(part, replies, voices) })
            .collect(),
    }
}

fn is_forum(page: &Document, first: &NodeRef, voices: &Voices) -> bool {
    let subject = voices.headline.map(|headline| headline.text()).unwrap_or_default();
    let names = |text: &str, word| text.to_lowercase().matches(word).count();
    FORUM_TITLES.iter().any(|word| names(&page.select_single("title").text(), word) > names(&subject, word))
        || first.ancestors_it(None).any(|outer| is_named(&outer, FORUM_NAMES))
}

/// `voices` were heard before the page lost its frame, since a post's date may stand in a footer.
pub fn posts<'a>(page: &'a Document, voices: &Voices<'a>) -> Option<Vec<NodeRef<'a>>> {
    let groups = groups(page, voices);
    let first = groups.iter().flat_map(|group| &group.boxes).min_by_key(|around| voices.span(around).start)?;
    let mut posts = opening(page.root(), voices.span(first).start, voices);
    let said = |nodes: &[NodeRef]| nodes.iter().map(|node| voices.of(node).said).sum::<usize>();
    posts.retain(|part| voices.of(part).said * 2 > voices.of(part).text);
    let is_article = said(&posts) > ARTICLE;
    posts.extend(groups.iter().flat_map(|group| &group.bodies));
    let is_most_of_page = said(&posts) * 2 > voices.of(&page.root()).said;
    let amounts = Amounts::of_page(page);
    let main_prose = measure::main_block(page, &amounts, "").map_or(0, |block| amounts.of(&block).prose);
    let is_thread = (is_most_of_page && !is_article) || is_forum(page, posts.first()?, voices);
    if !is_thread || posts.iter().map(|post| amounts.of(post).text).sum::<usize>() * 3 < main_prose * 2 {
        return None;
    }
    posts.extend(voices.headline);
    // Some forums hold a second copy of each post, for browsers without scripts.
    let mut heard = HashSet::new();
    posts.retain(|post| {
        measure::weight(&post.text()) < REPEATABLE || heard.insert(post.text().split_whitespace().collect::<String>())
    });
    let wanted: HashSet<_> = posts.iter().map(|post| post.id).collect();
    let is_outermost =
        |node: &NodeRef| wanted.contains(&node.id) && !node.ancestors_it(None).any(|outer| wanted.contains(&outer.id));
    Some(page.root().descendants_it().filter(is_outermost).collect())
}
