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
  /(?:prev|next|last|other|outside|adjacent)[-_]?month|day-(?:prev|next)|(?:^|\s)(?:old|new)(?=$|\s)/i;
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
/** Of such toggles, the one of a group. */
export const RADIO_CLASS = /radio/i;
/** The box of a list that takes several choices. */
export const MULTIPLE_CLASS = /multi(?:ple|-?select)/i;
/** In a tree, only the checkbox may choose a branch. */
export const CHECKBOX_CLASS = /checkbox/i;
/** What is drawn next to a hidden select, in its place. */
export const LIST_CLASS = /select|dropdown|chosen|choice|combo|picker/i;
/** A select that has neither a role nor a native list behind it. The selector finds the candidates quickly. */
export const SELECT_CLASS =
  /(?:^|[\s_-])(?:multi|tree-?)?(?:select|cascader)(?:$|\s|[_-]+(?:wrap|box|container|control|trigger|view(?=$|\s)))/i;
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
export const ICON_FONT = /^[^,]*(?:icon|symbol)/i; // Text fonts often end their list with one for symbols.

/** An icon inside a control is a control of its own only where it does something else. */
export const OWN_ACTION = /close|clear|remove|delete|expand|switcher|toggle|more/i;

/** The label or class of what takes a tag away, or empties a control. */
export const REMOVES = /close|remove|delete|cancel|clear/i;
/** The name of the button that an error message advises, to close a popup that is in the way. */
export const CLOSES = /^(close|cancel|×|关闭|取 ?消)/i;

// What a name means.

/** A word that turns what follows into its opposite: "Don't save" is no "Save". "No." before a number is none. */
export const NEGATES_NEXT =
  /(?:^|[^\p{L}])(?:do ?n[o'’]?t|\p{L}+n['’]t|not|no(?![.\s]*\d|\.)|non|never|without|cancel|undo|discard|stop|nicht|keine?\p{L}?|ohne|pas|sans|sin|não|sem|niet|не|без)(?:[^\p{L}\p{N}]+(?:\p{L}+[^\p{L}\p{N}]+){0,2})$|(?:[不未非无無别別勿没沒反免]|取消|撤销|撤銷|放弃|放棄|禁止|停止|拒绝)\p{Script=Han}{0,2}\s*$/iu;
/** The same for languages that put it after. */
export const NEGATES_PREVIOUS = /^\s*(?:nicht\b|abbrechen|しない|せず|なし|하지|안\s)/i;
/** A button that sends a form or gives it up. What the page does to the fields after that is meant. */
export const ENDS_FORM =
  /\b(?:save|submit|send|create|update|apply|confirm|ok|done|finish|pay|order|post|publish|search|filter|log ?in|sign|next|continue|reset|clear|cancel|close|discard|speichern|senden|enregistrer|envoyer|guardar|enviar)\b|保存|提交|发送|创建|确[定认]|完成|支付|付款|发布|搜索|查询|登录|下一步|重置|清[空除]|取消|关闭/i;

// Messages.

/** A box whose only purpose is an error. "danger" is also the colour of hints and of amounts, so it is not here. */
export const ERROR_CLASS = /error(?!-?(?:free|bound))|(?:^|[\s_-])(?:err|invalid-feedback|alert-danger)(?=$|[\s_-])/i;
/** What tells a refusal from a confirmation, where an alert has neither a telling class nor a colour. */
export const ERROR_WORDS =
  /\b(?:errors?|invalid|required|wrong|incorrect|fail(?:ed|ure)?|must|cannot|can't|could not|unable|denied|rejected|already (?:exists|taken|in use)|not (?:valid|allowed|found)|too (?:short|long|high|low|large|small)|please (?:enter|fill|select|choose|correct)|fehler\w*|ungültig|erreur|obligatoire|obligatorio)\b|错误|失败|无效|必填|必须|不能|不正确|不合法|已存在|请(?:输入|填写|选择)|エラー|ошибк/i;
/** Words that tell of a refusal even in plain black. A hint, a question and a count of none ("0 failed") do not have them. */
export const REFUSAL =
  /(?<!\b(?:0|no|none) )\bfailed(?: to\b|[.!:,]|$)|\b(?:could not|couldn.t|unable to|error occurred|went wrong|(?:is|was) (?:invalid|incorrect|rejected|denied|not valid)|already (?:exists|taken|in use))\b|\p{Script=Han}{2}失败(?![:： ]*\d|[\p{Script=Han}])|不能为空|已存在|不正确|不合法|有误/iu;
/** How a page tells that it has stored something. */
export const SUCCESS_WORDS =
  /\b(?:success\w*|saved|stored|added|created|updated|submitted|sent|inserted|registered|recorded|received|issued|booked|placed|posted|complete[d]?|done|thank(?:s| you)|gespeichert|erfolgreich|enregistrée?|guardad[oa]|salv[oa])(?!\p{L})|成功|已(?:保存|提交|添加|创建|新增|更新|发送|受理|登记|完成|儲存)|しました|сохран\p{L}+|저장되었/iu;
/** The label of a code that is good for one sign-in. */
export const ONE_TIME_CODE =
  /\b(?:(?:one.time|verification|security|authentication|sms) (?:code|password)|otp|2fa|captcha)\b|验证码|驗證碼|动态[码口]/i;
/** What an empty field says. */
export const ASKS_FOR_VALUE =
  /\b(?:required|please (?:enter|fill|select|choose)|be (?:blank|empty)|obligatoire|obligatorio)\b|必[填须]|不能为空|请(?:输入|填写|选择)/i;
/** Before "saved", these say that it is yet to happen, or happened to nothing. */
export const NOT_YET_OR_NONE =
  /(?:\b(?:will|would|to|can|may|must|should) be |\bbeing |(?<![\w.,-])0 (?:\p{L}+ ){0,3}|(?:将|正在|是否|确定|(?<![\w.,-])0 ?[条條项个])\p{Script=Han}{0,4})$/iu;
/** After it, this says the latter. */
export const NONE_FOLLOWS = /^[:：]? ?0(?![\w.,-]\d|\w)/;
export const TITLE_SELECTOR = "h1,h2,h3,h4,h5,h6,[role=heading],[class*=title]";
export const ERROR_TITLE = /^(?:error|fehler|erreur|错误|出错了?|错误提示|エラー)[!！]?$/i;
/** Beside a field, these stand for the sign that its value has lost. */
export const PERCENT = /[%％]|percent|prozent|pour ?cent|porcent|процент|百分|パーセント/i;
/** What a list says in place of its rows. */
export const NOTHING_FOUND =
  /\b(?:no|0) (?:\p{L}+ ){0,3}(?:found|match(?:es|ed|ing)?|results?|records?|entries|rows|data|items)\b|\bnothing (?:\p{L}+ ){0,2}(?:match|found|to show)|\b(?:did not|didn't) match|\bkeine (?:treffer|ergebnisse|einträge|daten)|\baucun(?:e)? (?:résultat|donnée)|\b(?:sin|no hay) (?:resultados|datos)|ничего не найдено|[暂暫][无無](?:数据|數據|资料|資料|记录|記錄|结果|結果)|(?:没有|沒有|未|无|無)(?:找到|查到|查询到|匹配|符合|相关|数据|记录)|查[无無]|共\s*0\s*[条條]|見つかりません|該当.{0,8}ありません/iu;
/** Text that stands in for what has not come yet. */
export const LOADING_TEXT =
  /^(?:(?:loading|please wait|fetching|lädt|laden|wird geladen|chargement|cargando|carregando|caricamento|загрузка)(?: \p{L}+){0,3}|.{0,4}(?:加载中|載入中|正在加载|读取中|読み込み中|로딩).{0,6}|…|\.\.\.)[\s.…]*$/iu;
/** A spinner or a grey bar that does the same. */
export const LOADING_SELECTOR =
  "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),[class*=skeleton],[class*=loading],[class*=spinner]";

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

/** The box of a field that has a calendar. */
export const DATE_FIELD_CLASS = /date-?(?:picker|input|editor|field|box)|calendar/i;
/** What a date's sections, and the arrows of a calendar, are called. */
export const DATE_PARTS = {
  year: /\b(?:years?|y{4}|jahr|année|año|ano)\b|год|年|년/i,
  month: /\b(?:months?|mm|monat|mois|mes|mês)\b|месяц|月|월/i,
  day: /\b(?:day|dd|tag|jour|d[ií]a)\b|день|日|일/i,
};
/** Which way such an arrow turns. */
export const TURNS = {
  back: /prev|back|last|vorher|précéd|anterior|предыд|[上前]|이전/i,
  on: /next|forward|nächst|suivant|siguiente|próxim|следу|[下后後次]|다음/i,
};
/** The button that ends a choice in a calendar. */
export const CONFIRMS_DATE = /^(?:ok|apply|done|confirm|确\s?[定认]|完成)$/i;

// Pagers. Their words only say which button to try: what was read is judged by numbers.

/** The class, id or label of the box around a pager. */
export const PAGER_CLASS =
  /pag(?:er|ina|ing)|page-?(?:nav|list|num|bar|link|item|box)|(?:^|[\s_-])pages?(?:$|\s)|分页/i;
/** The word "page". A button that says it is no step of a wizard. */
export const PAGE_WORD = /\bpages?\b|seite|p[áa]gina|stron|sayfa|страниц|[页頁]|ページ|페이지/i;
/** What a pager's buttons say, once the word "page" and any arrows are taken away. */
export const PAGER_WORDS = {
  first: /^(?:first|begin|erste|anfang|premi[eè]re?|primer[oa]|prima|primeira|eerste|первая|首|第一|最初|처음)$/i,
  previous:
    /^(?:prev(?:ious)?|newer|zurück|vorherige|précédente?|anterior|precedente|indietro|vorige|poprzednia|назад|предыдущая|上一?|前[への]?|이전)$/i,
  next: /^(?:next|older|weiter|nächste|vor|suivante?|siguiente|successiv[ao]|avanti|próxim[oa]|seguinte|volgende|następna|далее|вперёд|следующая|下一?|后一?|次[への]?|다음)$/i,
  last: /^(?:last|end|letzte|ende|derni[eè]re?|[úu]ltim[oa]|laatste|последняя|[尾末]|最后一?|最後|마지막)$/i,
};
/** Words around those that change nothing: "Go to the next page". */
export const PAGER_FILLER = /(?<!\p{L})(?:go to|the|zur|aller à la|ir a la)(?!\p{L})/giu;
/** The arrows that stand for them. A double one may also mean the next page, where there is no single one. */
export const PAGER_SIGNS = {
  first: /^(?:<<|«|⏮|\|[<‹◀])$/,
  previous: /^[<‹←◀◄❮〈⟨]$/,
  next: /^[>›→▶►❯〉⟩]$/,
  last: /^(?:>>|»|⏭|[>›▶]\|)$/,
};
/** The same in a class or an icon's name. A button that jumps several pages has such a word too. */
export const PAGER_ICONS = {
  first: havingPart("first"),
  previous: havingPart("prev|previous|left|before"),
  next: havingPart("next|right"),
  last: havingPart("last"),
};
export const JUMP_CLASS = /jump|quick|more|double/i;
/** The button that adds rows at the end, in a sentence of its own. */
export const LOAD_MORE =
  /^(?:(?:load|show|view|see) (?:\d+ )?more(?: \w+s)?|more results|(?:点击)?(?:加载|查看|显示|載入)更多|(?:mehr|weitere) (?:laden|anzeigen)|(?:charger|afficher|voir) plus|(?:cargar|mostrar|ver) más|(?:carregar|mostrar) mais|(?:carica|mostra) altr[io]|meer laden|(?:показать|загрузить) ещ[её]|もっと見る|さらに(?:表示|読み込む)|더 ?보기)$/i;
/** A button that is not pressed, though it may bring more rows. */
export const MAY_SHOW_MORE =
  /\b(?:more|retry|try again|(?:show|view|see) all|mehr|plus|más|mais)\b|更多|重试|(?:显示|查看)全部/i;
/** A link, above a table too, that leads to the whole of which it is a part. */
export const SHOWS_ALL =
  /^(?:(?:view|see|show) (?:all|more)(?: \(?\d+\)?)?|(?:查看|显示)(?:全部|更多)|更多 ?[>»›]|alle anzeigen|(?:tout voir|voir tout)|ver todos?|すべて(?:表示|見る))[\s>»›→…]*$/i;
/** A notice that a list is cut off after a number of rows, which is its one group. */
export const CUT_AFTER = [
  /\b(?:only|showing|shows|displaying|displays|limited to)\b[^.\d]{0,20}\b(?:first|top|last|latest|newest|recent) (\d[\d,]*)(?! ?(?:min|hour|day|week|month|year))\b/i,
  /\b(?:limited to|at most|a maximum of|first) (\d[\d,]*) (?:rows|results|records|entries|items|matches)\b/i,
  /(?:[仅只]|最多)(?:显示|展示|返回|列出)了?(?:前|最近|最新)? ?(\d[\d,]*) ?[条條项个行]/,
  /(?:die ersten|les|los primeros) (\d[\d.]*) (?:premiers|einträge|ergebnisse|treffer|zeilen|resultados)/i,
];
/** A count of whatever the rows are, in its one group: "50 customers found". */
export const FOUND_COUNT = [
  /(?<![\d.,$€¥£])(\d[\d,]*) (?:\p{L}+ ){1,2}(?:found|in total|gefunden|trouvée?s)\b/iu,
  /\bfound (\d[\d,]*) \p{L}/iu,
  /(?:共|找到|查询到|搜索到)有? ?(\d[\d,]*) ?[位个名家份笔张本篇人]/,
  /^(?:total|count|总数|数量)[:：] ?(\d[\d,]*)$/i,
];
/** A notice that rows are missing, however many there are. */
export const ROWS_MISSING =
  /\band \d[\d,]* (?:more|others)\W*$|\b\d[\d,]* (?:more|other|further) (?:rows|results|records|entries|items)\b|\b(?:results?|list|rows|output) (?:\w+ ){0,2}(?:truncated|cut off|incomplete)\b|too many (?:results|rows|records|matches)|(?:failed to|could not|couldn.t|unable to) (?:be )?load|还有 ?\d+ ?[条條项]|加载失败|结果过多/i;
/** A button under a table that says one of these, or ends a form, does not lead to more rows. Any other may. */
export const OTHER_ACTION =
  /\b(?:add|new|edit|delete|remove|export|import|download|upload|print|copy|share|refresh|back|previous|select|buy|checkout|help|csv|excel|pdf)\b|新[增建]|添加|编辑|删除|导[出入]|下载|上传|打印|复制|刷新|返回|上一/i;
/** Numbers and "Next" beside these are the steps of a wizard, or a rating. */
export const NO_PAGER =
  /\b(?:steps?|stepper|wizard|schritt|paso|passo|rat(?:e|ing)|stars?|score|bewert\w*)\b|étape|шаг|步骤|第.步|评分|星级|ステップ/i;
/** What a total counts. */
export const ROW_NOUNS =
  "results?|items?|rows?|records?|entries|matches|einträgen?|ergebnissen?|résultats|resultados|registros|записей|[条條项筆件]|개";
/** What leads up to a total. */
export const TOTAL_LEAD = "total:?|insgesamt|всего|共|共计|总计|总数|合计|全";
