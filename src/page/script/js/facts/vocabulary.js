// Every word by which the script guesses what a page means, each list with its reason.
// A word belongs here only if many libraries or a whole language share it. What one library alone says is told by how it behaves.

/** Matches a class that is one of `list`, or ends in one: `checked`, `is-checked`, `item--checked`. @param {string} list */
const endingIn = (list) => new RegExp(`(?:^|[\\s_-])(?:${list})(?=$|\\s)`, "i");
/** Matches a class that has one of `list` as any of its parts: `close`, `icon-close-small`. @param {string} list */
const havingPart = (list) => new RegExp(`(?:^|[\\s_-])(${list})(?=$|[\\s_-])`, "i");

// States, which pages without ARIA tell by a class alone.

export const DISABLED_CLASS = endingIn("disabled");
/**
 * How a class says that something is the chosen one. `selected` says it of anything. `current` marks a page, a tab or a
 * day, and in a list only the option under the keyboard. `on` means something on a checkbox or a switch alone.
 */
export const CHOSEN_CLASS = {
  selected: endingIn("selected|checked"),
  current: endingIn("active|current|curr|this"),
  on: endingIn("on"),
  off: endingIn("unchecked|not-checked|off"),
  mixed: endingIn("indeterminate|mixed|half-?checked"),
};
/** A calendar fills its first and last weeks with days of other months, which have the same numbers as its own. */
export const OTHER_MONTH_CLASS =
  /(?:prev|next|last|other|outside|adjacent)[-_]?mo[nu]th|day-(?:prev|next)|(?:^|\s)(?:old|new)(?=$|\s)/i;
/** Messages come first in `changes`, and few pages give them the role `alert`. */
export const URGENT_CLASS = havingPart(
  "error|invalid|danger|warning|notice|toast|alert|flash|snackbar|msg|notification|success",
);
/** A change that only says that work is going on is not yet an action's result. */
export const AT_WORK = /ing\b|…|\.\.\.|wait|busy|spin|load|pending|中|正在|稍/i;

// Controls that are drawn with plain elements.

/** What is drawn next to a hidden checkbox or radio, in its place. */
export const TOGGLE_CLASS = /check(?:box|ed|mark)?(?:$|[^a-z])|switch|toggle(?!r)|radio/i;
/** A toggle that has no input behind it. A tree's "switcher" and a radio "group" are none. */
export const LONE_TOGGLE_CLASS = /checkbox|switch(?!er)|radio(?!-?group)/i;
/** The words in a switch are its state ("ON"), and not its label. */
export const SWITCH_CLASS = /switch/i;
/** In a tree, only the checkbox may choose a branch. */
export const CHECKBOX_CLASS = /checkbox/i;
/** What is drawn next to a hidden select, in its place. */
export const LIST_CLASS = /select|dropdown|chosen|choice|combo|picker/i;
/** A select that has neither a role nor a native list behind it. The selector finds the candidates quickly. */
export const SELECT_CLASS =
  /(?:^|[\s_-])(?:multi|tree-?)?(?:select|cascader)(?:$|\s|[_-]+(?:wrap|box|container|control))/i;
export const SELECT_CANDIDATES = "[class*=select],[class*=Select],[class*=cascader]";
/** The items of a list whose wrapper takes the presses for them. */
export const OPTION_CLASS = /(?:item|option|opt|tab|choice|node|day)(?=$|[\s_-])/i;
/** The attributes in which a custom option keeps its value. */
export const VALUE_ATTRIBUTE = /(?:^|-)(?:value|val|key)$/;
/** A chosen value that is drawn as a tag, whose × takes it away. */
export const TAG_SELECTOR = "[class*=tag],[class*=chip]";
/** A tree's row, and the arrow that opens it without choosing it. */
export const TREE_NODE_SELECTOR = "[role=treeitem],[class*=tree][class*=node]:not(span)";
export const BRANCH_ARROW_CLASS = /expand|switcher|toggle|caret|tree.*(icon|arrow)/i;
/** Text that a control shows while it is empty is not its value. */
export const PLACEHOLDER_CLASS = /placeholder/i;
/** A placeholder that only asks for input adds nothing to its field's label. */
export const ASKING_PLACEHOLDER = /^(请|please|enter|type|select|choose|e\.?g)/i;

// Icons, which have no name but the one that their author gave them in code.

/** What comes before an icon's name in its class: `icon-edit`, and any set whose own name ends so. */
export const ICON_PREFIX = /(?:ico|icons?)$/i;
/** What follows such a prefix and is a size or a style, and no name. */
export const ICON_STYLE = /^(?:only|button|btn|wrap|solid|regular|(?:fw|lg|sm)$)/i;
/** What an icon does, where no class names it as an icon. */
export const ICON_WORDS = havingPart(
  "close|clear|remove|delete|del|trash|edit|add|plus|minus|search|expand|switcher|prev|next|more|refresh|download|upload|copy|danger|warning|success|primary",
);
/** A font in which words are drawn as pictures. */
export const ICON_FONT = /icon|symbol/i;

/** An icon inside a control is a control of its own only where it does something else. */
export const OWN_ACTION = /close|clear|remove|delete|expand|switcher|toggle|more/i;

/** The label or class of what takes a tag away, or empties a control. */
export const REMOVES = /close|remove|delete|cancel|clear/i;
/** The name of the button that an error message advises, to close a popup that is in the way. */
export const CLOSES = /^(close|cancel|×|关闭|取 ?消)/i;

// Editors.

/** Code is known by its font, in an editor and in an article. */
export const CODE_FONT = /mono|courier|consol|menlo|monaco/i;
/** What an editor draws beside its text: line numbers, a map, a hidden ruler. */
export const GUTTER_CLASS = /gutter|line-?num|margin|minimap|measure/i;
/** Keys that only select in an editor would be input to a terminal. */
export const TERMINAL_WORDS = /terminal|term\b|\btty\b|终端/i;

// Articles and calendars.

/** Hidden text that a click unfolds is a part of the article. */
export const FOLDED_CLASS = /accordion|faq|spoiler|answer|(?:^|\s)collapse(?:$|\s)/i;
/** The first letters of the months, by which a calendar's title is known where it has no year. */
export const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** "3月" and "三月" name a month; "上月" and "下月" are the arrows beside it. */
export const CHINESE_MONTH = /^(?![上下]).+月$/;

// Pagers.

/** The box around a pager. */
export const PAGER_CLASS =
  /pag(?:er|ina|ing)|page-?(?:nav|list|num|bar|link|item|box)|(?:^|[\s_-])pages?(?:$|\s)|分页/i;
/** What its buttons say. */

export const PAGER_WORDS = {
  first: /^(?:(?:go to )?(?:the )?first(?: page)?|begin|首页|第一页|首頁)$/i,
  previous: /^(?:(?:go to )?(?:the )?prev(?:ious)?(?: page)?|newer|上一?[页頁])$/i,
  next: /^(?:(?:go to )?(?:the )?next(?: page)?|older|下一?[页頁])$/i,
};

export const PAGER_SIGNS = { first: /^(?:<<|«|⏮|\|<)$/, previous: /^[<‹←]$/, next: /^[>›→]$/ };

/** The button that adds rows at the end. */

export const LOAD_MORE =
  /^(?:(?:load|show|view|see) (?:\d+ )?more(?: (?:results|rows|items|\w+s))?|more results|(?:点击)?(?:加载|查看|显示|載入)更多)$/i;
