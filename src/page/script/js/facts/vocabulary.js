// Every word by which the script guesses what a page means, each list with its reason.
// A word belongs here only if many libraries or a whole language share it. What one library alone says is told by how it behaves.

/** Matches a class that is one of `list`, or ends in one: `checked`, `is-checked`, `item--checked`. @param {string} list */
const endingIn = (list) => new RegExp(`(?:^|[\\s_-])(?:${list})(?=$|\\s)`, "i");
/** Matches a class that has one of `list` as any of its parts: `close`, `icon-close-small`. @param {string} list */
const havingPart = (list) => new RegExp(`(?:^|[\\s_-])(${list})(?=$|[\\s_-])`, "i");

/**
 * What pages say, in each language that the script reads. `others` has signs, and words of further languages.
 * @typedef {Record<"en" | "zh" | "de" | "fr" | "es" | "pt" | "ru" | "ja" | "ko", RegExp> & {others?: RegExp}} Words
 */
/** A letter of the languages that put spaces between words. `\b` knows no accents. */
const LETTER = "[\\wÀ-ɏЀ-ӿ]";
/** @param {Words} words */
const sourceOf = (words) =>
  `(?:${Object.values(words)
    .map(({ source }) => source)
    .join("|")})`;
/** Matches them anywhere, also inside a word. @param {Words} words */
const within = (words) => new RegExp(sourceOf(words), "iu");
/** Matches them as whole words. @param {Words} words */
function asWords(words, flags = "iu") {
  const { zh, ja, ko, ...spaced } = words;
  const whole = Object.values(spaced).map(({ source }) => source);
  return new RegExp(`(?<!${LETTER})(?:${whole.join("|")})(?!${LETTER})|${zh.source}|${ja.source}|${ko.source}`, flags);
}
/** Matches a text that is one of them, and then `ending`. @param {Words} words */
const alone = (words, ending = "$") => new RegExp(`^${sourceOf(words)}${ending}`, "iu");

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
export const AT_WORK = within({
  en: /loading|loader|saving|sending|submitting|processing|working|searching|updating|checking|validating|verifying|fetching|creating|deleting|connecting|running|(?:sign|logg)ing in|wait|busy|spin|(?<![a-z])pending/,
  zh: /(?:加载|載入|提交|保存|儲存|[处處]理|发送|上传|下载|查询|搜索|请求|验证|校验|登录|等待|执行|进行|计算|生成|读取|更新|删除|同步|导[入出])中|正在|稍[候后後等]/,
  de: /lädt|wird (?:geladen|gespeichert|gesendet)|bitte warten/,
  fr: /chargement|en cours|patientez/,
  es: /cargando|guardando|enviando|procesando|espere/,
  pt: /carregando|salvando|processando|aguarde/,
  ru: /загрузка|сохранение|отправка|подождите/,
  ja: /(?:読み込み|送信|処理|検索)中|お待ち/,
  ko: /로딩|(?:저장|처리|전송) ?중/,
  others: /…|\.\.\./,
});

// Controls that are drawn with plain elements.

/** What is drawn next to a hidden checkbox or radio, in its place. */
export const TOGGLE_CLASS = /check(?:box|ed|mark)?(?:$|[^a-z])|switch|toggle(?!r)|radio/i;
/** A toggle that has no input behind it. A tree's "switcher" and a radio "group" are none. */
export const LONE_TOGGLE_CLASS = /checkbox|switch(?!er)|radio(?!-?group)/i;
/** The words in a switch are its state ("ON"), and not its label. */
export const SWITCH_CLASS = /switch/i;
/** A switch that is named so is named for its state, and will be called otherwise once it is flipped. */
export const SWITCH_STATE = alone({
  en: /on|off|yes|no|enabled|disabled/,
  zh: /[开開关關是否]|[开開][启啟]|[关關][闭閉]/,
  de: /an|ein|aus|ja|nein/,
  fr: /oui|non|activé|désactivé/,
  es: /sí|activado|desactivado/,
  pt: /sim|não|ligado|desligado/,
  ru: /вкл|выкл|да|нет/,
  ja: /オン|オフ/,
  ko: /켜짐|꺼짐/,
});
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
export const ASKING_PLACEHOLDER = alone(
  {
    en: /please|enter|type|select|choose|e\.?g/,
    zh: /[请請]/,
    de: /bitte/,
    fr: /veuillez|saisi(?:r|ssez)|choisi(?:r|ssez)/,
    es: /introduzca|ingrese|seleccione/,
    pt: /digite|selecione/,
    ru: /введите|выберите/,
    ja: /.*(?:入力|選択)してください/,
    ko: /.*(?:입력|선택)하세요/,
  },
  "",
);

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
export const CLOSES = alone(
  {
    en: /close|cancel/,
    zh: /关闭|關閉|取 ?消/,
    de: /schließen|abbrechen/,
    fr: /fermer|annuler/,
    es: /cerrar/,
    pt: /fechar/,
    ru: /закрыть|отмена/,
    ja: /閉じる|キャンセル/,
    ko: /닫기|취소/,
    others: /×/,
  },
  "",
);

// What a name means.

/** "No." before a number is none. */
const NEGATIONS = {
  en: /do ?n[o'’]?t|\p{L}+n['’]t|not|no(?![.\s]*\d|\.)|non|never|without|cancel|undo|discard|stop/u,
  zh: /[不未非无無别別勿没沒反免]|取消|撤销|撤銷|放弃|放棄|禁止|停止|拒绝/,
  de: /nicht|keine?\p{L}?|ohne/u,
  fr: /pas|sans/,
  es: /sin/,
  pt: /não|sem/,
  ru: /не|без/,
  ja: /キャンセル/,
  ko: /안/,
  others: /niet/,
};
/** A word that turns what follows into its opposite: "Don't save" is no "Save". */
export const NEGATES_NEXT = new RegExp(
  `(?:^|[^\\p{L}])${sourceOf(NEGATIONS)}` +
    "[^\\p{L}\\p{N}]+(?:\\p{L}+[^\\p{L}\\p{N}]+){0,2}$|" +
    `(?:${NEGATIONS.zh.source})\\p{Script=Han}{0,2}\\s*$`,
  "iu",
);
/** The same for languages that put it after. */
export const NEGATES_PREVIOUS = /^\s*(?:nicht\b|abbrechen|しない|せず|なし|하지|안\s)/i;
/** A button that sends a form or gives it up. What the page does to the fields after that is meant. */
export const ENDS_FORM = asWords({
  en: /save|submit|send|create|update|apply|confirm|ok|done|finish|pay|order|post|publish|search|filter|log ?in|sign|next|continue|reset|clear|cancel|close|discard/,
  zh: /保存|儲存|提交|发送|创建|确[定认]|完成|支付|付款|发布|搜索|查询|登录|下一步|重置|清[空除]|取消|关闭/,
  de: /speichern|senden|absenden|bestätigen|abbrechen/,
  fr: /enregistrer|envoyer|valider|annuler/,
  es: /guardar|enviar|confirmar|cancelar/,
  pt: /salvar|gravar/,
  ru: /сохранить|отправить|подтвердить|отмена/,
  ja: /送信|登録|キャンセル/,
  ko: /저장|제출|등록|취소/,
});

// Messages.

/** A box whose only purpose is an error. "danger" is also the colour of hints and of amounts, so it is not here. */
export const ERROR_CLASS = /error(?!-?(?:free|bound))|(?:^|[\s_-])(?:err|invalid-feedback|alert-danger)(?=$|[\s_-])/i;
/** What tells a refusal from a confirmation, where an alert has neither a telling class nor a colour. */
export const ERROR_WORDS = asWords({
  en: /errors?|invalid|required|wrong|incorrect|fail(?:ed|ure)?|must|cannot|can't|could not|unable|denied|rejected|already (?:exists|taken|in use)|not (?:valid|allowed|found)|too (?:short|long|high|low|large|small)|please (?:enter|fill|select|choose|correct)/,
  zh: /错误|錯誤|失败|无效|必填|必须|不能|不正确|不合法|已存在|请(?:输入|填写|选择)/,
  de: /fehler\w*|ungültig\w*|pflichtfeld/,
  fr: /erreur|obligatoire|invalide/,
  es: /obligatorio|no válid[oa]/,
  pt: /erro|obrigatório|inválid[oa]/,
  ru: /ошибк\p{L}+|обязательно/u,
  ja: /エラー|失敗|必須/,
  ko: /오류|실패|필수/,
});
/** Words that tell of a refusal even in plain black. A hint, a question and a count of none ("0 failed") do not have them. */
export const REFUSAL = asWords({
  en: /(?<!\b(?:0|no|none) )failed(?: to|(?=[.!:,]|$))|could not|couldn.t|unable to|error occurred|went wrong|(?:is|was) (?:invalid|incorrect|rejected|denied|not valid)|already (?:exists|taken|in use)/,
  zh: /\p{Script=Han}{2}失败(?![:： ]*\d|\p{Script=Han})|不能为空|已存在|不正确|不合法|有误/u,
  de: /(?<!\b0 )fehlgeschlagen|konnte nicht|existiert bereits/,
  fr: /a échoué|impossible d|existe déjà/,
  es: /no se pudo|ya existe/,
  pt: /não foi possível|já existe/,
  ru: /не удалось|уже существует/,
  ja: /失敗しました|できませんでした/,
  ko: /실패했습니다/,
});
/** How a page tells that it has stored something. */
export const SUCCESS_WORDS = asWords({
  en: /success\w*|saved|stored|added|created|updated|submitted|sent|inserted|registered|recorded|received|issued|booked|placed|posted|completed?|done|thank(?:s| you)/,
  zh: /成功|已(?:保存|提交|添加|创建|新增|更新|发送|受理|登记|完成|儲存)/,
  de: /gespeichert|erfolgreich/,
  fr: /enregistrée?/,
  es: /guardad[oa]/,
  pt: /salv[oa]/,
  ru: /сохран\p{L}+/u,
  ja: /しました/,
  ko: /저장되었/,
});
/** In the label or the name of a password's field. */
export const PASSWORD = within({
  en: /pass|pwd?|secret|pin\b/,
  zh: /密[码碼钥鑰]|口令/,
  de: /passwort|kennwort/,
  fr: /mot de passe/,
  es: /contraseña|clave/,
  pt: /senha/,
  ru: /парол/,
  ja: /パスワード|暗証/,
  ko: /비밀 ?번호|암호/,
});
/** The label of a code that is good for one sign-in. */
export const ONE_TIME_CODE = asWords({
  en: /(?:one.time|verification|security|authentication|sms) (?:code|password)|otp|2fa|captcha/,
  zh: /验证码|驗證碼|动态[码口]/,
  de: /(?:bestätigungs|sicherheits|einmal)code/,
  fr: /code de (?:vérification|sécurité)/,
  es: /código de (?:verificación|seguridad)/,
  pt: /código de (?:verificação|segurança)/,
  ru: /код подтверждения/,
  ja: /(?:認証|確認)コード|ワンタイム/,
  ko: /인증 ?(?:번호|코드)/,
});
/** What an empty field says. */
export const ASKS_FOR_VALUE = asWords({
  en: /required|please (?:enter|fill|select|choose)|be (?:blank|empty)/,
  zh: /必[填须]|不能为空|请(?:输入|填写|选择)/,
  de: /pflichtfeld|erforderlich/,
  fr: /obligatoire/,
  es: /obligatorio/,
  pt: /obrigatório/,
  ru: /обязательно/,
  ja: /必須|入力してください/,
  ko: /필수/,
});
/** Before "saved", these say that it is yet to happen, or happened to nothing. */
export const NOT_YET_OR_NONE = within({
  en: /(?:\b(?:will|would|to|can|may|must|should) be |\bbeing |(?<![\w.,-])0 (?:\p{L}+ ){0,3})$/u,
  zh: /(?:将|正在|是否|确定|(?<![\w.,-])0 ?[条條项个])\p{Script=Han}{0,4}$/u,
  de: /\b(?:wird|werden) $/,
  fr: /\b(?:sera|seront|être) $/,
  es: /\b(?:serán?|siendo) $/,
  pt: /\b(?:serão|sendo) $/,
  ru: /буд[еу]т $/,
  ja: /(?<![\w.,-])0 ?件.{0,2}$/,
  ko: /(?<![\w.,-])0 ?[건개].{0,2}$/,
});
/** After it, this says the latter. */
export const NONE_FOLLOWS = /^[:：]? ?0(?![\w.,-]\d|\w)/;
export const TITLE_SELECTOR = "h1,h2,h3,h4,h5,h6,[role=heading],[class*=title]";
export const ERROR_TITLE = alone(
  {
    en: /error/,
    zh: /错误|錯誤|出错了?|错误提示/,
    de: /fehler/,
    fr: /erreur/,
    es: /error/,
    pt: /erro/,
    ru: /ошибка/,
    ja: /エラー/,
    ko: /오류/,
  },
  "[!！]?$",
);
/** Beside a field, these stand for the sign that its value has lost. */
export const PERCENT = within({
  en: /percent/,
  zh: /百分/,
  de: /prozent/,
  fr: /pour ?cent/,
  es: /porcent|por ciento/,
  pt: /por cento/,
  ru: /процент/,
  ja: /パーセント/,
  ko: /퍼센트/,
  others: /[%％]/,
});
/** What a list says in place of its rows. */
export const NOTHING_FOUND = asWords({
  en: /(?:no|0) (?:\p{L}+ ){0,3}(?:found|match(?:es|ed|ing)?|results?|records?|entries|rows|data|items)|nothing (?:\p{L}+ ){0,2}(?:match\w*|found|to show)|(?:did not|didn't) match\w*/u,
  zh: /[暂暫][无無](?:数据|數據|资料|資料|记录|記錄|结果|結果)|(?:没有|沒有|未|无|無)(?:找到|查到|查询到|匹配|符合|相关|数据|记录)|查[无無]|共\s*0\s*[条條]/,
  de: /keine (?:treffer|ergebnisse|einträge|daten)/,
  fr: /aucune? (?:résultat|donnée)s?/,
  es: /(?:sin|no hay) (?:resultados|datos)/,
  pt: /(?:sem|nenhum) (?:resultados?|dados|registros?)/,
  ru: /ничего не найдено|нет данных/,
  ja: /見つかりません|該当.{0,8}ありません/,
  ko: /(?:결과|데이터)가 없/,
});
/** Text that stands in for what has not come yet. */
export const LOADING_TEXT = alone(
  {
    en: /(?:loading|please wait|fetching)(?: \p{L}+){0,3}/u,
    zh: /.{0,4}(?:加载中|載入中|正在加载|读取中).{0,6}/,
    de: /(?:lädt|laden|wird geladen)(?: \p{L}+){0,3}/u,
    fr: /chargement(?: \p{L}+){0,3}/u,
    es: /cargando(?: \p{L}+){0,3}/u,
    pt: /carregando(?: \p{L}+){0,3}/u,
    ru: /загрузка(?: \p{L}+){0,3}/u,
    ja: /.{0,4}読み込み中.{0,6}/,
    ko: /.{0,4}로딩.{0,6}/,
    others: /caricamento(?: \p{L}+){0,3}|…|\.\.\./u,
  },
  "[\\s.…]*$",
);
/** How such a text ends where it is more than one word. */
export const GOES_ON = /[.…中]$/;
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
/** How the months' names begin. Chinese, Japanese and Korean count them. */
export const MONTHS = [
  "jan|jän|ene|янв",
  "feb|f[ée]v|фев",
  "m[aä]r|мар",
  "apr|avr|abr|апр",
  "ma[yi]|ма[йя]",
  "jun|juin|июн",
  "jul|juil|июл",
  "aug|aoû|ago|авг",
  "se[pt]|сен",
  "o[ck]t|out|окт",
  "nov|ноя",
  "d[eéi]c|dez|дек",
].map((starts) => new RegExp(`(?<!${LETTER})(?:${starts})`, "iu"));
export const CHINESE_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二"
  .split(" ")
  .map((number) => new RegExp(`(?<!十)${number}月`));
/** "3月" and "三月" name a month; "上月" and "下月" are the arrows beside it. */
export const COUNTED_MONTH = /^(?![上下]).+[月월]$/;
/** What follows each figure of a date where they are counted. */
export const DATE_UNITS = { year: "年년", month: "月월", day: "日일" };

/** The box of a field that has a calendar. */
export const DATE_FIELD_CLASS = /date-?(?:picker|input|editor|field|box)|calendar/i;
/** What a date's sections, and the arrows of a calendar, are called. */
export const DATE_PARTS = {
  year: asWords({
    en: /years?|y{4}/,
    zh: /年/,
    de: /jahr/,
    fr: /année/,
    es: /año/,
    pt: /ano/,
    ru: /год/,
    ja: /年/,
    ko: /년/,
  }),
  month: asWords({
    en: /months?|mm/,
    zh: /月/,
    de: /monat/,
    fr: /mois/,
    es: /mes/,
    pt: /mês/,
    ru: /месяц/,
    ja: /月/,
    ko: /월/,
  }),
  day: asWords({
    en: /day|dd/,
    zh: /日/,
    de: /tag/,
    fr: /jour/,
    es: /día/,
    pt: /dia/,
    ru: /день/,
    ja: /日/,
    ko: /일/,
  }),
};
/** Which way such an arrow turns. */
export const TURNS = {
  back: within({
    en: /prev|back|last/,
    zh: /[上前]/,
    de: /vorher/,
    fr: /précéd/,
    es: /anterior/,
    pt: /anterior/,
    ru: /предыд/,
    ja: /前/,
    ko: /이전/,
  }),
  on: within({
    en: /next|forward/,
    zh: /[下后後]/,
    de: /nächst/,
    fr: /suivant/,
    es: /siguiente/,
    pt: /próxim/,
    ru: /следу/,
    ja: /次/,
    ko: /다음/,
  }),
};
/** The button that ends a choice in a calendar. */
export const CONFIRMS_DATE = alone({
  en: /ok|apply|done|confirm/,
  zh: /[确確]\s?[定认認]|完成/,
  de: /übernehmen|anwenden/,
  fr: /appliquer|valider/,
  es: /aplicar|aceptar/,
  pt: /confirmar/,
  ru: /применить|выбрать/,
  ja: /決定|適用/,
  ko: /확인|적용/,
});

// Pagers. Their words only say which button to try: what was read is judged by numbers.

/** The class, id or label of the box around a pager. */
export const PAGER_CLASS =
  /pag(?:er|ina|ing)|page-?(?:nav|list|num|bar|link|item|box)|(?:^|[\s_-])pages?(?:$|\s)|分页/i;
/** The word "page". A button that says it is no step of a wizard. */
export const PAGE_WORD = within({
  en: /\bpages?\b/,
  zh: /[页頁]/,
  de: /seite/,
  fr: /\bpages?\b/,
  es: /p[áa]gina/,
  pt: /página/,
  ru: /страниц/,
  ja: /ページ/,
  ko: /페이지/,
  others: /stron|sayfa/,
});
/** What a pager's buttons say, once the word "page" and any arrows are taken away. */
export const PAGER_WORDS = {
  first: alone({
    en: /first|begin/,
    zh: /首|第一/,
    de: /erste|anfang/,
    fr: /premi[eè]re?/,
    es: /primer[oa]/,
    pt: /primeira/,
    ru: /первая/,
    ja: /最初/,
    ko: /처음/,
    others: /prima|eerste/,
  }),
  previous: alone({
    en: /prev(?:ious)?|newer/,
    zh: /上一?/,
    de: /zurück|vorherige/,
    fr: /précédente?/,
    es: /anterior/,
    pt: /anterior/,
    ru: /назад|предыдущая/,
    ja: /前[への]?/,
    ko: /이전/,
    others: /precedente|indietro|vorige|poprzednia/,
  }),
  next: alone({
    en: /next|older/,
    zh: /下一?|后一?/,
    de: /weiter|nächste|vor/,
    fr: /suivante?/,
    es: /siguiente/,
    pt: /próxim[oa]|seguinte/,
    ru: /далее|вперёд|следующая/,
    ja: /次[への]?/,
    ko: /다음/,
    others: /successiv[ao]|avanti|volgende|następna/,
  }),
  last: alone({
    en: /last|end/,
    zh: /[尾末]|最后一?/,
    de: /letzte|ende/,
    fr: /derni[eè]re?/,
    es: /[úu]ltim[oa]/,
    pt: /últim[oa]/,
    ru: /последняя/,
    ja: /最後/,
    ko: /마지막/,
    others: /laatste/,
  }),
};
/** Words around those that change nothing: "Go to the next page". */
export const PAGER_FILLER = asWords(
  {
    en: /go to|the/,
    zh: /^[转跳]到/,
    de: /zur/,
    fr: /aller à la/,
    es: /ir a la/,
    pt: /ir para a/,
    ru: /перейти на/,
    ja: /の$/,
    ko: /로 이동$/,
  },
  "giu",
);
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
/** A page's number in a link. */
export const PAGE_IN_ADDRESS = /(?:[?&](?:p|\w*page\w*|offset|start)=|page[/_-]?)\d/i;
/** What stands beside the list that sets a page's size. */
export const ROWS_PER_PAGE = within({
  en: /per page|page size|\/ ?page|(?:number of|show) rows|^(?:rows|entries|records):?$/,
  zh: /每[页頁]|[条條] ?\/ ?[页頁]|行数/,
  de: /pro seite|anzahl der datensätze|^einträge/,
  fr: /par page|nombre de lignes/,
  es: /por página|número de filas/,
  pt: /por página|número de linhas/,
  ru: /на страниц|количество строк/,
  ja: /表示件数|件 ?\/ ?ページ|件表示/,
  ko: /페이지당|개씩/,
});
export const JUMP_CLASS = /jump|quick|more|double/i;
/** The button that adds rows at the end, in a sentence of its own. */
export const LOAD_MORE = alone({
  en: /(?:load|show|view|see) (?:\d+ )?more(?: \w+s)?|more results/,
  zh: /(?:点击)?(?:加载|查看|显示|載入)更多/,
  de: /(?:mehr|weitere) (?:laden|anzeigen)/,
  fr: /(?:charger|afficher|voir) plus/,
  es: /(?:cargar|mostrar|ver) más/,
  pt: /(?:carregar|mostrar) mais/,
  ru: /(?:показать|загрузить) ещ[её]/,
  ja: /もっと見る|さらに(?:表示|読み込む)/,
  ko: /더 ?보기/,
  others: /(?:carica|mostra) altr[io]|meer laden/,
});
/** A button that is not pressed, though it may bring more rows. */
export const MAY_SHOW_MORE = asWords({
  en: /more|retry|try again|(?:show|view|see) all/,
  zh: /更多|重试|(?:显示|查看)全部/,
  de: /mehr/,
  fr: /plus/,
  es: /más/,
  pt: /mais/,
  ru: /ещ[её]/,
  ja: /もっと|さらに/,
  ko: /더 ?보기/,
});
/** A link, above a table too, that leads to the whole of which it is a part. */
export const SHOWS_ALL = alone(
  {
    en: /(?:view|see|show) (?:all|more)(?: \(?\d+\)?)?/,
    zh: /(?:查看|显示)(?:全部|更多)|更多 ?[>»›]/,
    de: /alle anzeigen/,
    fr: /tout voir|voir tout/,
    es: /ver todos?/,
    pt: /ver tudo/,
    ru: /показать все/,
    ja: /すべて(?:表示|見る)/,
    ko: /전체 ?보기/,
  },
  "[\\s>»›→…]*$",
);
/** A notice that a list is cut off after a number of rows, which is the group that matched. */
export const CUT_AFTER = within({
  en: /\b(?:only|showing|shows|displaying|displays|limited to)\b[^.\d]{0,20}\b(?:first|top|last|latest|newest|recent) (\d[\d,]*)(?! ?(?:min|hour|day|week|month|year))\b|\b(?:limited to|at most|a maximum of|first) (\d[\d,]*) (?:rows|results|records|entries|items|matches)\b/,
  zh: /(?:[仅只]|最多)(?:显示|展示|返回|列出)了?(?:前|最近|最新)? ?(\d[\d,]*) ?[条條项个行]/,
  de: /die ersten (\d[\d.]*) (?:einträge|ergebnisse|treffer|zeilen)/,
  fr: /les (\d[\d.]*) premiers/,
  es: /los primeros (\d[\d.]*) resultados/,
  pt: /os primeiros (\d[\d.]*) resultados/,
  ru: /первые (\d+) (?:запис|результат|строк)/,
  ja: /(?:最初の|先頭|上位) ?(\d[\d,]*) ?件/,
  ko: /(?:처음|상위) ?(\d[\d,]*) ?[건개]/,
});
/** A count of whatever the rows are, in the group that matched: "50 customers found". */
export const FOUND_COUNT = within({
  en: /(?<![\d.,$€¥£])(\d[\d,]*) (?:\p{L}+ ){1,2}(?:found|in total)\b|\bfound (\d[\d,]*) \p{L}|^(?:total|count)[:：] ?(\d[\d,]*)$/u,
  zh: /(?:共|找到|查询到|搜索到)有? ?(\d[\d,]*) ?[位个名家份笔张本篇人]|^(?:总数|数量)[:：] ?(\d[\d,]*)$/,
  de: /(?<![\d.,$€¥£])(\d[\d,]*) (?:\p{L}+ ){1,2}gefunden/u,
  fr: /(?<![\d.,$€¥£])(\d[\d,]*) (?:\p{L}+ ){1,2}trouvée?s/u,
  es: /se encontraron (\d+) \p{L}/u,
  pt: /(?<![\d.,$€¥£])(\d+) (?:\p{L}+ ){1,2}encontrad[oa]s/u,
  ru: /найдено:? (\d+)/,
  ja: /(\d[\d,]*) ?件(?:見つかり|ヒット)/,
  ko: /총 ?(\d[\d,]*) ?[건명]/,
});
/** A notice that rows are missing, however many there are. */
export const ROWS_MISSING = within({
  en: /\band \d[\d,]* (?:more|others)\W*$|\b\d[\d,]* (?:more|other|further) (?:rows|results|records|entries|items)\b|\b(?:results?|list|rows|output) (?:\w+ ){0,2}(?:truncated|cut off|incomplete)\b|too many (?:results|rows|records|matches)|(?:failed to|could not|couldn.t|unable to) (?:be )?load/,
  zh: /还有 ?\d+ ?[条條项]|加载失败|结果过多/,
  de: /und \d+ weitere\W*$|zu viele (?:treffer|ergebnisse)/,
  fr: /et \d+ autres\W*$|trop de résultats/,
  es: /\by \d+ más\W*$|demasiados resultados/,
  pt: /\be mais \d+\W*$|muitos resultados/,
  ru: /и ещ[её] \d+|слишком много (?:результатов|записей)/,
  ja: /他 ?\d+ ?件|読み込みに失敗/,
  ko: /외 ?\d+ ?[건개]/,
});
/** A button under a table that says one of these, or ends a form, does not lead to more rows. Any other may. */
export const OTHER_ACTION = asWords({
  en: /add|new|edit|delete|remove|export|import|download|upload|print|copy|share|refresh|back|previous|select|buy|checkout|help|csv|excel|pdf/,
  zh: /新[增建]|添加|编辑|删除|导[出入]|下载|上传|打印|复制|刷新|返回|上一/,
  de: /hinzufügen|bearbeiten|löschen|exportieren|drucken/,
  fr: /ajouter|modifier|supprimer|exporter|imprimer/,
  es: /añadir|editar|eliminar|exportar|imprimir/,
  pt: /adicionar|excluir/,
  ru: /добавить|изменить|удалить|экспорт|печать/,
  ja: /追加|編集|削除|エクスポート|印刷/,
  ko: /추가|수정|삭제|내보내기|인쇄/,
});
/** Numbers and "Next" beside these are the steps of a wizard, or a rating. */
export const NO_PAGER = asWords({
  en: /steps?|stepper|wizard|rat(?:e|ing)|stars?|score/,
  zh: /步骤|第.步|评分|星级/,
  de: /schritt|bewert\w*/,
  fr: /étapes?/,
  es: /paso/,
  pt: /passo/,
  ru: /шаг/,
  ja: /ステップ/,
  ko: /단계/,
});
/** What a total counts. This and those below are parts of the patterns in `counts.js`. */
export const ROW_NOUNS = sourceOf({
  en: /results?|items?|rows?|records?|entries|matches/,
  zh: /[条條项筆]/,
  de: /einträgen?|ergebnissen?/,
  fr: /résultats/,
  es: /resultados/,
  pt: /registros/,
  ru: /записей/,
  ja: /件/,
  ko: /개/,
});
/** What leads up to a total. */
export const TOTAL_LEAD = sourceOf({
  en: /total:?/,
  zh: /共|共计|总计|总数|合计/,
  de: /insgesamt/,
  fr: /total:?/,
  es: /total:?/,
  pt: /total:?/,
  ru: /всего/,
  ja: /全/,
  ko: /총/,
});
/** Between the two ends of a range. */
export const RANGE_TO = sourceOf({
  en: /to/,
  zh: /条? ?[到至](?: 第)?/,
  de: /bis/,
  fr: /à/,
  es: /al?/,
  pt: /a/,
  ru: /по|до/,
  ja: /件? ?から/,
  ko: /부터/,
  others: /tot|do/,
});
/** Between a part and its whole. */
export const PART_OF_WHOLE = sourceOf({
  en: /of/,
  zh: /\//,
  de: /von/,
  fr: /sur/,
  es: /de/,
  pt: /de/,
  ru: /из/,
  ja: /\//,
  ko: /\//,
  others: /di|van|z/,
});
/** Before a number of rows, these make it a page's size or a selection. */
export const NO_TOTAL_BEFORE = sourceOf({
  en: /show|top|last|first/,
  zh: /每[页頁]|已选择?|显示/,
  de: /zeige/,
  fr: /afficher/,
  es: /mostrar/,
  pt: /exibir/,
  ru: /показать/,
  ja: /各ページ/,
  ko: /페이지당/,
});
/** After it, these do. */
export const NO_TOTAL_AFTER = sourceOf({
  en: /per|selected/,
  zh: /\//,
  de: /pro/,
  fr: /par/,
  es: /por/,
  pt: /por/,
  ru: /на\s/,
  ja: /ずつ/,
  ko: /씩/,
});
/** A count of ticked rows is no part of a whole. */
export const TICKED_ROWS = within({
  en: /selected/,
  zh: /已[选選]/,
  de: /ausgewählt/,
  fr: /sélectionn/,
  es: /seleccionad/,
  pt: /selecionad/,
  ru: /выбран/,
  ja: /選択/,
  ko: /선택/,
});
/** "第 2 页，共 5 页", which has no word between its numbers that others have. */
export const CHINESE_PAGES = /第 ?(\d+) ?[页頁]\D{0,4}共 ?(\d+) ?[页頁]/;
