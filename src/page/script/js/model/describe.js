// How messages name an element.

import { isEditable } from "../facts/kinds.js";
import { contentText } from "../facts/name.js";
import { Refusal } from "../facts/refusal.js";
import { CONTROL_ROLES, roleOf } from "../facts/role.js";
import { quoteBriefly, shorten, squeeze } from "../facts/strings.js";
import { nameOf } from "./label.js";
import { shellAround } from "./list.js";

const MAX_MARK = 40;

/** How messages name an element. @param {Element} el */
export function describe(el) {
  const role = shellAround(el)?.control === el ? "combobox" : roleOf(el);
  const hasOwnText = !el.matches("input,textarea,html,body") && !isEditable(el);
  const name = nameOf(el, role) || (hasOwnText ? squeeze(contentText(el, el)) : "");
  const id = el.getAttribute("id");
  const mark = id ? `#${id}` : el.classList[0] ? `.${el.classList[0]}` : "";
  const kind =
    CONTROL_ROLES.has(role) && name ? role : `${role ? `${role} ` : ""}<${el.localName}${shorten(mark, MAX_MARK)}>`;
  return name ? `${kind} ${quoteBriefly(name)}` : kind;
}

/** @param {Element} el @param {string} wanted @param {string} advice */
export const wrongKind = (el, wanted, advice) =>
  new Refusal("invalid_argument", `The target is ${describe(el)}, not ${wanted}. ${advice}`);
